import type { Format } from "../../hub/providers.ts";
import { entriesAt, valueAt } from "../../system/values.ts";
import {
  type Configured,
  formatIn,
  headersAt,
  inShell,
  IS_LOGIN,
  listAt,
  type ProviderReader,
  shellLike,
  type ToolFiles,
  variable,
  wordAt,
} from "./configured.ts";
import { VENDORS } from "./vendors.ts";

// Gemini CLI, and the tools that began as copies of it.

const [SETTINGS, DOT_ENV] = ["settings.json", ".env"];
const [ADDRESS, KEY] = ["GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"];

/** `shell` gives the half that the file leaves out. */
export function geminiProviders(dotEnv: unknown, settings: unknown, shell: ToolFiles["env"] = {}): Configured[] {
  const [url, key] = [wordAt(dotEnv, ADDRESS), wordAt(dotEnv, KEY)];
  if (!url && !key) return [];
  return [
    {
      type: "gemini",
      url: shellLike(url ?? (shell[ADDRESS] || VENDORS.google.url)),
      key: shellLike(key) ?? (shell[KEY] && !shell[ADDRESS] ? variable(KEY) : undefined),
      auth: wordAt(dotEnv, "GEMINI_API_KEY_AUTH_MECHANISM") === "bearer" ? "bearer" : undefined,
      model: wordAt(dotEnv, "GEMINI_MODEL") ?? wordAt(settings, "model", "name"),
    },
  ];
}

export const geminiCli: ProviderReader = ({ config, isOurs, env }) => {
  if (isOurs(DOT_ENV, ADDRESS) || isOurs(DOT_ENV, KEY)) return [];
  const stated = geminiProviders(config(DOT_ENV), config(SETTINGS), env);
  return [[DOT_ENV, stated.length > 0 || !env[ADDRESS] ? stated : inShell(geminiProviders(env, config(SETTINGS)))]];
};

const PROTOCOLS: Record<string, Format> = { openai: "openai-compatible", anthropic: "anthropic", gemini: "gemini" };

export const qwenCode: ProviderReader = ({ config, isOurs }) => {
  const [settings, dotEnv] = [config(SETTINGS), config(DOT_ENV)];
  const chosen = isOurs(SETTINGS, "model", "name") ? undefined : wordAt(settings, "model", "name");
  const keyIn = (name?: string) =>
    shellLike(name && (wordAt(dotEnv, name) ?? wordAt(settings, "env", name))) ?? variable(name);
  const listed = entriesAt(settings, "modelProviders").flatMap(([id]) => {
    const format = formatIn(PROTOCOLS, wordAt(settings, "providerProtocol", id) ?? id);
    const models = [...listAt(settings, "modelProviders", id), ...listAt(settings, "modelProviders", id, "models")];
    const isChosen = (entry: unknown) => Number(wordAt(entry, "id") === chosen);
    return models
      .sort((a, b) => isChosen(b) - isChosen(a))
      .map((entry): Configured => ({
        label: formatIn(PROTOCOLS, id) ? undefined : id,
        type: wordAt(entry, "wireApi") === "responses" ? "openai-responses" : format,
        url: shellLike(wordAt(entry, "baseUrl")),
        key: keyIn(wordAt(entry, "envKey")),
        headers: headersAt(shellLike, entry, "generationConfig", "customHeaders"),
        model: wordAt(entry, "id"),
        skip: id === "qwen-oauth" ? IS_LOGIN : undefined,
      }));
  });
  const auth = valueAt(settings, ["security", "auth"]);
  const pair = (type: Format | undefined, url?: string, key?: string, model = chosen): Configured[] =>
    url && key ? [{ type, url: shellLike(url), key: shellLike(key), model }] : [];
  const inVariables = (from: unknown) =>
    pair("openai-compatible", ...["BASE_URL", "API_KEY", "MODEL"].map((name) => wordAt(from, `OPENAI_${name}`)));
  const type = formatIn(PROTOCOLS, wordAt(auth, "selectedType") ?? "") ?? "openai-compatible";
  return [
    [
      SETTINGS,
      [...listed, ...pair(type, wordAt(auth, "baseUrl"), wordAt(auth, "apiKey")), ...inVariables(settings.env)],
    ],
    [DOT_ENV, inVariables(dotEnv)],
  ];
};

export const iflowCli: ProviderReader = ({ config, isOurs }) => {
  const [url, key, model, auth] = ["baseUrl", "apiKey", "modelName", "selectedAuthType"].map((name) =>
    wordAt(config(SETTINGS), name),
  );
  if (!url || isOurs(SETTINGS, "baseUrl") || isOurs(SETTINGS, "apiKey")) return [];
  const skip = auth?.includes("oauth") ? IS_LOGIN : undefined;
  return [[SETTINGS, [{ type: "openai-compatible", url: shellLike(url), key: shellLike(key), model, skip }]]];
};
