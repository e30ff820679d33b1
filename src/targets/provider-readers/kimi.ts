import type { Format } from "../../hub/providers.ts";
import { entriesAt, valueAt } from "../../system/values.ts";
import {
  type Configured,
  formatIn,
  headersAt,
  IN_CLOUD,
  IS_LOGIN,
  literal,
  type ProviderReader,
  variable,
  wordAt,
} from "./configured.ts";

const TYPES: Record<string, Format> = {
  kimi: "openai-compatible",
  openai: "openai-compatible",
  openai_legacy: "openai-compatible",
  openai_responses: "openai-responses",
  anthropic: "anthropic",
  gemini: "gemini",
  "google-genai": "gemini",
  google_genai: "gemini",
};

/** A provider's own `env` table stands in for its fields. */
const inEnvTable = (entry: unknown, ending: string) =>
  entriesAt(entry, "env").flatMap(([name]) => (name.endsWith(ending) && wordAt(entry, "env", name)) || [])[0];

/** Both generations of Kimi's CLI. */
export const kimi: ProviderReader = ({ config }) => {
  const settings = config("config.toml");
  const chosen = valueAt(settings, ["models", wordAt(settings, "default_model") ?? ""]);
  const models = [chosen, ...entriesAt(settings, "models").map(([, model]) => model)];
  const found = entriesAt(settings, "providers").map(([id, entry]): Configured => {
    const type = wordAt(entry, "type") ?? "";
    const model = models.find((one) => wordAt(one, "provider") === id);
    return {
      label: id.replace(/^managed:/, ""),
      type: formatIn(TYPES, type),
      url: literal(wordAt(entry, "base_url") ?? inEnvTable(entry, "_BASE_URL")),
      key: variable(wordAt(entry, "api_key_env")) ?? literal(wordAt(entry, "api_key") ?? inEnvTable(entry, "_API_KEY")),
      headers: headersAt(literal, entry, "custom_headers"),
      model: wordAt(model, "model"),
      skip: valueAt(entry, ["oauth"]) ? IS_LOGIN : type === "vertexai" ? IN_CLOUD : undefined,
    };
  });
  return [["config.toml", found]];
};
