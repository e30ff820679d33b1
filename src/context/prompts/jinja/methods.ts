import { escapeRegExp } from "../../../system/text.ts";
import { centred, type Filter, onText } from "./filters.ts";
import { braces, entriesOf, itemsOf, numeric, padded, printf, repr, str } from "./python.ts";

const parted = (text: string, at: number, sep: string) => [text.slice(0, at), sep, text.slice(at + sep.length)];

/** MiniJinja counts bytes, and JavaScript halves of a pair, where Python counts characters. */
const finder = (search: (text: string, part: string) => number) =>
  onText({ sub: "", start: 0, end: Infinity }, (text, { sub, start, end }) => {
    const letters = Array.from(text);
    const within = letters.slice(start, end).join("");
    const at = search(within, sub);
    return at < 0 ? -1 : letters.slice(0, start).length + Array.from(within.slice(0, at)).length;
  });

/** Python's methods that MiniJinja's compatibility mode lacks, or has otherwise. */
export const METHODS: Record<string, Filter> = {
  items: entriesOf,
  keys: (map) => entriesOf(map).map(([key]) => key),
  values: (map) => entriesOf(map).map(([, value]) => value),
  copy: (value) => value,
  join: (separator, list) => itemsOf(list).map(str).join(str(separator)),
  casefold: onText({}, (text) => text.toUpperCase().toLowerCase()),
  find: finder((text, part) => text.indexOf(part)),
  rfind: finder((text, part) => text.lastIndexOf(part)),
  split: onText({ sep: "", maxsplit: -1 }, (text, { sep, maxsplit }) => {
    const parts: string[] = [];
    const whole = sep ? text : text.trimStart();
    let from = 0;
    for (const { index, 0: gap } of whole.matchAll(sep ? new RegExp(escapeRegExp(sep), "g") : /\s+/g)) {
      if (parts.length === maxsplit) break;
      parts.push(whole.slice(from, index));
      from = index + gap.length;
    }
    return sep || from < whole.length ? [...parts, whole.slice(from)] : parts;
  }),
  format: (text, ...values) => braces(str(text), values),
  center: onText({ width: 0, fillchar: " " }, (text, { width, fillchar }) => centred(text, width, fillchar)),
  ljust: onText({ width: 0, fillchar: " " }, (text, { width, fillchar }) => padded(text, width, "<", fillchar)),
  rjust: onText({ width: 0, fillchar: " " }, (text, { width, fillchar }) => padded(text, width, ">", fillchar)),
  zfill: onText({ width: 0 }, (text, { width }) =>
    text.replace(/^[-+]?/, (sign) => sign + "0".repeat(Math.max(0, width - text.length))),
  ),
  removeprefix: onText({ prefix: "" }, (text, { prefix }) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  removesuffix: onText({ suffix: "" }, (text, { suffix }) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  partition: onText({ sep: "" }, (text, { sep }) =>
    text.includes(sep) ? parted(text, text.indexOf(sep), sep) : [text, "", ""],
  ),
  rpartition: onText({ sep: "" }, (text, { sep }) =>
    text.includes(sep) ? parted(text, text.lastIndexOf(sep), sep) : ["", "", text],
  ),
  rsplit: onText({ sep: "", maxsplit: -1 }, (text, { sep, maxsplit }) => {
    const parts = sep ? text.split(sep) : text.trim().split(/\s+/);
    const whole = maxsplit < 0 ? 1 : Math.max(1, parts.length - maxsplit);
    return [parts.slice(0, whole).join(sep || " "), ...parts.slice(whole)];
  }),
  index: (whole, part) => {
    const at =
      typeof whole === "string"
        ? whole.indexOf(str(part))
        : itemsOf(whole)
            .map((one) => repr(one))
            .indexOf(repr(part));
    if (at < 0) throw new TypeError("the value is not there");
    return typeof whole === "string" ? Array.from(whole.slice(0, at)).length : at;
  },
};

function divisor(value: unknown): number {
  if (numeric(value) === 0) throw new TypeError("it divides by zero");
  return numeric(value);
}

/** What signs and tests are translated into. */
export const OPERATORS: Record<string, Filter> = {
  divisor,
  isSequence: (value) => typeof value === "string" || typeof value === "object",
  /** `%` formats a text, and takes the sign of the divisor. */
  modulo(left, right) {
    if (typeof left === "string") return printf(left, Array.isArray(right) ? right : [right]);
    const by = divisor(right);
    const rest = numeric(left) % by;
    return rest * by < 0 ? rest + by : rest || 0;
  },
  slice(value, ...bounds) {
    if (typeof value !== "string" && !Array.isArray(value)) throw new TypeError("the value is no list and no text");
    const [start, stop, step = 1] = bounds.map((bound) => (bound === undefined ? bound : numeric(bound)));
    if (step === 0) throw new TypeError("the step is zero");
    // Backwards, the place that is N from the start is N + 1 from the end.
    const mirrored = (at?: number) => (at === undefined ? at : -at - 1);
    const all = itemsOf(value);
    const span = step > 0 ? all.slice(start, stop) : all.toReversed().slice(mirrored(start), mirrored(stop));
    const kept = span.filter((_, at) => at % step === 0);
    return typeof value === "string" ? kept.join("") : kept;
  },
};
