import type { Format } from "../../hub/providers.ts";
import { entriesAt, unique, valueAt } from "../../system/values.ts";
import {
  braced,
  formatIn,
  FROM_COMMAND,
  headersAt,
  listAt,
  literal,
  type ProviderReader,
  variable,
  wordAt,
} from "./configured.ts";

const ENGINES: Record<string, Format> = {
  openai: "openai-compatible",
  openai_compatible: "openai-compatible",
  anthropic: "anthropic",
  anthropic_compatible: "anthropic",
};
const IN_KEYCHAIN = "its key is in Goose's keychain entry; `loadout provider add` takes the key itself";
const OWN_PATH = "it has a path of its own beside its address";

/** The custom providers that `config.yaml` names. Each has a file under its id. */
export const goose: ProviderReader = ({ config, env }) => {
  const settings = config("config.yaml");
  const active = wordAt(settings, "active_provider") ?? wordAt(settings, "GOOSE_PROVIDER") ?? "";
  const ids = unique([active, ...entriesAt(settings, "providers").map(([id]) => id)]).filter((id) =>
    /^[\w-]+$/.test(id),
  );
  return ids.map((id) => {
    const file = `custom_providers/${id}.json`;
    const entry = config(file);
    const [url, name] = [wordAt(entry, "base_url"), wordAt(entry, "api_key_env")];
    if (!url) return [file, []];
    const key = name ? (env[name] ? variable(name) : literal(wordAt(config("secrets.yaml"), name))) : undefined;
    const lack = name && !key && entry.requires_auth !== false ? IN_KEYCHAIN : undefined;
    const picked = wordAt(settings, "providers", id, "model") ?? (id === active && wordAt(settings, "GOOSE_MODEL"));
    const found = {
      label: id.replace(/^custom_/, ""),
      type: formatIn(ENGINES, wordAt(entry, "engine") ?? ""),
      url: braced(url.replace(/\/chat\/completions\/?$/, "")),
      key,
      headers: headersAt(literal, entry, "headers"),
      model: picked || wordAt(listAt(entry, "models")[0], "name"),
      skip: valueAt(entry, ["auth"]) ? FROM_COMMAND : wordAt(entry, "base_path") ? OWN_PATH : lack,
    };
    return [file, [found]];
  });
};
