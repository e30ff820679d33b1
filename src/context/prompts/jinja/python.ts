import { type Dict, KeyOrder } from "./key-order.ts";

// Values as Python prints them. MiniJinja hands over both none and undefined as `undefined`.

let order = new KeyOrder({}, []);

/** The engine's process renders one template at a time. */
export const useKeyOrder = (next: KeyOrder) => void (order = next);

export function entriesOf(map: unknown): [unknown, unknown][] {
  if (map instanceof Map) return order.entries(map as Dict);
  throw new TypeError("the value is not a map");
}

export function itemsOf(value: unknown): unknown[] {
  if (value instanceof Map) return entriesOf(value).map(([key]) => key);
  if (typeof value === "string") return Array.from(value);
  if (value === undefined || Array.isArray(value)) return value ?? [];
  throw new TypeError("the value is not a list");
}

const ESCAPED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\" };
const hex = (letter: string, digits: number) => letter.charCodeAt(0).toString(16).padStart(digits, "0");
const withLongExponent = (text: string) => text.replace(/(e[-+])(\d)$/, "$10$2");

export function repr(value: unknown, isSorted = false): string {
  if (typeof value === "string") {
    const text = value.replace(/[\p{Cc}\\]/gu, (letter) => ESCAPED[letter] ?? `\\x${hex(letter, 2)}`);
    return text.includes("'") && !text.includes('"') ? `"${text}"` : `'${text.replaceAll("'", "\\'")}'`;
  }
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number" || typeof value === "bigint") return withLongExponent(String(value));
  if (Array.isArray(value)) return `[${value.map((one) => repr(one, isSorted)).join(", ")}]`;
  if (!(value instanceof Map)) return "None";
  const entries = (isSorted ? [...(value as Dict)] : entriesOf(value)).map(
    ([key, one]) => `${repr(key)}: ${repr(one, isSorted)}`,
  );
  return `{${entries.join(", ")}}`;
}

export const str = (value: unknown) => (typeof value === "string" ? value : repr(value));

/** As Jinja2's `tojson`: sorted keys, ASCII only, and safe inside HTML. */
export function json(value: unknown, indent?: number, margin = "\n"): string {
  const inner = margin + " ".repeat(indent ?? 0);
  const wrapped = (open: string, parts: string[], close: string) =>
    indent === undefined || parts.length === 0
      ? open + parts.join(", ") + close
      : open + inner + parts.join(`,${inner}`) + margin + close;
  const of = (one: unknown) => json(one, indent, inner);
  if (Array.isArray(value)) return wrapped("[", value.map(of), "]");
  if (value instanceof Map)
    return wrapped(
      "{",
      [...(value as Dict)].map(([key, one]) => `${of(str(key))}: ${of(one)}`),
      "}",
    );
  if (typeof value !== "string") return value === undefined ? "null" : repr(value).toLowerCase();
  return JSON.stringify(value).replace(/[<>&'\u007f-\uffff]/g, (letter) => `\\u${hex(letter, 4)}`);
}

export function numeric(value: unknown): number {
  if (["number", "bigint", "boolean"].includes(typeof value)) return Number(value);
  throw new TypeError("the value is not a number");
}

/** Python rounds an exact half to the even digit, and `toFixed` rounds it up. */
export function fixed(value: number, digits: number): string {
  const [, kept] = /^(.*[02468])\.?50{29}$/.exec(value.toFixed(digits + 30)) ?? [];
  return kept ?? value.toFixed(digits);
}

export function padded(text: string, width: number, align: string, fill = " "): string {
  const spare = Math.max(0, width - Array.from(text).length);
  const left = align === ">" ? spare : align === "^" ? Math.floor(spare / 2) : 0;
  return fill.repeat(left) + text + fill.repeat(spare - left);
}

function digitsOf(size: number, type: string, precision: number | undefined): string {
  const radix = { x: 16, o: 8, b: 2 }[type];
  if (radix || type === "d") return Math.trunc(size).toString(radix);
  if (type === "f") return fixed(size, precision ?? 6);
  if (type === "%") return `${fixed(size * 100, precision ?? 6)}%`;
  if (type === "e") return withLongExponent(size.toExponential(precision ?? 6));
  return repr(type === "" && precision === undefined ? size : Number(size.toPrecision(precision || 6)));
}

// https://docs.python.org/3/library/string.html#format-specification-mini-language
const SPECIFICATION = /^(?:(.)?([<>^]))?([-+ ])?(0)?(\d+)?([,_])?(?:\.(\d+))?([sdxXobfFeEgG%]?)$/u;

function formatted(value: unknown, specification: string): string {
  const match = SPECIFICATION.exec(specification);
  if (!match) throw new TypeError("that is not a format");
  const [, fill, align, plus = "", zero, width = 0, group, digits, type = ""] = match;
  const precision = digits === undefined ? undefined : Number(digits);
  if (type === "s" || (type === "" && typeof value !== "number"))
    return padded(
      precision === undefined ? str(value) : Array.from(str(value)).slice(0, precision).join(""),
      +width,
      align ?? "<",
      fill,
    );
  const number = numeric(value);
  const sign = number < 0 ? "-" : plus.replace("-", "");
  let text = digitsOf(Math.abs(number), type.toLowerCase(), precision);
  if (group) text = text.replace(/^\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, group));
  if (/[XEG]/.test(type)) text = text.toUpperCase();
  return zero && !align
    ? sign + text.padStart(+width - sign.length, "0")
    : padded(sign + text, +width, align ?? ">", fill);
}

function argument(values: unknown[], key: string | number): unknown {
  const named = values.at(-1);
  if (typeof key === "number" ? key < values.length : named instanceof Map && named.has(key))
    return typeof key === "number" ? values[key] : (named as Dict).get(key);
  throw new TypeError("the format needs a value that was not given");
}

/** `text % values` */
export function printf(text: string, values: unknown[]): string {
  let next = 0;
  return text.replace(/%(?:\((\w+)\))?([-+ 0]*)(\d*(?:\.\d+)?)([srdixXofFeEgG%])/g, (...match: string[]) => {
    const [, key, flags = "", size, type = ""] = match;
    if (type === "%") return type;
    const value = argument(values, key ?? next++);
    const align = flags.includes("-") ? "<" : flags.includes("0") ? "" : ">";
    const head = `${align}${/[+ ]/.exec(flags)?.[0] ?? ""}${align ? "" : "0"}${size}`;
    return formatted(type === "r" ? repr(value) : value, head + type.replace("r", "s").replace("i", "d"));
  });
}

/** `text.format(values)` */
export function braces(text: string, values: unknown[]): string {
  let next = 0;
  return text.replace(/\{\{|\}\}|\{([\w.[\]]*)(![rs])?(?::([^{}]*))?\}/g, (...match: string[]) => {
    const [whole = "", key, conversion, specification = ""] = match;
    if (key === undefined) return whole[0]!;
    if (/\W/.test(key)) throw new TypeError(`a field such as {${key}} is not supported, so pass its value`);
    const value = argument(values, key === "" ? next++ : /^\d+$/.test(key) ? Number(key) : key);
    return formatted(conversion === "!r" ? repr(value) : value, specification);
  });
}
