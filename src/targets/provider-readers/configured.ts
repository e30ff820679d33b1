import type { Format } from "../../hub/providers.ts";
import { cutPieces, type Piece } from "../../hub/references.ts";
import { entriesAt, type Fields, valueAt } from "../../system/values.ts";

/** A provider as a tool has it. Its address and its key always come from one entry. */
export interface Configured {
  /** The tool's own name for it. */
  label?: string;
  /** Undefined for a format that Loadout does not speak. */
  type?: Format;
  url?: Piece[];
  key?: Piece[];
  /** `bearer` or a header's name, where the tool says how the key is sent. */
  auth?: string;
  headers?: Record<string, Piece[] | undefined>;
  /** The model that the tool uses there. */
  model?: string;
  /** No file states it, only the variables of this shell. */
  isInShell?: boolean;
  /** Why it cannot be taken. */
  skip?: string;
}

/** One tool's files, by their paths from its own folder. A file that is not there is empty. */
export interface ToolFiles {
  config: (file: string) => Fields;
  text: (file: string) => string | undefined;
  /** Whether a switch of Loadout's wrote this key. */
  isOurs: (file: string, ...key: string[]) => boolean;
  env: Record<string, string | undefined>;
  /** `$XDG_DATA_HOME` */
  dataFolder: string;
}

/** Each provider with the file that states it. */
export type ProviderReader = (files: ToolFiles) => [file: string, providers: Configured[]][];

export const IS_LOGIN = "it uses a login, which stays with its tool";
export const FROM_COMMAND = "its key comes from a command; `loadout provider add` takes the key itself";
export const IN_CLOUD = "it signs in to a cloud, which Loadout cannot do";

export const inShell = (found: Configured[]) => found.map((one) => ({ ...one, isInShell: true }));

/** Undefined for anything but text with something in it. */
export function wordAt(root: unknown, ...path: string[]): string | undefined {
  const value = valueAt(root, path);
  return (typeof value === "string" || typeof value === "number" ? String(value).trim() : "") || undefined;
}

/** The map at one path in several files, each laid over those before it. */
export const layered = (roots: unknown[], ...path: string[]): Fields =>
  Object.fromEntries(roots.flatMap((root) => entriesAt(root, ...path)));

export function listAt(root: unknown, ...path: string[]): unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

/** How a tool writes a string. */
export type Spelling = (text: string | undefined) => Piece[] | undefined;

export const literal: Spelling = (text) => (text ? [{ kind: "text", text }] : undefined);
export const variable: Spelling = (name) =>
  name && /^[A-Za-z_]\w*$/.test(name) ? [{ kind: "env", name }] : literal(name);

export const withVariables =
  (pattern: RegExp): Spelling =>
  (text) =>
    text ? cutPieces(text, pattern, ([, name, bare]) => ({ kind: "env", name: name ?? bare! })) : undefined;

export const braced = withVariables(/\$\{([A-Za-z_]\w*)\}/g);
/** `$NAME` counts only as the whole text, since a key may hold a dollar sign. */
export const shellLike = withVariables(/\$\{([A-Za-z_]\w*)\}|^\$([A-Za-z_]\w*)$/g);

export const headersAt = (spelling: Spelling, root: unknown, ...path: string[]) =>
  Object.fromEntries(entriesAt(root, ...path).map(([name]) => [name, spelling(wordAt(root, ...path, name))]));

/** The format that a tool means by a word. */
export const formatIn = (names: Record<string, Format>, word: string) =>
  valueAt(names, [word.toLowerCase()]) as Format | undefined;

/** The model in `provider/model`, if it is this provider's. */
export const modelOf = (provider: string, chosen = "") =>
  chosen.startsWith(`${provider}/`) ? chosen.slice(provider.length + 1) : undefined;
