import { breathe } from "../../system/breathe.ts";
import { sumBy } from "../../system/values.ts";
import type { Vocabulary } from "./vocabularies.ts";

export interface Tally {
  tokens: number;
  isExact: boolean;
}

/** A tokenizer's time grows faster than a word's length, so it gets a slice at a time. */
const SLICE = 1024;
const LONGEST_WORD = 4096;
/** Two characters between which every vocabulary here ends a token. The last four signs stand in their added tokens. */
const SEAM = /\P{White_Space}(?= )|\n(?=[\p{L}\p{N}])|[\p{L}\p{N}](?=[^\p{L}\p{N}\p{M}'_|>｜▁])/u;
const SAMPLES = 64;
const SAMPLE = 512;

/** A copy, since the tokenizer keeps words, and V8 keeps the whole of a text for as long as any part of it. */
const sliceOf = (text: string, start: number, end: number) => Buffer.from(text.slice(start, end)).toString();

const pastPair = (text: string, at: number) => (text.codePointAt(at - 1)! > 0xffff ? at + 1 : at);

function sliceEnd(text: string, start: number): { end: number; isSeam: boolean } {
  if (text.length - start <= SLICE + LONGEST_WORD) return { end: text.length, isSeam: true };
  const from = pastPair(text, start + SLICE);
  const end = pastPair(text, from + LONGEST_WORD);
  const seam = SEAM.exec(text.slice(from, end));
  return seam ? { end: from + seam.index + seam[0].length, isSeam: true } : { end, isSeam: false };
}

async function sampled(count: Vocabulary, texts: string[]): Promise<number> {
  const length = sumBy(texts, (text) => text.length);
  const stride = Math.max(SAMPLE, Math.floor(length / SAMPLES));
  let [tokens, counted, at] = [0, 0, 0];
  for (const text of texts) {
    for (; at < text.length; at += stride) {
      const sample = sliceOf(text, at, at + SAMPLE);
      tokens += count(sample);
      counted += sample.length;
      await breathe();
    }
    at -= text.length;
  }
  return counted && Math.round((tokens * length) / counted);
}

/** Once the tokens have passed `most`, the rest is judged by even samples, which bounds the time. */
export async function tally(count: Vocabulary, texts: string[], most = Infinity): Promise<Tally> {
  let [tokens, isExact] = [0, true];
  for (const [index, text] of texts.entries()) {
    for (let at = 0; at < text.length;) {
      if (tokens > most)
        return { tokens: tokens + (await sampled(count, [text.slice(at), ...texts.slice(index + 1)])), isExact: false };
      const { end, isSeam } = sliceEnd(text, at);
      tokens += count(sliceOf(text, at, end));
      isExact &&= isSeam;
      at = end;
      await breathe();
    }
  }
  return { tokens, isExact };
}
