import { closest, distance } from "fastest-levenshtein";
import * as v from "valibot";
import { LoadoutError } from "../system/errors.ts";
import { isSameWord } from "../system/text.ts";
import { asMap, type Fields, isFields, mapValues } from "../system/values.ts";

export type KeyPath = readonly (string | number)[];

/** A wrong value at a key. Whoever holds the file's text adds the line. */
export class FieldError extends LoadoutError {
  readonly keyPath: KeyPath;

  constructor(keyPath: KeyPath, message: string, hint?: string) {
    super("invalid", message, { hint });
    this.keyPath = keyPath;
  }
}

const MOST_CHOICES = 25;

/** Where no name is near, it gives `otherwise`, or else lists the names. */
export function didYouMean(word: string, known: readonly string[], otherwise?: string): string {
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = known.length > 0 ? closest(word.toLowerCase(), lowered) : "";
  const isNear = distance(word.toLowerCase(), nearest) <= Math.max(2, word.length / 3) || nearest.startsWith(word);
  if (isNear && known.length > 0) return `Did you mean "${known[lowered.indexOf(nearest)]}"?`;
  if (otherwise !== undefined) return otherwise;
  const more = known.length > MOST_CHOICES ? ` and ${known.length - MOST_CHOICES} more` : "";
  return `Use one of: ${known.slice(0, MOST_CHOICES).join(", ")}${more}.`;
}

/** Gives known keys their proper letter case, and drops keys left without a value. */
export function withKnownCase(fields: Fields, known: readonly string[]): Fields {
  const entries = Object.entries(fields).map(([key, value]): [string, unknown] => {
    const proper = known.find((name) => isSameWord(name, key)) ?? key;
    return [Object.hasOwn(fields, proper) ? key : proper, value];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== null && value !== undefined));
}

/** 0 where a file of ours states none. */
export const versionIn = (fields: unknown) => Number(withKnownCase(asMap(fields), ["version"]).version) || 0;

/** Splits at commas, but not inside `{a,b}` or `Bash(a, b)`. */
export function splitList(text: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const char of text) {
    depth = Math.max(0, depth + ("{(".includes(char) ? 1 : "})".includes(char) ? -1 : 0));
    if ((char === "," && depth === 0) || char === "\n") parts.push("");
    else parts[parts.length - 1] += char;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** The YAML reader keeps 1.0 and 3e4 as text, since it cannot tell them from a version. */
const asNumber = (value: unknown) =>
  typeof value === "string" && /^[-+]?\.?\d/.test(value) && Number.isFinite(+value) ? +value : value;

const NUMERIC_KEY = /^(?:temperature|top_?[pk]|(?:max_?)?steps|max_?turns)$|timeout|_penalty$/i;

/** Restores the numbers among a tool's own keys. OpenCode and Codex will not start on `temperature: "1.0"` and its like. */
export const withNumbers = (own: Fields): Fields =>
  mapValues(own, (value, key) => (NUMERIC_KEY.test(key) ? asNumber(value) : value));

// Messages never show the value that was found, since it may be a secret.
export const text = v.pipe(v.union([v.string(), v.number(), v.boolean()], "text"), v.transform(String));
export const number = (expected: string) => v.pipe(v.unknown(), v.transform(asNumber), v.number(expected));
export const flag = v.pipe(
  v.unknown(),
  v.transform((value) => (typeof value === "string" ? value.toLowerCase() : value)),
  v.union([v.boolean(), v.picklist(["true", "yes", "on", "false", "no", "off"])], "true or false"),
  v.transform((value) => [true, "true", "yes", "on"].includes(value)),
);
/** A YAML list, or the same on one line with commas. */
export const list = v.pipe(
  v.union([v.array(text), v.string()], "a list of text"),
  v.transform((value) => (typeof value === "string" ? splitList(value) : value.flatMap(splitList))),
);
export const anyMap = v.custom<Fields>(isFields, "a map of keys");
export const mapOf = <T extends v.GenericSchema>(value: T) => v.pipe(anyMap, v.record(v.string(), value));
/** Such as `env` or `headers`. A key without a value holds the empty text. */
export const textMap = mapOf(v.nullish(text, ""));

/** Keys in one tool's own vocabulary, by tool id. */
export const overridesByTool = mapOf(v.pipe(anyMap, v.transform(withNumbers)));

export function oneOf<const T extends readonly string[]>(options: T) {
  const expected = `one of ${options.join(", ")}`;
  return v.pipe(v.string(expected), v.toLowerCase(), v.picklist(options, expected));
}

function keyed(entries: v.ObjectEntries) {
  return v.pipe(
    v.nullish(anyMap, {}),
    v.transform((fields) => withKnownCase(fields, Object.keys(entries))),
  );
}

/** A map in a file of ours: every key is optional, and an unknown one is an error. */
export function ours<T extends v.ObjectEntries>(entries: T) {
  const unknownKey = (issue: v.BaseIssue<unknown>) => didYouMean(String(issue.input), Object.keys(entries));
  return v.pipe(keyed(entries), v.partial(v.strictObject(entries, unknownKey)) as Optional<T>);
}

/** Frontmatter: other people's keys are kept, not judged. */
export function theirs<T extends v.ObjectEntries>(entries: T) {
  return v.pipe(keyed(entries), v.partial(v.looseObject(entries)) as Optional<T>);
}

type Optional<T extends v.ObjectEntries> = v.GenericSchema<Fields, { [K in keyof T]?: v.InferOutput<T[K]> }>;

export function check<T>(schema: v.GenericSchema<unknown, T>, value: unknown, at: KeyPath = []): T {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const keyPath = [...at, ...(issue.path ?? []).map(({ key }) => key as string | number)];
  if (issue.type === "strict_object") throw new FieldError(keyPath, `unknown key "${keyPath.at(-1)}"`, issue.message);
  const expected = issue.message.startsWith("Invalid") ? issue.expected : issue.message;
  throw new FieldError(keyPath, `${keyPath.join(".")} should be ${expected}`);
}

/** Runs a check, and gives a failure the line of its key. */
export function withLine<T>(lineOf: (keyPath: KeyPath) => number | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof FieldError) error.details.line ??= lineOf(error.keyPath);
    throw error;
  }
}

const TOKENS = "a number of tokens";
export const tokenCount = v.pipe(number(TOKENS), v.safeInteger(TOKENS), v.minValue(1, TOKENS));

export const seconds = v.pipe(number("a number of seconds"), v.minValue(0, "a number of seconds"));
