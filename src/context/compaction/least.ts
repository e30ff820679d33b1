import { isFields, mapValues } from "../../system/values.ts";
import { ELLIPSIS } from "./truncate.ts";

/** A name, a role or a mode, which a template may compare and a cut would not shorten by much. */
export const SHORT_TEXT = 24;
/** A map with no more keys than this is a record, whose keys a template looks up. A larger one is a table. */
export const RECORD_KEYS = 64;
export const DEEPEST = 32;
const LONGEST_KEY = 2000;

/** The least that is left of a value while it keeps its shape, and stays true in a condition. */
export function leastOf(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return value.length <= SHORT_TEXT ? value : ELLIPSIS;
  if (depth > DEEPEST) return emptied(value);
  if (Array.isArray(value)) return value.slice(0, 1).map((item) => leastOf(item, depth + 1));
  if (!isFields(value)) return value;
  const keys = Object.keys(value);
  const kept = keys.length <= RECORD_KEYS ? value : { [keys[0]!]: value[keys[0]!] };
  return mapValues(kept, (inner) => leastOf(inner, depth + 1));
}

export function emptied(value: unknown): unknown {
  if (typeof value === "string") return "";
  return Array.isArray(value) ? [] : isFields(value) ? {} : value;
}

/** What a template may look an entry up by: a value, or one in a record or a short list. */
export function possibleKeys(value: unknown, depth = 0): string[] {
  if (typeof value === "number" || (typeof value === "string" && value.length <= LONGEST_KEY)) return [String(value)];
  const inner: unknown[] = typeof value === "object" && value !== null && depth < 3 ? Object.values(value) : [];
  return inner.length <= RECORD_KEYS ? inner.flatMap((one) => possibleKeys(one, depth + 1)) : [];
}
