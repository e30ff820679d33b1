export interface ShellLine {
  words: string[];
  /** The last word is not ended: no space follows it, or a quote is still open. */
  isInWord: boolean;
  openQuote?: string;
}

const PIECE = /(\s+)|'([^']*)('?)|"((?:[^"\\]|\\[^]?)*)("?)|\\([^]?)|[^\s'"\\]+/g;

/** Splits a line as a POSIX shell does at spaces and quotes, and expands nothing. The line may be half typed. */
export function shellWords(line: string): ShellLine {
  const result: ShellLine = { words: [], isInWord: false };
  for (const [whole, space, single, singleEnd, double, doubleEnd, escaped] of line.matchAll(PIECE)) {
    const text = single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? whole;
    if (space === undefined) result.words.push((result.isInWord ? result.words.pop() : "") + text);
    if (singleEnd === "" || doubleEnd === "") result.openQuote = whole[0];
    result.isInWord = space === undefined;
  }
  return result;
}

/** One word as it has to be typed in a POSIX shell. */
export const shellWord = (word: string) => (/^[\w./:@=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
