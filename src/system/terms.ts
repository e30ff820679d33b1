/** These scripts put no spaces between words, so their characters and pairs of characters stand in for words. */
const RUNS = /([\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\u{20000}-\u{323af}]+)/u;
let anyWords: RegExp | undefined;
const words = () => (anyWords ??= new RegExp(String.raw`[\p{L}\p{N}\p{M}]+`, "gu"));
const ASCII_WORDS = /[a-z0-9]+/g;
const LONGEST_WORD = 40;

const FILLERS = new Set(
  "a an and are as at be by do for from how i in is it me my of on or that the this to with".split(" "),
);

/** Makes "tests", "testing" and "tested" one word. It only has to be the same for text and query. */
export function stem(word: string): string {
  if (word.length <= 3) return word;
  const singular = word.replace(/ies$/, "y").replace(/(?<![su])s$/, "");
  const bare = singular.replace(/(?<=\w{3})(?:ing|ed|e)$/, "");
  return (bare === singular ? bare : bare.replace(/([bgmnpt])\1$/, "$1")).slice(0, LONGEST_WORD);
}

function cut(typed: string, ofRun: (characters: string[]) => string[]): string[] {
  const text = typed.replace(/\b[cf](?:#|\+\+)/gi, (name) => name[0] + (name[1] === "#" ? "sharp" : "pp"));
  // Compiling the pattern for every script takes a few milliseconds, which a query in English need not pay.
  if (/^[ -~\s]*$/.test(text)) return text.toLowerCase().match(ASCII_WORDS) ?? [];
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase();
  return plain
    .split(RUNS)
    .flatMap((piece, at) => (at % 2 === 1 ? ofRun(Array.from(piece)) : (piece && piece.match(words())) || []));
}

const pairsIn = (characters: string[]) => characters.slice(1).map((second, at) => characters[at]! + second);

export const wordsOf = (text: string) => cut(text, (run) => [...run, ...pairsIn(run)]);

/** As `wordsOf`, but a character counts only where it stands alone. */
export const pairedWordsOf = (text: string) => cut(text, (run) => (run.length > 1 ? pairsIn(run) : run));

export function termsOfQuery(text: string): string[] {
  const all = pairedWordsOf(text);
  const telling = all.filter((word) => !FILLERS.has(word));
  return [...new Set((telling.length > 0 ? telling : all).map(stem))];
}
