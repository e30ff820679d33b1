import { sum } from "../../../system/values.ts";
import { entriesOf, fixed, itemsOf, json, numeric, padded, printf, repr, str } from "./python.ts";

// What MiniJinja lacks of Jinja2, or does otherwise. https://jinja.palletsprojects.com/en/stable/templates/

export type Filter = (value: unknown, ...given: unknown[]) => unknown;

export const NATIVE_FILTERS =
  `abs attr batch bool capitalize count d default e escape first groupby last length list lower
  map reject rejectattr reverse safe select selectattr slice split striptags trim upper`.split(/\s+/);
export const TESTS =
  `boolean defined divisibleby eq equalto escaped even false filter float ge greaterthan gt in integer
  iterable le lessthan lower lt mapping ne none number odd sameas sequence string test true undefined upper`.split(
    /\s+/,
  );

/** A filter whose arguments, given by place or by name, are the keys of `defaults`. Those by name come as a last map. */
function taking<T extends object>(defaults: T, run: (value: unknown, given: T) => unknown): Filter {
  const names = Object.keys(defaults);
  return (value, ...given) => {
    const named = given.at(-1) instanceof Map ? [...(given.pop() as Map<string, unknown>)] : [];
    if (given.length > names.length || named.some(([name]) => !names.includes(name)))
      throw new TypeError(`it takes ${names.join(", ") || "no arguments"}`);
    const all = [...given.map((one, at) => [names[at]!, one] as const), ...named];
    return run(value, { ...defaults, ...Object.fromEntries(all.filter(([, one]) => one !== undefined)) });
  };
}

const textOf = (value: unknown) => (value === undefined ? "" : str(value));
export const onText = <T extends object>(defaults: T, run: (text: string, given: T) => unknown) =>
  taking(defaults, (value, given) => run(textOf(value), given));

/** `attribute` is a path such as `author.name`. */
const reach = (item: unknown, attribute: string | number) =>
  `${attribute}`
    .split(".")
    .filter(Boolean)
    .reduce(
      (value, key) => (Array.isArray(value) ? value[+key] : value instanceof Map ? value.get(key) : undefined),
      item,
    );

const COMPARING = { case_sensitive: false, attribute: "" };

const keyOf = (item: unknown, { case_sensitive, attribute }: typeof COMPARING) =>
  str(attribute)
    .split(",")
    .map((path) => reach(item, path))
    .map((key) => (typeof key === "string" && !case_sensitive ? key.toLowerCase() : key));

function compare(a: unknown, b: unknown): number {
  if (!Array.isArray(a) || !Array.isArray(b))
    return (a as string) < (b as string) ? -1 : Number((a as string) > (b as string));
  return a.reduce((order: number, one, at) => order || compare(one, b[at]), 0) || a.length - b.length;
}

const sorted = (items: unknown[], given: typeof COMPARING, isReversed: boolean) =>
  items
    .map((item) => ({ item, key: keyOf(item, given) }))
    .sort((a, b) => compare(a.key, b.key) * (isReversed ? -1 : 1))
    .map(({ item }) => item);

function wrapLine(line: string, width: number, breaksWords: boolean, atHyphens: boolean): string[] {
  if (width < 1) throw new TypeError("the width is below 1");
  const lines: string[] = [];
  const longest = breaksWords ? width : Infinity;
  let current = "";
  const finish = () => {
    if (current.trim()) lines.push(current.trimEnd());
    current = "";
  };
  for (let word of line.split(atHyphens ? /([ \t]+)|(?<=\p{L}{2}-)(?=\p{L}{2})/u : /([ \t]+)/).filter(Boolean)) {
    while (word.length > longest) {
      const room = width - current.length;
      const cut = room + Number(/[\udc00-\udfff]/.test(word.charAt(room)));
      current += word.slice(0, cut);
      word = word.slice(cut);
      finish();
    }
    if (current.length + word.length > width) finish();
    if (current || word.trim() || lines.length === 0) current += word;
  }
  finish();
  return lines;
}

const linesOf = (text: string) => text.split(/\r\n?|\n/);

export function centred(text: string, width: number, fill = " "): string {
  // Python gives the odd space to the left when the width is odd.
  const spare = width - Array.from(text).length;
  return padded(spare > 0 && spare % 2 === 1 && width % 2 === 1 ? fill + text : text, width, "^", fill);
}

function numberIn(value: unknown): number | undefined {
  const isNumber = typeof value === "string" ? /^[-+]?\.?\d/.test(value.trim()) : typeof value !== "object";
  const number = Number(typeof value === "string" ? value.replace(/(?<=\d)_(?=\d)/g, "") : value);
  return isNumber && Number.isFinite(number) ? number : undefined;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;" };

const forUrl = (value: unknown) =>
  encodeURIComponent(str(value)).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);

