import type { Format } from "../../hub/providers.ts";
import { entriesAt } from "../../system/values.ts";
import { ENTRY } from "../switching/switchable.ts";
import {
  braced,
  type Configured,
  formatIn,
  FROM_COMMAND,
  headersAt,
  listAt,
  literal,
  modelOf,
  type ProviderReader,
  shellLike,
  variable,
  wordAt,
} from "./configured.ts";

const COPILOT_TYPES: Record<string, Format> = {
  "openai completions": "openai-compatible",
  "openai responses": "openai-responses",
  "anthropic completions": "anthropic",
};

export const copilotCli: ProviderReader = ({ config }) => {
  const stated = config("providers.json");
  const found = listAt(stated, "providers").map((entry): Configured => {
    const [label = "", token] = [wordAt(entry, "name"), wordAt(entry, "bearerToken")];
    const first = listAt(stated, "models").find((model) => wordAt(model, "provider") === label);
    return {
      label,
      type: formatIn(
        COPILOT_TYPES,
        `${wordAt(entry, "type") ?? "openai"} ${wordAt(entry, "wireApi") ?? "completions"}`,
      ),
      url: literal(wordAt(entry, "baseUrl")),
      key: braced(token ?? wordAt(entry, "apiKey")),
      auth: token && "bearer",
      headers: headersAt(braced, entry, "headers"),
      model: modelOf(label, wordAt(config("settings.json"), "model")) ?? wordAt(first, "id"),
    };
  });
  return [["providers.json", found]];
};

/** The words of Grok and of Hermes Agent. */
const BACKENDS: Record<string, Format> = {
  chat_completions: "openai-compatible",
  responses: "openai-responses",
  codex_responses: "openai-responses",
  messages: "anthropic",
  anthropic_messages: "anthropic",
};

/** Its entries are models, each with an address of its own. The default comes first. */
export function grokProviders(config: unknown): Configured[] {
  const isDefault = (id: string) => Number(id === wordAt(config, "models", "default"));
  const entries = entriesAt(config, "model").filter(([, entry]) => wordAt(entry, "base_url"));
  return entries
    .sort(([a], [b]) => isDefault(b) - isDefault(a))
    .map(([id, entry]) => ({
      label: id === ENTRY ? id : undefined,
      type: formatIn(BACKENDS, wordAt(entry, "api_backend") ?? "chat_completions"),
      url: shellLike(wordAt(entry, "base_url")),
      key: shellLike(wordAt(entry, "api_key")) ?? variable(wordAt(entry, "env_key")),
      model: wordAt(entry, "model") ?? id,
    }));
}

export const grok: ProviderReader = ({ config }) => [["config.toml", grokProviders(config("config.toml"))]];

export function hermesProvider(label: string | undefined, entry: unknown, dotEnv?: unknown): Configured[] {
  const url = wordAt(entry, "base_url");
  const stated = braced(wordAt(entry, "api_key")) ?? variable(wordAt(entry, "key_env"));
  // Its own .env is in no shell, so a reference to it would lead nowhere.
  const key = stated?.flatMap((piece) => (piece.kind === "env" && literal(wordAt(dotEnv, piece.name))) || piece);
  const type = formatIn(BACKENDS, wordAt(entry, "api_mode") ?? "chat_completions");
  const model = wordAt(entry, "model") ?? wordAt(entry, "default");
  return url ? [{ label, type, url: braced(url), key, model, skip: wordAt(entry, "key_cmd") && FROM_COMMAND }] : [];
}

export const hermesAgent: ProviderReader = ({ config }) => {
  const settings = config("config.yaml");
  const listed = listAt(settings, "custom_providers").map((entry) => [wordAt(entry, "name"), entry] as const);
  // `model` also has the address of a built-in provider, whose key is elsewhere.
  const own = wordAt(settings, "model", "provider") === "custom" ? [[undefined, settings.model] as const] : [];
  const entries = [...own, ...listed, ...entriesAt(settings, "providers")];
  return [["config.yaml", entries.flatMap(([label, entry]) => hermesProvider(label, entry, config(".env")))]];
};

const VIBE_STYLES: Record<string, Format> = {
  openai: "openai-compatible",
  "openai-responses": "openai-responses",
  anthropic: "anthropic",
};

/** It writes its built-in providers out, so one counts only if it is in use or has a key. */
export const mistralVibe: ProviderReader = ({ config, env }) => {
  const settings = config("config.toml");
  const models = listAt(settings, "models");
  const chosen = models.find((one) => (wordAt(one, "alias") ?? wordAt(one, "name")) === settings.active_model);
  const found = listAt(settings, "providers").flatMap((entry): Configured[] => {
    const [label, name = ""] = [wordAt(entry, "name"), wordAt(entry, "api_key_env_var")];
    const stored = wordAt(config(".env"), name);
    if (wordAt(chosen, "provider") !== label && !stored && !env[name]) return [];
    const model = [chosen, ...models].find((one) => wordAt(one, "provider") === label);
    return [
      {
        label,
        type: formatIn(VIBE_STYLES, wordAt(entry, "api_style") ?? "openai"),
        url: literal(wordAt(entry, "api_base")),
        key: stored && !env[name] ? literal(stored) : variable(name),
        model: wordAt(model, "name"),
      },
    ];
  });
  return [["config.toml", found]];
};

const AIDER = ".aider.conf.yml";

export const aider: ProviderReader = ({ config, isOurs, env }) => {
  const [url, key, model] = ["openai-api-base", "openai-api-key", "model"].map((name) => wordAt(config(AIDER), name));
  if (!url || isOurs(AIDER, "openai-api-base") || isOurs(AIDER, "openai-api-key")) return [];
  // The shell's key goes with the shell's address.
  const usesShell = env.OPENAI_API_KEY && !env.OPENAI_BASE_URL && !env.OPENAI_API_BASE;
  const stated = literal(key) ?? (usesShell ? variable("OPENAI_API_KEY") : undefined);
  return [[AIDER, [{ type: "openai-compatible", url: literal(url), key: stated, model: modelOf("openai", model) }]]];
};
