import { picker } from "../chance.mjs";

/** What has a meaning in one of the formats, or has upset a parser before. */
export const TOKENS = [
  ..." \t\n\r\"'`\\/#:=,.-_[]{}()<>|&*!?@$%;~+0a\0\x7f\x85\u00a0\u2028\ufeffé😀",
  ..."\r\n|\n\n|\n  |\n- |: | #|//|/*|*/|\"\"\"|'''|---\n|...\n|```|${|$(|{{|}}|{%|%}|../|%2|\\u|<<".split("|"),
  ..."__proto__ constructor null true 1e999 9007199254740993 &a *a !!str".split(" "),
];

export function noisyPicker(next) {
  const pick = picker(next);
  return Object.assign(pick, { noise: (most = 4) => pick.some(most, () => pick(...TOKENS)).join("") });
}

/** Changes up to four places in two texts of three. What is then not UTF-8 is replaced, since no parser is given that. */
export function mutated(text, pick, encoding = "utf8") {
  let bytes = Buffer.from(text, encoding);
  for (let left = pick(0, 0, 1, 1, 2, 4); left > 0; left--) {
    const [kind, place, amount] = [7, 1e6, 1000].map(pick.below);
    const at = place % (bytes.length + 1);
    const token = Buffer.from(TOKENS[amount % TOKENS.length]);
    const [put, dropped] = [
      [token, 0],
      [token, 0],
      [token, 1],
      [[], 1 + (amount % 8)],
      [[bytes[at] ^ (1 << (amount % 8))], 1],
      [bytes.subarray(amount % (bytes.length + 1)).subarray(0, 1 + (place % 30)), 0],
      [[], bytes.length],
    ][kind];
    bytes = Buffer.concat([bytes.subarray(0, at), Buffer.from(put), bytes.subarray(at + dropped)]);
  }
  return bytes.toString(encoding);
}

const ODD = [null, true, -1, 1e308, "", " ", "__proto__", "constructor", [], [null], [[]], ["a"], {}, { toString: 1 }];

/** A copy of the data in which a few values are odd ones, or come from elsewhere in it. */
export function damaged(sound, pick) {
  const copy = JSON.parse(JSON.stringify(sound));
  const placesIn = (holder) =>
    Object.entries(holder).flatMap(([key, value]) => [
      [holder, key],
      ...(value instanceof Object ? placesIn(value) : []),
    ]);
  const places = placesIn(copy);
  for (let left = places.length && pick.below(4); left > 0; left--) {
    const [[holder, key], [source, name]] = [pick(...places), pick(...places)];
    holder[key] = structuredClone(pick(pick(...ODD), pick(...ODD), source[name], pick.noise()));
  }
  return copy;
}

/** Picks a piece to repeat inside the text. In a repeated line, the first word is numbered so that keys differ. */
export function stretched(text, pick) {
  const at = pick.below(text.length + 1);
  const lineStart = text.slice(0, at).lastIndexOf("\n") + 1;
  const line = `${text.slice(lineStart).split("\n")[0]}\n`;
  const piece = pick(" ", pick(...TOKENS), pick.noise(3), text.slice(at, at + 1 + pick.below(14)), line) || "a";
  const [head, tail] =
    piece === line ? [text.slice(0, lineStart), text.slice(lineStart)] : [text.slice(0, at), text.slice(at)];
  const nth = (_, index) => (piece === line ? line.replace(/\w+/, `$&${index}`) : piece);
  return {
    shown: `${JSON.stringify(head.slice(-80))} + many ${JSON.stringify(piece)} + ${JSON.stringify(tail.slice(0, 40))}`,
    ofLength: (length) => head + Array.from({ length: Math.ceil(length / piece.length) }, nth).join("") + tail,
  };
}

export function inChunks(bytes, pick) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length)
    chunks.push(bytes.subarray(at, at + pick(97, 1, 2, 3, 1 + pick.below(300))));
  return chunks;
}