export const FILTERS: Record<string, Filter> = {
  string: str,
  pprint: (value) => repr(value, true),
  format: (text, ...values) => printf(str(text), values),
  items: (map) => (map === undefined ? [] : entriesOf(map)),
  tojson: taking({ indent: undefined as number | undefined }, (value, { indent }) => json(value, indent)),
  center: onText({ width: 80 }, (text, { width }) => centred(text, width)),
  wordcount: onText({}, (text) => text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  title: onText({}, (text) =>
    text.replace(
      /([^-\s({[<])([^-\s({[<]*)/gu,
      (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase(),
    ),
  ),
  replace: onText({ old: "", new: "", count: Infinity }, (text, given) => {
    let left = given.count < 0 ? Infinity : given.count;
    return text.replaceAll(str(given.old), (old) => (left-- > 0 ? str(given.new) : old));
  }),
  indent: onText<{ width: number | string; first: boolean; blank: boolean }>(
    { width: 4, first: false, blank: false },
    (text, { width, first, blank }) => {
      const margin = typeof width === "string" ? width : " ".repeat(width);
      return linesOf(text)
        .map((line, at) => ((at === 0 ? first : blank || line !== "") ? margin + line : line))
        .join("\n");
    },
  ),
  truncate: onText(
    { length: 255, killwords: false, end: "...", leeway: 5 },
    (text, { length, killwords, end, leeway }) => {
      const letters = Array.from(text.slice(0, 2 * (length + leeway + 1)));
      if (letters.length <= length + leeway) return text;
      const kept = letters.slice(0, Math.max(0, length - end.length)).join("");
      return (killwords || !kept.includes(" ") ? kept : kept.slice(0, kept.lastIndexOf(" "))) + end;
    },
  ),
  wordwrap: onText({ width: 79, break_long_words: true, wrapstring: "\n", break_on_hyphens: true }, (text, given) =>
    linesOf(text.replace(/\r?\n$/, ""))
      .map((line) => wrapLine(line, given.width, given.break_long_words, given.break_on_hyphens).join(given.wrapstring))
      .join(given.wrapstring),
  ),
  forceescape: onText({}, (text) => text.replace(/[&<>"']/g, (sign) => ENTITIES[sign]!)),
  urlencode: (value) =>
    typeof value !== "object"
      ? forUrl(value).replaceAll("%2F", "/")
      : ((value instanceof Map ? entriesOf(value) : value) as unknown[][])
          .map((pair) => pair.map(forUrl).join("=").replaceAll("%20", "+"))
          .join("&"),
  int: taking({ default: 0, base: 10 }, (value, given) => {
    const number = given.base === 10 ? numberIn(value) : numberIn(parseInt(str(value), given.base));
    return number === undefined ? given.default : Math.trunc(number);
  }),
  float: taking({ default: 0 }, (value, given) => numberIn(value) ?? given.default),
  round: taking({ precision: 0, method: "common" }, (value, { precision, method }) => {
    const [number, scale] = [numeric(value), 10 ** precision];
    if (method === "ceil" || method === "floor") return Math[method](number * scale) / scale;
    return precision < 0 ? Number(fixed(number * scale, 0)) * 10 ** -precision : Number(fixed(number, precision));
  }),
  filesizeformat: taking({ binary: false }, (value, { binary }) => {
    const [bytes, base] = [Number(value), binary ? 1024 : 1000];
    if (bytes < base) return `${Math.trunc(bytes)} Byte${bytes === 1 ? "" : "s"}`;
    const power = [1, 2, 3, 4, 5].find((one) => bytes < base ** (one + 1)) ?? 6;
    return `${fixed(bytes / base ** power, 1)} ${binary ? `${"KMGTPE"[power - 1]}i` : "kMGTPE"[power - 1]}B`;
  }),
  join: taking({ d: "", attribute: "" }, (list, { d, attribute }) =>
    itemsOf(list)
      .map((item) => str(attribute === "" ? item : reach(item, attribute)))
      .join(str(d)),
  ),
  sum: taking<{ attribute: string; start: number | unknown[] }>(
    { attribute: "", start: 0 },
    (list, { attribute, start }) => {
      const terms = itemsOf(list).map((item) => reach(item, attribute));
      return Array.isArray(start) ? [start, ...terms].flat() : start + sum(terms.map(numeric));
    },
  ),
  sort: taking({ reverse: false, ...COMPARING }, (list, given) => sorted(itemsOf(list), given, given.reverse)),
  min: taking(COMPARING, (list, given) => sorted(itemsOf(list), given, false).slice(0, 1)),
  max: taking(COMPARING, (list, given) => sorted(itemsOf(list), given, true).slice(0, 1)),
  unique: taking(COMPARING, (list, given) => {
    const seen = new Set<string>();
    return itemsOf(list).filter((item) => seen.size < seen.add(repr(keyOf(item, given))).size);
  }),
  dictsort: taking({ case_sensitive: false, by: "key", reverse: false }, (map, { case_sensitive, by, reverse }) =>
    sorted(entriesOf(map), { case_sensitive, attribute: by === "value" ? "1" : "0" }, reverse),
  ),
};
