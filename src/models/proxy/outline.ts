import { LoadoutError } from "../../system/errors.ts";
import { CLOSE_LIST, CLOSE_MAP, closingQuote, OPEN_LIST, OPEN_MAP, QUOTE } from "../../system/json-text.ts";
import { LIMITS } from "../../system/limits.ts";
import { jsonIn } from "../../system/values.ts";

export type Span = [start: number, end: number];

const [COLON, COMMA, SPACE] = [58, 44, 32];

/**
 * Where each top-level value of a JSON object lies, in bytes. It checks only that strings and brackets close: a parse
 * would take several times as long, and a request that passes through is judged by its provider.
 */
export function outline(bytes: Buffer): Map<string, Span> | undefined {
  const text = bytes.toString("latin1");
  const spans = new Map<string, Span>();
  let depth = 0;
  let key: unknown;
  let hasColon = false;
  let [start, end] = [-1, -1];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    const from = at;
    if (code === QUOTE && (at = closingQuote(text, at)) < 0) return undefined;
    if (depth === 0) {
      if (code !== OPEN_MAP) return undefined;
      depth = 1;
    } else if (depth === 1 && (code === COMMA || code === CLOSE_MAP)) {
      if (start >= 0) spans.set(key as string, [start, end]);
      else if (key !== undefined || code === COMMA || spans.size > 0) return undefined;
      if (code === CLOSE_MAP) return text.slice(at + 1).trim() === "" ? spans : undefined;
      [key, hasColon, start] = [undefined, false, -1];
    } else if (key === undefined) {
      if (code !== QUOTE || (key = jsonIn(bytes.toString("utf8", from, at + 1))) === undefined) return undefined;
    } else if (!hasColon) {
      if (!(hasColon = code === COLON)) return undefined;
    } else {
      if (start < 0) start = from;
      end = at + 1;
      if (code === CLOSE_MAP || code === CLOSE_LIST) depth -= 1;
      else if ((code === OPEN_MAP || code === OPEN_LIST) && ++depth > LIMITS.valueDepth)
        throw new LoadoutError("invalid", `the request's values are nested more than ${LIMITS.valueDepth} deep`);
      if (depth === 0) return undefined;
    }
  }
  return undefined;
}
