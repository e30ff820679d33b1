import { plural } from "../../system/text.ts";
import { endOfPiece, startOfTail } from "./characters.ts";

/** A text cut down to about `length` code units. */
export type Cutter = (length: number) => string;

export const ELLIPSIS = "…";
/** With less than this there is no room for a tail and a marker. */
const SHORTEST_MARKED = 48;

export const leftOut = (count: number, noun: string) => `[... ${plural(count, noun)} left out ...]`;

/** The head and the tail. */
export function truncate(text: string, length: number): string {
  if (length >= text.length) return text;
  if (length < SHORTEST_MARKED) return text.slice(0, endOfPiece(text, 0, length)) + ELLIPSIS;
  const end = endOfPiece(text, 0, Math.floor(length / 2));
  const start = Math.max(end, startOfTail(text, length - end));
  const head = text.slice(0, end);
  return `${head}${head.endsWith("\n") ? "" : "\n"}${leftOut(start - end, "character")}\n${text.slice(start)}`;
}

const MOST_TRIES = 16;
const CLOSE_ENOUGH = 0.97;
const USUAL_PER_TOKEN = 3;

/** Nearly the longest cut, up to `most` code units, that is within `budget` tokens. Failing that, the shortest. */
export async function longestCut(
  cut: Cutter,
  most: number,
  budget: number,
  tokensOf: (text: string) => Promise<number>,
): Promise<string> {
  let [fits, fails, best] = [0, most + 1, cut(0)];
  let length = Math.min(most, Math.floor(budget * USUAL_PER_TOKEN));
  for (let tries = 0; tries < MOST_TRIES && length > fits; tries++) {
    const text = cut(length);
    const tokens = await tokensOf(text);
    if (tokens > budget) fails = length;
    else [fits, best] = [length, text];
    if ((tokens <= budget && tokens >= budget * CLOSE_ENOUGH) || fits >= fails * CLOSE_ENOUGH) break;
    const guess = Math.min(most, Math.floor((length * budget * 0.99) / Math.max(1, tokens)));
    const isUseful = guess > fits && guess < fails && (tries < 3 || fails > most);
    length = isUseful ? guess : Math.floor((fits + fails) / 2);
  }
  return best;
}
