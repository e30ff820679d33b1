import { asText, entriesAt, valueAt } from "../../system/values.ts";
import {
  type Configured,
  FROM_COMMAND,
  headersAt,
  IS_LOGIN,
  literal,
  type ProviderReader,
  variable,
  wordAt,
} from "./configured.ts";
import { VENDORS } from "./vendors.ts";

const NOT_IN_USE = "it is not in use, so the key in auth.json may be another provider's";

function addressOf(table: unknown) {
  const query = entriesAt(table, "query_params").map(([name, value]): [string, string] => [name, asText(value)]);
  const url = wordAt(table, "base_url");
  return literal(url && query.length > 0 ? `${url}?${new URLSearchParams(query).toString()}` : url);
}

/** `isOneProvider` says that `auth` was stored with this config, and so is for the provider that it selects. */
export function codexProviders(config: unknown, auth: unknown, isOneProvider = false): Configured[] {
  const profile = valueAt(config, ["profiles", wordAt(config, "profile") ?? ""]);
  const setting = (key: string) => wordAt(profile, key) ?? wordAt(config, key);
  const [selected = "openai", model] = [setting("model_provider"), setting("model")];
  // A ChatGPT login may leave a key there too, which lasts only as long as the login.
  const isLogin = valueAt(auth, ["tokens"]) && wordAt(auth, "auth_mode")?.toLowerCase() !== "apikey";
  const stored = isLogin ? undefined : literal(wordAt(auth, "OPENAI_API_KEY"));
  const tables = entriesAt(config, "model_providers").map(([id, table]): Configured => {
    const [named, token] = [variable(wordAt(table, "env_key")), literal(wordAt(table, "experimental_bearer_token"))];
    const usesStored = !named && !token && valueAt(table, ["requires_openai_auth"]) === true;
    const isSelected = id === selected;
    const key = isSelected && (usesStored || isOneProvider) ? (token ?? stored ?? named) : (named ?? token);
    const lack = usesStored && !key && (isSelected || isLogin ? IS_LOGIN : NOT_IN_USE);
    return {
      label: id,
      type: wordAt(table, "wire_api") === "chat" ? "openai-compatible" : "openai-responses",
      url: addressOf(table),
      key,
      headers: { ...headersAt(literal, table, "http_headers"), ...headersAt(variable, table, "env_http_headers") },
      model: isSelected ? model : undefined,
      skip: wordAt(table, "auth", "command") ? FROM_COMMAND : lack || undefined,
    };
  });
  if (tables.some(({ label }) => label === selected))
    return isOneProvider ? tables.filter(({ label }) => label === selected) : tables;
  const url = literal(setting("openai_base_url") ?? setting("base_url") ?? VENDORS.openai.url);
  return selected === "openai" && stored ? [{ type: "openai-responses", url, key: stored, model }, ...tables] : tables;
}

export const codex: ProviderReader = ({ config, text, env }) => {
  const settings = { openai_base_url: env.OPENAI_BASE_URL, ...config("config.toml") };
  return [
    [text("config.toml") === undefined ? "auth.json" : "config.toml", codexProviders(settings, config("auth.json"))],
  ];
};
