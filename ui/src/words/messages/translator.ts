/**
 * English as the core words it, and its Chinese.
 *
 * In the English, `{0}` stands for a variable part, and `¦` marks where the core joins two strings of its own.
 * In the Chinese, the placeholder says what its value is:
 *
 * - `{0}` a name or the user's text, which stays as it is
 * - `{0*}` a message, which is translated too
 * - `{0+}` a list, such as "A, B and C"
 * - `{0#}` a number
 * - `{0_}` any text, even in a short template
 *
 * A short template would fit too much. So there `{0}` has to be one word, and `{0*}` a message that is known.
 * The spaces between Chinese and a value are put in where they are needed.
 */
export type Catalogue = Record<string, string>;

interface Template {
  /** The literal parts of the English, which stand around `slots`. */
  parts: string[];
  slots: string[];
  /** Literal parts, slots and marks, in turn. */
  chinese: string[];
  size: number;
}

interface Translation {
  text: string;
  /** How many characters of the English the templates account for. The reading with the most wins. */
  known: number;
}

const SHORT = 14;
const DEEPEST = 6;
/** For one message, its parts included. With it, the time is linear in the message's length. */
const MOST_LOOKUPS = 120;
const MOST_REMEMBERED = 5000;

function compile([english, chinese]: [string, string]): Template {
  const pieces = english.replaceAll("¦", "").split(/\{(\d)\}/);
  const parts = pieces.filter((_, at) => at % 2 === 0);
  const slots = pieces.filter((_, at) => at % 2 === 1);
  return { parts, slots, chinese: chinese.split(/\{(\d)([*+#_]?)\}/), size: parts.join("").length };
}

/** The values between the literal parts, each of which is taken where it first occurs. */
function valuesIn(text: string, parts: string[]): string[] | undefined {
  const [first, last] = [parts[0]!, parts.at(-1)!];
  if (!text.startsWith(first) || !text.endsWith(last)) return undefined;
  const values: string[] = [];
  let from = first.length;
  for (const part of parts.slice(1, -1)) {
    const at = text.indexOf(part, from);
    if (at < 0) return undefined;
    values.push(text.slice(from, at));
    from = at + part.length;
  }
  const end = text.length - last.length;
  return from > end ? undefined : [...values, text.slice(from, end)];
}

const isHan = (character: string) => /\p{Script=Han}/u.test(character);
const isLatin = (character: string) => /[!-~]/.test(character);

function joined(pieces: string[]): string {
  const filled = pieces.filter(Boolean);
  return filled
    .map((piece, at) => {
      const [before, after] = [filled[at - 1]?.at(-1) ?? "", piece[0]!];
      return (isHan(before) && isLatin(after)) || (isLatin(before) && isHan(after)) ? ` ${piece}` : piece;
    })
    .join("");
}

const BETWEEN: Record<string, string> = { ", ": "、", " and ": "和", " or ": "或" };

type Lookup = (text: string) => Translation | undefined;

/** Nothing for text that only looks like a list, such as a path or a sentence with "and" in it. */
function listed(text: string, lookUp: Lookup): string | undefined {
  const pieces = text.split(/(, | and | or )/).map((piece, at) => {
    if (at % 2) return BETWEEN[piece];
    if (!piece.includes(" ")) return piece;
    return lookUp(piece)?.text ?? (/^(?:[A-Z][a-zA-Z]|`|allow |ask |deny )/.test(piece) ? piece : undefined);
  });
  return pieces.every((piece) => piece !== undefined) ? joined(pieces) : undefined;
}

function fill({ slots, chinese, size }: Template, values: string[], lookUp: Lookup): Translation | undefined {
  const pieces = [chinese[0]!];
  let [known, isLoose] = [size, false];
  for (let at = 1; at < chinese.length; at += 3) {
    const [value, mark] = [values[slots.indexOf(chinese[at]!)]!, chinese[at + 1]];
    const inner = mark === "*" && value ? lookUp(value) : undefined;
    if (mark === "#" && !/^\d[\d,]*$/.test(value)) return undefined;
    if (size < SHORT && (mark === "*" ? !inner : mark === "" && !/^\S+$/.test(value))) return undefined;
    const list = mark === "+" ? listed(value, lookUp) : undefined;
    isLoose ||= size < SHORT && mark === "+" && list === undefined;
    known += inner?.known ?? 0;
    pieces.push(inner?.text ?? list ?? value, chinese[at + 2]!);
  }
  // A short template around text that is no list is a last resort.
  return { text: joined(pieces), known: isLoose ? 1 : known };
}

/** The function gives a whole message in Chinese, or nothing where the catalogue does not know it. */
export function translator(catalogue: Catalogue): (message: string) => string | undefined {
  const all = Object.entries(catalogue).map(compile);
  const plain = new Map(all.flatMap(({ parts, chinese }) => (parts.length > 1 ? [] : [[parts[0]!, chinese[0]!]])));
  const templates = all.filter(({ parts }) => parts.length > 1).toSorted((a, b) => b.size - a.size);
  const remembered = new Map<string, string | undefined>();

  function translate(text: string, depth: number, budget: { left: number }): Translation | undefined {
    if (plain.has(text)) return { text: plain.get(text)!, known: text.length };
    if (depth > DEEPEST || budget.left === 0) return undefined;
    budget.left -= 1;
    let best: Translation | undefined;
    for (const template of templates) {
      const values = valuesIn(text, template.parts);
      const reading = values && fill(template, values, (inner) => translate(inner, depth + 1, budget));
      if (reading && reading.known > (best?.known ?? 0)) best = reading;
    }
    return best;
  }

  return (message) => {
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    if (!remembered.has(message)) remembered.set(message, translate(message, 0, { left: MOST_LOOKUPS })?.text);
    return remembered.get(message);
  };
}
