import { join } from "node:path";
import type { Format } from "../../hub/providers.ts";
import { entriesAt, unique, valueAt } from "../../system/values.ts";
import {
  type Configured,
  formatIn,
  headersAt,
  IS_LOGIN,
  layered,
  literal,
  modelOf,
  type ProviderReader,
  type Spelling,
  type ToolFiles,
  withVariables,
  wordAt,
} from "./configured.ts";
import { vendorNamed } from "./vendors.ts";

const SDKS: Record<string, Format> = {
  "@ai-sdk/openai-compatible": "openai-compatible",
  "@openrouter/ai-sdk-provider": "openai-compatible",
  "@ai-sdk/openai": "openai-responses",
  "@ai-sdk/anthropic": "anthropic",
  "@ai-sdk/google": "gemini",
};

const withEnv = withVariables(/\{env:([A-Za-z_]\w*)\}/g);

/** `stored` is the provider's entry in auth.json. */
export function openCodeProvider(id: string, entry: unknown, stored?: unknown, text?: ToolFiles["text"]): Configured[] {
  const [npm, vendor, options] = [wordAt(entry, "npm"), vendorNamed(id), valueAt(entry, ["options"])];
  let isFileMissing = false;
  const spelled: Spelling = (value) =>
    withEnv(
      value?.replace(/\{file:([^{}]+)\}/g, (_, path: string) => text?.(path)?.trim() ?? ((isFileMissing = true), "")),
    );
  const key =
    spelled(wordAt(options, "apiKey")) ??
    (wordAt(stored, "type") === "api" ? literal(wordAt(stored, "key")) : undefined);
  const url = spelled(wordAt(options, "baseURL") ?? wordAt(entry, "api"));
  const headers = headersAt(spelled, options, "headers");
  if (!url && !key && !isFileMissing) return [];
  const lack = !key && stored !== undefined ? IS_LOGIN : undefined;
  return [
    {
      label: id,
      type: npm ? formatIn(SDKS, npm) : (vendor?.type ?? "openai-compatible"),
      url: url ?? literal(vendor?.url),
      key,
      headers,
      model: entriesAt(entry, "models")[0]?.[0],
      skip: isFileMissing ? "it names a file that is not there" : lack,
    },
  ];
}

/** Kilo Code is built on OpenCode, and has its own name in the same files. */
export const openCodeNamed =
  (tool: string): ProviderReader =>
  ({ config, text, dataFolder }) => {
    const configs = ["config.json", `${tool}.json`, `${tool}.jsonc`];
    const auth = join(dataFolder, tool, "auth.json");
    const chosen = configs.map((file) => wordAt(config(file), "model")).findLast(Boolean);
    const ids = [...configs.flatMap((file) => entriesAt(config(file), "provider")), ...entriesAt(config(auth))];
    return unique(ids.map(([id]) => id)).map((id) => {
      const files = configs.filter((file) => valueAt(config(file), ["provider", id]));
      const merged = (...path: string[]) => layered(files.map(config), "provider", id, ...path);
      const found = openCodeProvider(
        id,
        { ...merged(), options: merged("options") },
        valueAt(config(auth), [id]),
        text,
      );
      return [files.at(-1) ?? auth, found.map((one) => ({ ...one, model: modelOf(id, chosen) ?? one.model }))];
    });
  };
