import type { Counter } from "../../models/counting/counter.ts";
import { messageOf } from "../../system/errors.ts";
import { quoteLongIntegers } from "../../system/long-integers.ts";
import type { Run } from "../../system/run.ts";
import { cached, type Fields, isFields, jsonIn, sum, valueAt } from "../../system/values.ts";
import type { Compaction, Strategy, Summarizer } from "../types.ts";
import { classifyList, classifyText, looksLikeJson } from "./classify.ts";
import { extractLines, sampleTurns } from "./excerpts.ts";
import { DEEPEST, emptied, possibleKeys, RECORD_KEYS, SHORT_TEXT } from "./least.ts";
import { distinct, extractOrder, fromBothEnds, sampleOrder, withGaps } from "./orders.ts";
import { sharesOf } from "./shares.ts";
import { Summaries, type Summary } from "./summaries.ts";
import { type Cutter, leftOut, longestCut, truncate } from "./truncate.ts";

export interface Shrunk extends Pick<Compaction, "strategy" | "failed" | "reason"> {
  value: unknown;
}

interface Job {
  /** Tokens. */
  budget: number;
  /** Names the value, for the draws of a seed. */
  path: string;
  named?: Strategy;
  depth?: number;
}

/** Sizes above this are judged by samples. */
export const MOST_MEASURED = 20_000;
/** A list's item of up to this many tokens is kept whole or left out. A larger one can also be cut. */
const SMALL_ITEM = 128;
const JSON_TRIES = 4;
/** A call with more results than this would be too much to keep together. */
const MOST_RESULTS = 8;

/** A tool's result, which has to stay with the call before it. */
function isResult(item: unknown): boolean {
  const blocks = [valueAt(item, ["content"])].flat();
  return valueAt(item, ["role"]) === "tool" || blocks.some((block) => valueAt(block, ["type"]) === "tool_result");
}

function groupAt(items: unknown[], at: number): number[] {
  let [first, last] = [at, at];
  while (first > 0 && isResult(items[first]) && last - first <= MOST_RESULTS) first--;
  while (isResult(items[last + 1]) && last - first <= MOST_RESULTS) last++;
  return last - first > MOST_RESULTS ? [at] : Array.from({ length: last - first + 1 }, (_, step) => first + step);
}

/** What an item needs of a list's budget to be worth keeping. */
export const costOf = (size: number, budget: number) =>
  size <= SMALL_ITEM ? size : Math.min(size, Math.max(SMALL_ITEM / 2, budget / 8));

/** Brings single values down to a number of tokens. A list or a map may stay a little above it. */
export class Shrinker {
  readonly #counter: Counter;
  readonly #run: Run;
  readonly #summaries: Summaries;
  /** A value that has to be cut once more is not sent again. */
  readonly #summarized = new Map<string, Promise<Summary>>();
  readonly #lookedUp: Set<string>;

  constructor(counter: Counter, summarizer: Summarizer | undefined, run: Run, values: unknown[]) {
    this.#lookedUp = new Set(values.flatMap((value) => possibleKeys(value)));
    this.#counter = counter;
    this.#run = run;
    this.#summaries = new Summaries(summarizer, this.sizeOf, run);
  }

