const GRAPHEMES = new Intl.Segmenter("en", { granularity: "grapheme" });

/** Printable ASCII, most Latin letters and Han: no rule for joining characters looks back past one of these. */
const isPlain = (code: number) => (code >= 0x20 && code < 0x300) || (code >= 0x4e00 && code <= 0x9fff);

/** The start of the character, as a reader sees it, that `at` lies in. */
export function characterStart(text: string, at: number): number {
  if (at <= 0 || at >= text.length) return at <= 0 ? 0 : text.length;
  // The segmenter copies all that it is given.
  let from = at - 1;
  while (from > 0 && !(isPlain(text.charCodeAt(from)) && isPlain(text.charCodeAt(from - 1)))) from--;
  return from + GRAPHEMES.segment(text.slice(from, at + 2)).containing(at - from)!.index;
}

const BREAKS = [/\n/g, /[.!?] |[。！？]/g, / /g];
/** The part of a piece that may be given up so that it ends with a line, a sentence or a word. */
const SLACK = 0.15;

/** Where to end a piece that starts at `start` and has at most `length` code units. */
export function endOfPiece(text: string, start: number, length: number): number {
  const end = start + length;
  if (end >= text.length) return text.length;
  const from = end - Math.floor(length * SLACK);
  const found = BREAKS.map((mark) => [...text.slice(from, end).matchAll(mark)].at(-1)).find(Boolean);
  return Math.max(start, characterStart(text, found ? from + found.index + found[0].length : end));
}

/** Where to start the last piece, of about `length` code units. */
export function startOfTail(text: string, length: number): number {
  const start = Math.max(0, text.length - length);
  const near = text.slice(start, start + Math.floor(length * SLACK));
  const found = BREAKS.map((mark) => near.matchAll(mark).next().value).find(Boolean);
  const at = characterStart(text, found ? start + found.index + found[0].length : start);
  // One character can be of any length.
  return at < start - length ? text.length : at;
}
