import { type Fields, isFields } from "../values.ts";
import { inBraces } from "./braces.ts";
import { asLines } from "./splice.ts";
import { entriesOf, isShortList, quoted } from "./syntax.ts";

export interface YamlStyle {
  unit: string;
  /** Short lists of scalars go on one line. */
  flowLists: boolean;
  /** Strings of several lines become `|` blocks. Such a block would swallow an indented comment below it. */
  literals: boolean;
}

/** What YAML 1.1 or 1.2 reads as something other than a string, generously. */
const TYPED =
  /^(?:y|n|yes|no|on|off|true|false|null|~|=|<<|[-+]?e[-+]?\d+|[-+]?\.(?:inf|nan)|[-+]?[\d._][\d._:a-fox+-]*)$|^\d{4}-\d\d?-\d/i;
const NOT_PLAIN = /^$|^[\s?:,[\]{}#&*!|>'"%@`]|^(?:-$|-\s|---|\.\.\.)|:\s|\s#|[\s:]$/;
const NEEDS_ESCAPE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;

function scalar(value: unknown, inFlow: boolean): string {
  if (value instanceof Date) return quoted(value.toISOString());
  if (typeof value === "number") {
    // YAML 1.1 takes an exponent only after a decimal point.
    return String(value)
      .replace("Infinity", ".inf")
      .replace("NaN", ".nan")
      .replace(/^(-?\d)e/, "$1.0e");
  }
  if (typeof value !== "string") return `${(value ?? null) as number | bigint | boolean | null}`;
  const isRisky = TYPED.test(value) || NOT_PLAIN.test(value) || NEEDS_ESCAPE.test(value);
  return isRisky || (inFlow && /[,[\]{}:?]/.test(value)) ? quoted(value) : value;
}

export const flowPair = ([key, value]: [string, unknown]) => `${scalar(key, true)}: ${flowValue(value)}`;

export function flowValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flowValue).join(", ")}]`;
  return isFields(value) ? inBraces(entriesOf(value).map(flowPair)) : scalar(value, true);
}

/** What follows a key's colon: `head` on the key's line, then `body` on lines that begin with `indent`. */
export function blockValue(value: unknown, indent: string, style: YamlStyle): { head: string; body: string[] } {
  if (isFields(value) && entriesOf(value).length > 0) {
    return { head: "", body: blockPairs(entriesOf(value), indent, style) };
  }
  if (Array.isArray(value) && value.length > 0 && !(style.flowLists && isShortList(value))) {
    return { head: "", body: value.flatMap((item) => blockItem(item, indent, style)) };
  }
  if (style.literals && typeof value === "string" && fitsLiteral(value)) {
    const lines = value.replace(/\n$/, "").split("\n");
    return { head: value.endsWith("\n") ? " |" : " |-", body: lines.map((line) => line && indent + line) };
  }
  return { head: ` ${Array.isArray(value) || isFields(value) ? flowValue(value) : scalar(value, false)}`, body: [] };
}

const fitsLiteral = (text: string) =>
  text.includes("\n") && !/^\s|\n\n$|[ \t](?:\n|$)/.test(text) && !NEEDS_ESCAPE.test(text.replace(/[\n\t]/g, ""));

export function blockItem(item: unknown, indent: string, style: YamlStyle): string[] {
  const { head, body } = blockValue(item, `${indent}  `, style);
  if (head) return [`${indent}-${head}`, ...body];
  return body.map((line, index) => (index === 0 ? `${indent}-${line.slice(indent.length + 1)}` : line));
}

export function blockPairs(entries: readonly [string, unknown][], indent: string, style: YamlStyle): string[] {
  return entries.flatMap(([key, value]) => {
    const { head, body } = blockValue(value, indent + style.unit, style);
    return [`${indent}${scalar(key, false)}:${head}`, ...body];
  });
}

/** Block style, with no folded lines and no anchors. `{}` gives no text at all. */
export function stringifyYaml(value: Fields): string {
  return asLines(blockPairs(entriesOf(value), "", { unit: "  ", flowLists: false, literals: true }), "\n");
}
