import { LoadoutError } from "../../system/errors.ts";
import { inParallel } from "../../system/parallel.ts";
import type { Run } from "../../system/run.ts";
import { sumBy } from "../../system/values.ts";
import type { Summarizer } from "../types.ts";
import { characterStart, endOfPiece } from "./characters.ts";
import { longestCut } from "./truncate.ts";

/** These bound what one prompt can cost. */
const MOST_CALLS = 64;
const MOST_CHUNKS = 32;
const AT_ONCE = 4;
const LEAST_TOKENS = 16;
/** What a chunk's summary may have, where the summaries have to be summarized anyway. */
const USEFUL_TOKENS = 96;

export interface Summary {
  text: string;
  /** Says so if only a part was read. */
  note?: string;
}

type Measure = (text: string, most: number) => Promise<number>;

const failure = (why: string) => new LoadoutError("unavailable", why);

/** The summaries for one prompt or request. */
export class Summaries {
  readonly #summarizer: Summarizer | undefined;
  readonly #measure: Measure;
  readonly #run: Run;
  #callsLeft = MOST_CALLS;

  constructor(summarizer: Summarizer | undefined, measure: Measure, run: Run) {
    this.#summarizer = summarizer;
    this.#measure = measure;
    this.#run = run;
  }

  /** Within `budget` tokens, or it throws. */
  async of(whole: string, budget: number, subject: string): Promise<Summary> {
    if (this.#run.injection.strikes("summarize", subject)) throw failure("the failure was injected");
    const summarizer = this.#summarizer;
    if (!summarizer) throw failure("there is no summarizer: name a model, or set runtime.summarizer");
    const { room } = summarizer;
    if (Math.min(budget, room / 3) < LEAST_TOKENS) throw failure("there is too little room for a summary");
    let [text, note] = [whole, undefined as string | undefined];
    for (;;) {
      const chunks = await this.#chunks(text, room);
      const read = sumBy(chunks, ({ length }) => length) / text.length;
      if (read < 1) note ??= `the summary is of ${chunks.length} even samples, ${Math.ceil(read * 100)}% of the text`;
      if (chunks.length > this.#callsLeft) throw failure(`it would take more than ${MOST_CALLS} calls`);
      this.#callsLeft -= chunks.length;
      const share = Math.max((budget * 0.9) / chunks.length, Math.min(USEFUL_TOKENS, budget * 0.9));
      const each = Math.floor(Math.min(share, room / 3));
      const parts = await inParallel(chunks, (chunk) => summarizer.summarize(chunk, each, this.#run), AT_ONCE);
      if (parts.some((part) => part.trim() === "")) throw failure("the summary was empty");
      const summary = parts.map((part) => part.trim()).join("\n\n");
      if ((await this.#measure(summary, budget)) <= budget) return { text: summary, note };
      if (chunks.length === 1 || summary.length > text.length * read * 0.8) throw failure("the summary was too long");
      text = summary;
    }
  }

  async #chunks(text: string, room: number): Promise<string[]> {
    const chunkAt = (start: number) =>
      longestCut(
        (length) => text.slice(start, endOfPiece(text, start, length)),
        text.length - start,
        room,
        (chunk) => this.#measure(chunk, room),
      );
    const chunks: string[] = [];
    for (let at = 0; at < text.length && chunks.length < MOST_CHUNKS;) {
      const chunk = await chunkAt(at);
      if (chunk === "") throw failure("it has a character that is longer than the summarizer's window");
      chunks.push(chunk);
      // What the chunks that are left could not cover is passed over in even steps.
      const [rest, left] = [text.length - at - chunk.length, MOST_CHUNKS - chunks.length];
      const skipped = left && Math.max(0, Math.floor((rest - left * chunk.length) / left));
      at = characterStart(text, at + chunk.length + skipped);
    }
    return chunks;
  }
}
