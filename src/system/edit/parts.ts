import { LoadoutError } from "../errors.ts";
import { splitBom } from "../text.ts";
import { cached, groupBy, isFields, jsonIn, sameValue, valueAt } from "../values.ts";
import { dropEmptyRoot, editConfig, type Format, type KeyEdit, parseConfig } from "./config.ts";
import { editEntries, type EntryEdit, EntryIndex, type EntryMatch } from "./entries.ts";
import { asStored, editMarkdown, type Markdown, readMarkdown } from "./markdown.ts";
import { quoted } from "./syntax.ts";

/**
 * What is owned in a file. Neither field: the whole file. `key`: an entry of a config file. `block`: a marked block
 * of Markdown. Both: a marked block in the Markdown that a config entry holds.
 */
export interface Slot {
  key?: readonly string[];
  block?: string;
  /**
   * With `key`, which then names a list: the first entry that has these values, each at a path with dots such as
   * `name` or `hooks.0.command`. The path "" is the entry itself, and the value "" also matches an absent field.
   */
  entry?: EntryMatch;
}

export const WHOLE: Slot = {};
export const isWhole = (slot: Slot) => slot.key === undefined && slot.block === undefined;

// oxlint-disable-next-line no-control-regex
const escapePart = (part: string) => part.replace(/[%/#\u0000-\u001f]/g, encodeURIComponent);

/**
 * `-` for the whole file, `/a/b` for a key, `#id` for a block and `@/a/b#{"name":"x"}` for an entry of a list.
 * The ledger stores this form.
 */
export function slotId(slot: Slot): string {
  if (isWhole(slot)) return "-";
  const key = slot.key === undefined ? "" : `/${slot.key.map(escapePart).join("/")}`;
  if (slot.entry) {
    const pairs = Object.entries(slot.entry).map(([path, value]) => `${quoted(path)}:${quoted(value)}`);
    return `@${key}#{${pairs.sort().join(",")}}`;
  }
  return slot.block === undefined ? key : `${key}#${slot.block}`;
}

/** An id that a merge has damaged gives a key that no tool reads. */
export function parseSlot(id: string): Slot {
  if (id === "-") return WHOLE;
  if (id.startsWith("@/")) {
    const { key, block = "{}" } = parseSlot(id.slice(1));
    const entry = jsonIn(block);
    const isSound = isFields(entry) && Object.values(entry).every((value) => typeof value === "string");
    if (isSound) return { key, entry: entry as EntryMatch };
  }
  if (id.startsWith("@")) return { key: [id] };
  const [, key = "", block] = /^([^#]*)(?:#(.*))?$/s.exec(id) ?? [];
  const parts = key === "/" ? [] : key.split("/").slice(1);
  return { key: key ? parts.map((part) => part.replace(/%[0-7][0-9A-F]/g, decodeURIComponent)) : undefined, block };
}

export function formatOf(path: string): Format {
  if (/[\\/]\.env$/.test(path)) return "env";
  return /\.toml$/i.test(path) ? "toml" : /\.(?:ya?ml|roomodes)$/i.test(path) ? "yaml" : "json";
}

/** A file's text, parsed at most once however many parts are read from it. */
export class Parts {
  readonly path: string;
  readonly text: string | undefined;
  #config?: { value: unknown } | { error: unknown };
  readonly #markdown = new Map<string, Markdown>();
  readonly #lists = new Map<string, EntryIndex>();

  constructor(path: string, text: string | undefined) {
    this.path = path;
    this.text = text;
  }

  get(slot: Slot): unknown {
    if (slot.block !== undefined) return this.markdown(slot.key).parts.get(slot.block);
    if (slot.key === undefined) return this.text;
    if (slot.entry) return this.#list(slot.key).get(slot.entry);
    try {
      this.#config ??= { value: this.text === undefined ? {} : parseConfig(formatOf(this.path), this.text) };
    } catch (error) {
      this.#config = { error };
    }
    if ("error" in this.#config) throw this.#config.error;
    return valueAt(this.#config.value, slot.key);
  }

  #list(key: readonly string[]): EntryIndex {
    return cached(this.#lists, slotId({ key }), () => new EntryIndex(this.get({ key }), key));
  }

  prose(key?: readonly string[]): string {
    const text = this.get({ key }) ?? "";
    if (typeof text !== "string") throw new LoadoutError("invalid", `${key?.join(".")} should be text`);
    return text;
  }

  markdown(key?: readonly string[]): Markdown {
    return cached(this.#markdown, slotId({ key }), () => readMarkdown(this.prose(key)));
  }
}

export interface PartEdit {
  slot: Slot;
  /** Undefined removes the part. */
  value: unknown;
}

/**
 * The containers that writing these parts has to create, as slot ids: the file, a JSON root, parent maps, lists.
 * A list that takes the place of a null has an empty `entry`, and turns back into null.
 */
export function missingShells(file: Parts, slots: Slot[]): string[] {
  const shells = new Set(file.text === undefined ? ["-"] : []);
  for (const { key = [], entry } of slots) {
    if (entry && file.get({ key }) === null) shells.add(slotId({ key, entry: {} }));
    for (let depth = 1; depth < key.length + (entry ? 1 : 0); depth += 1) {
      const parent = { key: key.slice(0, depth) };
      if (file.get(parent) === undefined) shells.add(slotId(parent));
    }
  }
  const hasKeys = slots.some((slot) => slot.key);
  if (hasKeys && formatOf(file.path) === "json" && !hasJsonRoot(file)) shells.add("/");
  return [...shells];
}

function hasJsonRoot(file: Parts): boolean {
  const text = file.text ?? "";
  // With no keys, all that the file can hold is blank space, comments and braces.
  return !isEmptyMap(file.get({ key: [] })) || text.replace(/\/\*[^]*?\*\/|\/\/.*/g, "").includes("{");
}

const isEmptyMap = (value: unknown) => value === null || (isFields(value) && Object.keys(value).length === 0);
const isEmpty = (value: unknown) => isEmptyMap(value) || (Array.isArray(value) && value.length === 0);

/**
 * Applies edits, then removes those of `shells` (containers that Loadout made) that are left empty. The result's text
 * is undefined when the file itself goes, and its `shells` are the ones that remain.
 */
export function editParts(file: Parts, edits: PartEdit[], shells: string[]): { text?: string; shells: string[] } {
  const format = formatOf(file.path);
  let text = file.text ?? "";
  const keyEdits: KeyEdit[] = [];
  const entryEdits: EntryEdit[] = [];
  for (const [holder, group] of groupBy(edits, ({ slot }) => slot.block !== undefined && slotId({ key: slot.key }))) {
    if (holder === false) {
      for (const { slot, value } of group) {
        if (slot.entry) entryEdits.push({ path: slot.key ?? [], match: slot.entry, value });
        else keyEdits.push({ path: slot.key ?? [], value });
      }
      continue;
    }
    const { key } = group[0]!.slot;
    const prose = editBlocks(file.prose(key), group);
    if (key) keyEdits.push({ path: key, value: prose === "" ? undefined : prose });
    else text = prose;
  }
  if (keyEdits.length > 0) text = editConfig(format, text, keyEdits);
  text = editEntries(format, text, entryEdits);

  const remaining = new Set(shells);
  const removes = edits.some(({ value }) => value === undefined);
  for (const shell of removes ? shells.toSorted((a, b) => b.length - a.length || (a < b ? 1 : -1)) : []) {
    const { key, entry } = parseSlot(shell);
    if (!key) {
      if (splitBom(text)[1].trim() === "") return { shells: [] };
      continue;
    }
    const value = new Parts(file.path, text).get({ key });
    if (value !== undefined && !isEmpty(value)) continue;
    const edit = { path: key, value: entry && value !== undefined ? null : undefined };
    text = key.length === 0 ? dropEmptyRoot(text) : editConfig(format, text, [edit]);
    remaining.delete(shell);
  }
  return { text, shells: [...remaining] };
}

function editBlocks(prose: string, edits: PartEdit[]): string {
  const bodies = new Map(edits.map(({ slot, value }) => [slot.block ?? "", value as string | undefined]));
  const intended = new Map(readMarkdown(prose).parts);
  for (const [id, body] of bodies) {
    const stored = body === undefined ? undefined : asStored(id, body);
    if (stored === undefined) intended.delete(id);
    else intended.set(id, stored);
  }
  const edited = editMarkdown(prose, bodies);
  // Taking a block out of the middle of a paragraph may change the blank lines around it, and nothing else.
  const words = (parts: Map<string, string>) =>
    Object.fromEntries([...parts].map(([id, body]) => [id, body.replace(/\n+/g, "\n")]));
  if (sameValue(words(readMarkdown(edited).parts), words(intended))) return edited;
  throw new LoadoutError("invalid", "the layout of this file cannot be edited safely; it was not changed");
}
