// Looks at JSON without parsing it.

export const [QUOTE, OPEN_MAP, CLOSE_MAP, OPEN_LIST, CLOSE_LIST] = [34, 123, 125, 91, 93];
const BACKSLASH = 92;

/** -1 if the string is never closed. */
export function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before -= 1;
    if ((at - before) % 2 === 1) return at;
  }
  return -1;
}

const DEEPEST = 500_000;

/** `JSON.parse` has no limit of depth, and takes some 60 bytes for each bracket: 64 MB of them would end the process. */
export function isBottomless(text: string): boolean {
  if (text.length <= DEEPEST) return false;
  for (let at = 0, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE && (at = closingQuote(text, at)) < 0) return false;
    if (code === CLOSE_MAP || code === CLOSE_LIST) depth -= 1;
    else if ((code === OPEN_MAP || code === OPEN_LIST) && ++depth > DEEPEST) return true;
  }
  return false;
}
