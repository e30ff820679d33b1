import { maskData, maskText } from "../../hub/tokens.ts";
import type { ErrorJson } from "../../system/run-errors.ts";
import type { Fields } from "../../system/values.ts";

// What a trace may hold of a text, on the disk and at a collector.

const LONGEST_TEXT = 8000;

/** Masked before it is cut, or half a key would be left. */
export function safeText(text: string): string {
  const masked = maskText(text.slice(0, 2 * LONGEST_TEXT));
  return masked.length > LONGEST_TEXT ? `${masked.slice(0, LONGEST_TEXT)}…` : masked;
}

export function safeFields(fields: Fields | undefined): Fields | undefined {
  try {
    const { length } = JSON.stringify(fields ?? {});
    if (length <= LONGEST_TEXT) return length > 2 ? maskData(fields) : undefined;
  } catch {
    // A skill's fields can be nested without end.
  }
  return { left_out: "these fields are too large" };
}

export const safeError = (error: ErrorJson): ErrorJson => ({
  ...error,
  message: safeText(error.message),
  hint: error.hint && safeText(error.hint),
  data: safeFields(error.data),
  cause: error.cause && safeError(error.cause),
});
