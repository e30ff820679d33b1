import { type Connection, readProvider } from "../../hub/providers.ts";
import { referencesIn } from "../../hub/references.ts";
import { didYouMean } from "../../hub/schema.ts";
import { type Preset, PRESETS } from "../../models/presets.ts";
import { LoadoutError, usageError } from "../../system/errors.ts";
import { defined, nonEmpty } from "../../system/values.ts";

export interface ProviderFlags {
  preset?: string;
  type?: string;
  baseUrl?: string;
  apiKey?: string;
  auth?: string;
  header?: string[];
}

/** A provider as the command line describes it. */
export interface ProviderWish {
  name: string;
  connection: Connection;
  preset?: Preset;
  /** A key that was given in full, for the secret store. */
  key?: string;
}

const LIST = "`loadout provider add --list` shows the presets.";

const plain = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, "");
const presetNamed = (typed: string) => PRESETS.find(({ id }) => plain(id) === plain(typed));

function presetFor(name: string, { preset: typed, baseUrl }: ProviderFlags): Preset | undefined {
  const preset = presetNamed(typed ?? name);
  if (preset || (typed === undefined && baseUrl !== undefined)) return preset;
  const ids = PRESETS.map(({ id }) => id);
  const hint = `${didYouMean(typed ?? name, ids, LIST)} Any other provider needs --base-url.`;
  throw usageError(`there is no preset named "${typed ?? name}"`, hint);
}

function headerIn(typed: string): [string, string] {
  const [, name, value] = /^([^:]+):(.*)$/s.exec(typed) ?? [];
  if (name === undefined) throw usageError("a header is written as 'Name: value'");
  return [name.trim(), value!.trim()];
}

export function wishOf(name: string, flags: ProviderFlags): ProviderWish {
  const preset = presetFor(name, flags);
  const placeholder = /\{\w+\}/.exec(preset?.base_url ?? "")?.[0];
  if (placeholder && flags.baseUrl === undefined)
    throw usageError(
      `${preset!.name} needs your own address`,
      `Fill in ${placeholder}: --base-url ${preset!.base_url}`,
    );
  // A vendor's variable holds that vendor's key, which must not go to an address that only borrows its name.
  const isVendor = flags.baseUrl === undefined || placeholder || hostOf(flags.baseUrl) === hostOf(preset?.base_url);
  const variable = isVendor ? preset?.variable : undefined;
  const given = flags.apiKey?.trim();
  const isReference = referencesIn(given).length > 0;
  const entry = defined({
    type: flags.type ?? preset?.type ?? "openai-compatible",
    base_url: flags.baseUrl ?? preset?.base_url,
    api_key: isReference ? given : given === undefined && variable ? `\${${variable}}` : undefined,
    auth: flags.auth ?? (flags.type === undefined ? preset?.auth : undefined),
    headers: nonEmpty(Object.fromEntries((flags.header ?? []).map(headerIn))),
  });
  try {
    return { name, preset, key: isReference ? undefined : given || undefined, ...readProvider(name, entry) };
  } catch (error) {
    throw error instanceof LoadoutError ? usageError(error.message, error.details.hint) : error;
  }
}

const hostOf = (address = "") => URL.parse(address)?.host;
