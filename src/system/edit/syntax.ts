import { LoadoutError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { lineAt } from "../text.ts";
import { type Fields, isFields } from "../values.ts";
import type { Changes } from "./changes.ts";
import { lineStart, type Splice } from "./splice.ts";

/** One file format. Texts come without a BOM, and all but `parse` are given only text that parses. */
export interface Syntax {
  parse(text: string): Fields;
  /** Where the deepest part of the path that exists begins. */
  offsetOf(text: string, path: readonly (string | number)[]): number | undefined;
  /** Carries out the changes that set a key. */
  write(text: string, changes: Changes): string;
  /** Carries out the changes that remove a key. */
  remove(text: string, changes: Changes): string;
  /** What can become of a map when its last key is removed. */
  emptiedMap: "stays" | "vanishes" | "null";
}

/** One list as a text spells it. Each method gives the splices for that text, whose every line has an end. */
export interface ListText {
  replace(values: ReadonlyMap<number, unknown>): Splice[];
  append(values: readonly unknown[]): Splice[];
  remove(removed: readonly boolean[]): Splice[];
}

/** Undefined where there is no list yet, and setting its key is the way to make one. */
export type FindList = (text: string, path: readonly string[], added: readonly unknown[]) => ListText | undefined;

/** `cause` never quotes the file, and the parser's own error is not attached: configs hold secrets. */
export function syntaxError(cause: string, line: number, column: number): LoadoutError {
  return new LoadoutError("invalid", `${cause} at column ${column}`, { line, hint: "Fix that line and try again." });
}

export const syntaxErrorAt = (cause: string, text: string, offset: number) =>
  syntaxError(cause, lineAt(text, offset), offset - lineStart(text, offset) + 1);

export const NOT_A_MAP = "the top level must be a map of keys, but something else starts";

export const tooDeep = () =>
  new LoadoutError("limit", `values are nested more than ${LIMITS.valueDepth} levels deep`, {
    hint: "Flatten the nested values.",
  });

const tooManyAliases = () =>
  new LoadoutError("limit", "its aliases expand to too much data", { hint: "Use fewer aliases." });

export const unsafeLayout = () =>
  new LoadoutError("invalid", "this file's layout can't be edited safely", {
    hint: "Make the change by hand, or write that part of the file in a plainer way.",
  });

const ALIAS_ALLOWANCE = 1_000_000;

/** Holds a parser's result to the limits, and gives its maps the ordinary prototype. */
export function plainData(root: Fields, text: string): Fields {
  // Only aliases can make the data larger than its text.
  let allowance = 2 * text.length + ALIAS_ALLOWANCE;
  const check = (value: unknown, depth: number): void => {
    allowance -= typeof value === "string" ? value.length + 1 : 1;
    if (allowance < 0) throw tooManyAliases();
    if (!Array.isArray(value) && !isFields(value)) return;
    if (depth > LIMITS.valueDepth) throw tooDeep();
    if (Array.isArray(value)) return value.forEach((item) => check(item, depth + 1));
    if (Object.getPrototypeOf(value) === null) Object.setPrototypeOf(value, Object.prototype);
    for (const key of Object.keys(value)) {
      allowance -= key.length;
      check(value[key], depth + 1);
    }
  };
  check(root, 1);
  return root;
}

export const entriesOf = (fields: Fields) => Object.entries(fields).filter(([, value]) => value !== undefined);

const SHORT_LIST = 80;

/** Whether a list reads well on one line. */
export const isShortList = (list: readonly unknown[]) =>
  list.every((item) => !Array.isArray(item) && !isFields(item)) && list.join('", "').length <= SHORT_LIST;

/** A double-quoted string that TOML and YAML read alike. JSON leaves raw some characters that they forbid. */
export const quoted = (text: string) =>
  JSON.stringify(text).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
