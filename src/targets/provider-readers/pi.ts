import type { Format } from "../../hub/providers.ts";
import { asText, entriesAt, unique, valueAt } from "../../system/values.ts";
import {
  braced,
  type Configured,
  formatIn,
  FROM_COMMAND,
  headersAt,
  IS_LOGIN,
  listAt,
  literal,
  modelOf,
  type ProviderReader,
  shellLike,
  type Spelling,
  type ToolFiles,
  variable,
  wordAt,
} from "./configured.ts";
import { vendorNamed } from "./vendors.ts";

// pi, and the tools that are built on it.

const APIS: Record<string, Format> = {
  "openai-completions": "openai-compatible",
  "openai-responses": "openai-responses",
  "anthropic-messages": "anthropic",
  "google-generative-ai": "gemini",
};

/** pi takes a text for a variable's name if there is such a variable, which there need not be in this shell. */
const nameOrText =
  (shell: ToolFiles["env"]): Spelling =>
  (text = "") =>
    /^[A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*)+$/.test(text) || wordAt(shell, text) ? variable(text) : shellLike(text);

/** `stored` is the provider's entry in auth.json, which wins. */
export function piProvider(id: string, entry: unknown, shell: ToolFiles["env"] = {}, stored?: unknown): Configured[] {
  const [vendor, first, spelled] = [vendorNamed(id), listAt(entry, "models")[0], nameOrText(shell)];
  const [url, api] = ["baseUrl", "api"].map((name) => wordAt(entry, name) ?? wordAt(first, name));
  // OpenClaw may have `{source, id}` for a key.
  const source = wordAt(entry, "apiKey", "source");
  const key = wordAt(stored, "key") ?? wordAt(entry, "apiKey");
  if (!url && !key) return [];
  const values = [key, ...entriesAt(entry, "headers").map(([, value]) => asText(value))];
  const isCommand = values.some((value) => value?.startsWith("!")) || (source ?? "env") !== "env";
  const isLogin = wordAt(entry, "auth") === "oauth" || (!key && wordAt(stored, "type") === "oauth");
  return [
    {
      label: id,
      type: api ? formatIn(APIS, api) : (vendor?.type ?? "openai-compatible"),
      url: braced(url) ?? literal(vendor?.url),
      key: source ? variable(wordAt(entry, "apiKey", "id")) : spelled(key),
      auth: valueAt(entry, ["authHeader"]) === true ? "bearer" : undefined,
      headers: headersAt(spelled, entry, "headers"),
      model: wordAt(first, "id"),
      skip: isCommand ? FROM_COMMAND : isLogin ? IS_LOGIN : undefined,
    },
  ];
}

export const pi: ProviderReader = ({ config, env }) => {
  const [providers, auth, settings] = [config("models.json").providers, config("auth.json"), config("settings.json")];
  const chosen = `${wordAt(settings, "defaultProvider")}/${wordAt(settings, "defaultModel") ?? ""}`;
  return unique([...entriesAt(providers), ...entriesAt(auth)].map(([id]) => id)).map((id) => {
    const entry = valueAt(providers, [id]);
    const found = piProvider(id, entry, env, valueAt(auth, [id]));
    return [
      entry ? "models.json" : "auth.json",
      found.map((one) => ({ ...one, model: modelOf(id, chosen) || one.model })),
    ];
  });
};

const listedIn = (providers: unknown, chosen: string | undefined, shell: ToolFiles["env"]) =>
  entriesAt(providers).flatMap(([id, entry]) =>
    piProvider(id, entry, shell).map((one) => ({ ...one, model: modelOf(id, chosen) ?? one.model })),
  );

export const openClaw: ProviderReader = ({ config, env }) => {
  const settings = config("openclaw.json");
  const chosen =
    wordAt(settings, "agents", "defaults", "model", "primary") ?? wordAt(settings, "agents", "defaults", "model");
  return [["openclaw.json", listedIn(valueAt(settings, ["models", "providers"]), chosen, env)]];
};

const THINKING_LEVEL = /:(?:off|minimal|low|medium|high|xhigh|max|auto)$/;

export const ohMyPi: ProviderReader = ({ config, text, env }) => {
  const fileOf = (name: string) => `agent/${name}.${text(`agent/${name}.yml`) === undefined ? "yaml" : "yml"}`;
  const chosen = wordAt(config(fileOf("config")), "modelRoles", "default")?.replace(THINKING_LEVEL, "");
  const file = fileOf("models");
  return [[file, listedIn(config(file).providers, chosen, env)]];
};
