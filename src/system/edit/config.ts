import { errorCode, LoadoutError } from "../errors.ts";
import { lineAt, splitBom } from "../text.ts";
import type { Fields } from "../values.ts";
import { type Changes, changesToward, type Goal, goalOf, includesKind, type KeyEdit } from "./changes.ts";
import { env } from "./env.ts";
import { json } from "./json.ts";
import { namingMishaps } from "./mishaps.ts";
import { type Syntax, unsafeLayout } from "./syntax.ts";
import { toml } from "./toml.ts";
import { yaml } from "./yaml.ts";

export type { KeyEdit } from "./changes.ts";
export { dropEmptyRoot } from "./json.ts";

/** `json` means JSONC: comments and trailing commas are allowed. */
export type Format = "json" | "toml" | "yaml" | "env";

const SYNTAXES: Record<Format, Syntax> = { json, toml, yaml, env };

export function parseConfig(format: Format, text: string): Fields {
  const body = splitBom(text)[1];
  return namingMishaps(body, () => SYNTAXES[format].parse(body));
}

/** Applies the edits in order, and keeps every byte outside the edited keys. */
export function editConfig(format: Format, text: string, edits: readonly KeyEdit[]): string {
  const syntax = SYNTAXES[format];
  const [bom, body] = splitBom(text);
  const before = syntax.parse(body);
  const goal = goalOf(before, edits, syntax.emptiedMap, (path) => {
    const details = { line: lineOfKey(format, text, path), hint: "Make it a map of keys, or remove it." };
    return new LoadoutError("invalid", `"${path.join(".")}" is not a map`, details);
  });
  const changes = changesToward(goal, before);
  if (changes.size === 0) return text;

  // Writing first keeps a map from losing its layout by being empty in between.
  let result = includesKind(changes, "add", "replace") ? syntax.write(body, changes) : body;
  const hasTables = syntax.emptiedMap === "vanishes";
  if (includesKind(changes, "remove") || (hasTables && includesKind(changes, "replace"))) {
    result = syntax.remove(result, changes);
  }
  let missed = missedChanges(syntax, goal, result);
  if (hasTables && includesKind(missed, "add")) {
    // A TOML table that turns into another kind of value, or into `{}`, is written once its old lines are gone.
    result = syntax.write(result, missed);
    missed = missedChanges(syntax, goal, result);
  }
  if (missed.size > 0) throw unsafeLayout();
  return bom + result;
}

/** Whether `after` is `before` with these edits, and nothing else changed. */
export function isOutcome(format: Format, before: Fields, edits: readonly KeyEdit[], after: Fields): boolean {
  return changesToward(goalOf(before, edits, SYNTAXES[format].emptiedMap, unsafeLayout), after).size === 0;
}

function missedChanges(syntax: Syntax, goal: Goal, text: string): Changes {
  try {
    return changesToward(goal, syntax.parse(text));
  } catch (error) {
    throw errorCode(error) === "invalid" ? unsafeLayout() : error;
  }
}

/** Finding a line parses the file again, so callers leave it out past this many faults. */
export const MOST_LINE_LOOKUPS = 10;

/** The 1-based line of the deepest part of the path that exists, for error messages. */
export function lineOfKey(format: Format, text: string, path: readonly (string | number)[]): number | undefined {
  const body = splitBom(text)[1];
  try {
    SYNTAXES[format].parse(body);
    const offset = SYNTAXES[format].offsetOf(body, path);
    return offset === undefined ? undefined : lineAt(body, offset);
  } catch (error) {
    if (error instanceof LoadoutError) return undefined;
    throw error;
  }
}

/** `lineOfKey` for the faults of one YAML file, of which only the first `most` get a line. */
export function yamlLineFinder(text: string, most = MOST_LINE_LOOKUPS) {
  return (path: readonly (string | number)[]) => (most-- > 0 ? lineOfKey("yaml", text, path) : undefined);
}