  readonly sizeOf = async (value: unknown, most = MOST_MEASURED): Promise<number> =>
    (await this.#counter.text(typeof value === "string" ? value : (JSON.stringify(value) ?? ""), most)).tokens;

  async shrink(value: unknown, job: Job): Promise<Shrunk> {
    this.#run.signal.throwIfAborted();
    if (typeof value === "string" && value.length > SHORT_TEXT) return this.#text(value, job);
    if (!Array.isArray(value) && !isFields(value)) return { value, strategy: "truncate" };
    return (job.depth ?? 0) > DEEPEST ? { value: emptied(value), strategy: "truncate" } : this.#items(value, job);
  }

  #cut = (text: string, budget: number, cutter: Cutter = (length) => truncate(text, length)) =>
    longestCut(cutter, text.length, budget, (cut) => this.sizeOf(cut, budget));

  async #text(text: string, job: Job): Promise<Shrunk> {
    const { budget, path, named: strategy = classifyText(text) } = job;
    try {
      if (strategy === "truncate") return { value: await this.#cut(text, budget), strategy };
      if (strategy === "summarize") {
        const summary = await cached(this.#summarized, path, () => this.#summaries.of(text, budget, path));
        return { value: await this.#cut(summary.text, budget), strategy, reason: summary.note };
      }
      // A longer number would not come through parsing unchanged.
      const data = looksLikeJson(text) && quoteLongIntegers(text) === text && jsonIn(text);
      if (data) return await this.#json(data, job);
      const cutter = strategy === "extract" ? extractLines(text) : sampleTurns(text, this.#seedOf(path));
      return { value: await this.#cut(text, budget, await cutter), strategy };
    } catch (error) {
      this.#run.signal.throwIfAborted();
      const reason = messageOf(error);
      return { value: await this.#cut(text, budget), strategy: "truncate", failed: strategy, reason };
    }
  }

  /** JSON text stays JSON. */
  async #json(data: unknown, job: Job): Promise<Shrunk> {
    for (let [tries, budget] = [0, job.budget]; tries < JSON_TRIES; tries++) {
      const shrunk = await this.shrink(data, { ...job, budget });
      const value = JSON.stringify(shrunk.value);
      const size = await this.sizeOf(value, job.budget);
      if (size <= job.budget) return { ...shrunk, value };
      budget = Math.floor((budget * job.budget * 0.95) / size);
    }
    throw new Error("there is too little room for its structure");
  }

  #seedOf = (path: string) => `${this.#run.injection.seed} ${path}`;

  /** The positions of a list, in groups that stay together. */
  *#groups(items: unknown[], strategy: Strategy, path: string, first: number[]): Generator<number[]> {
    const { length } = items;
    const seen = new Set<number>();
    const inOrder = strategy === "truncate" ? fromBothEnds : extractOrder;
    const order = strategy === "sample" ? sampleOrder(length, this.#seedOf(path)) : inOrder(length);
    for (const at of distinct(length, first, order)) {
      if (seen.has(at)) continue;
      const group = groupAt(items, at);
      for (const member of group) seen.add(member);
      yield group;
    }
  }

  async #items(value: unknown[] | Fields, { budget, path, named, depth = 0 }: Job): Promise<Shrunk> {
    const keys = Array.isArray(value) ? undefined : Object.keys(value);
    const items = Array.isArray(value) ? value : Object.values(value);
    const strategy = named && named !== "summarize" ? named : keys ? "extract" : classifyList(items);
    const certain = keys && keys.length <= RECORD_KEYS ? Infinity : strategy === "sample" ? 2 : 1;
    const sizes = new Map<number, number>();
    let [room, spent, groups] = [budget, 0, 0];
    const wanted = keys?.flatMap((key, at) => (this.#lookedUp.has(key) ? at : [])) ?? [];
    for (const group of this.#groups(items, strategy, path, wanted)) {
      const own: number[] = [];
      for (const at of group) own.push(await this.sizeOf(items[at], budget));
      const frame = keys ? await this.sizeOf(group.map((at) => keys[at])) : isFields(items[0]) ? 0 : group.length;
      spent += frame + sum(own.map((size) => costOf(size, budget)));
      if (++groups > certain && spent > budget) break;
      room -= frame;
      group.forEach((at, index) => sizes.set(at, own[index]!));
    }

    const shares = sharesOf([...sizes.values()], room);
    const kept = new Map<number, unknown>();
    const cuts: Shrunk[] = [];
    const inner = {
      named: keys || named === "summarize" || named === "truncate" ? named : undefined,
      depth: depth + 1,
    };
    for (const [index, [at, size]] of [...sizes].entries()) {
      const job = { ...inner, budget: shares[index]!, path: keys ? `${path}.${keys[at]}` : `${path}[${at}]` };
      const cut = job.budget < size ? await this.shrink(items[at], job) : undefined;
      if (cut && cut.value !== items[at]) cuts.push(cut);
      kept.set(at, cut ? cut.value : items[at]);
    }
    const told = cuts.find(({ reason }) => reason) ?? cuts[0];
    const outcome = { ...told, strategy: (kept.size === items.length && told?.strategy) || strategy };
    if (keys) {
      const entries = [...kept].sort(([a], [b]) => a - b).map(([at, item]) => [keys[at], item]);
      // A map has no place for a mark, and a lookup of what is gone prints nothing.
      const loss =
        kept.size < keys.length ? `only ${kept.size} of the ${keys.length} entries of ${path} are kept` : undefined;
      const reason = [outcome.reason, loss].filter(Boolean).join("; ") || undefined;
      return { ...outcome, reason, value: Object.fromEntries(entries) };
    }
    // A marker among maps or numbers would break the loop that reads them.
    const isOfTexts = [...kept.values()].every((item) => typeof item === "string");
    const gap = (missing: number) => (isOfTexts ? [leftOut(missing, "item")] : []);
    return { ...outcome, value: withGaps(items.length, kept, gap) };
  }
}
