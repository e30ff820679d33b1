import type { Run } from "../../system/run.ts";
import { cached, defined, type Fields, mapValues, sameValue, sumBy } from "../../system/values.ts";
import type { Compaction, Fitted, Fitting, Template } from "../types.ts";
import type { Draft, Drafts } from "./drafts.ts";
import { emptied, leastOf } from "./least.ts";
import { goalOf, targetOf, tooMuch } from "./room.ts";
import { sharesOf } from "./shares.ts";
import { Shrinker, type Shrunk } from "./shrinker.ts";

const LARGER = "Shorten it, or use a larger window.";
/** A template may compare a value of up to this many tokens, or look something up by it. */
const SMALL_VALUE = 128;
/** Small values stay whole while they take no more of the target than this. */
const MOST_HELD = 0.25;
const MOST_ROUNDS = 14;
/** Until this round the tokens are taken to follow the room. From then on the range is halved. */
const GUESSING_ROUNDS = 3;
/** A draft that fills this share of the room is not improved on. */
const WELL_FILLED = 0.7;

type Cuts = Map<string, Shrunk>;

/** A value that can be cut. */
interface Load {
  name: string;
  size: number;
  leastSize: number;
  /** What it adds to the messages, above its least: more than its size if it is used twice, and nothing if never. */
  adds: number;
}

const truncated = (changed: Fields): Cuts =>
  new Map(Object.entries(changed).map(([name, value]): [string, Shrunk] => [name, { value, strategy: "truncate" }]));

/** Decides which of a template's values are cut, and to what size. */
export class Fitter {
  readonly #template: Template;
  readonly #fitting: Fitting;
  readonly #drafts: Drafts;
  readonly #shrinker: Shrinker;
  readonly #sizes = new Map<string, Promise<number>>();

  constructor(template: Template, fitting: Fitting, drafts: Drafts, run: Run) {
    this.#template = template;
    this.#fitting = fitting;
    this.#drafts = drafts;
    this.#shrinker = new Shrinker(drafts.counter, fitting.summarizer, run, Object.values(template.values));
  }

  #sizeOf = (name: string) => cached(this.#sizes, name, () => this.#shrinker.sizeOf(this.#template.values[name]));

  async compact(whole: Draft, sparesSmall = true): Promise<Fitted> {
    const { values } = this.#template;
    const { window } = this.#fitting;
    const held = sparesSmall ? await this.#smallValues() : new Set();
    const least = mapValues(values, (value, name) => (held.has(name) ? value : leastOf(value)));
    const floor = await this.#drafts.tried(least);
    const own = floor?.tokens ?? 0;
    if (own > window && held.size > 0) return this.compact(whole, false);
    const goal = goalOf(this.#fitting, own);
    if (whole.tokens <= goal) return this.#done(whole, new Map());

    const best = own <= goal && (await this.#search(await this.#loads(whole, least, floor), own, goal));
    if (best) return this.#done(best.draft, best.cuts);
    if (floor && own <= window) return this.#done(floor, truncated(least));
    const empty = mapValues(values, emptied);
    const bare = await this.#drafts.tried(empty);
    if (bare && bare.tokens <= window) return this.#done(bare, truncated(empty));
    if (whole.tokens <= window) return this.#done(whole, new Map());
    const fixed = bare ?? floor;
    if (!fixed)
      throw tooMuch("the template needs its values whole, which come to", whole.tokens, this.#fitting, LARGER);
    throw tooMuch("the template's own text and the tools have", fixed.tokens, this.#fitting, LARGER);
  }

  async #smallValues(): Promise<Set<string>> {
    const sized: { name: string; size: number }[] = [];
    for (const name of Object.keys(this.#template.values))
      if (!this.#template.verbatim?.has(name)) sized.push({ name, size: await this.#sizeOf(name) });
    let left = targetOf(this.#fitting) * MOST_HELD;
    const small = sized.filter(({ size }) => size <= SMALL_VALUE).sort((a, b) => a.size - b.size);
    return new Set(small.flatMap(({ name, size }) => ((left -= size) >= 0 ? name : [])));
  }

  /** The largest first. */
  async #loads(whole: Draft, least: Fields, floor: Draft | undefined): Promise<Load[]> {
    const { values, verbatim } = this.#template;
    const loads: Load[] = [];
    for (const [name, value] of Object.entries(values)) {
      if (least[name] === value) continue;
      const [size, leastSize] = [await this.#sizeOf(name), await this.#shrinker.sizeOf(least[name])];
      const alone = floor && !verbatim?.has(name) && (await this.#drafts.tried({ ...least, [name]: value }));
      let adds = alone ? alone.tokens - floor.tokens : size - leastSize;
      // It may be shown only for something that has been cut from another value.
      if (alone && adds <= 0) adds = whole.tokens - ((await this.#drafts.tried({ [name]: least[name] }))?.tokens ?? 0);
      if (adds > 0 && size > leastSize) loads.push({ name, size, leastSize, adds });
    }
    return loads.sort((a, b) => b.adds - a.adds);
  }

  /** A template may show any part of a value, so the room to cut to is found by trial. */
  async #search(loads: Load[], own: number, goal: number): Promise<{ draft: Draft; cuts: Cuts } | undefined> {
    let best: { draft: Draft; cuts: Cuts } | undefined;
    let [fits, fails, room] = [0, sumBy(loads, ({ adds }) => adds), (goal - own) * 0.99];
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const cuts = await this.#cuts(loads, room);
      const draft = await this.#drafts.tried(Object.fromEntries([...cuts].map(([name, { value }]) => [name, value])));
      if (!draft) break;
      const filled = (draft.tokens - own) / Math.max(1, goal - own);
      if (draft.tokens > goal) fails = room;
      else {
        if (draft.tokens >= (best?.draft.tokens ?? 0)) best = { draft, cuts };
        if (filled >= WELL_FILLED || [...cuts.values()].some(({ strategy }) => strategy === "summarize")) break;
        fits = room;
      }
      if (fails - fits < 1 || fits > fails * 0.97) break;
      const guess = room * Math.min(4, 0.97 / Math.max(filled, 0));
      const isUseful = round < GUESSING_ROUNDS && guess > fits && guess < fails;
      room = isUseful ? guess : Math.sqrt(Math.max(fits, 0.5) * fails);
    }
    return best;
  }

  async #cuts(loads: Load[], room: number): Promise<Cuts> {
    const { values, strategies } = this.#template;
    const cuts: Cuts = new Map();
    const plan = (from: number) => {
      const shares = sharesOf(
        loads.slice(from).map(({ adds }) => adds),
        room,
      );
      return (at: number) => shares[at - from]!;
    };
    let shareAt = plan(0);
    for (const [at, { name, size, leastSize, adds }] of loads.entries()) {
      if (shareAt(at) >= adds) break;
      const weight = adds / (size - leastSize);
      const budget = leastSize + Math.floor(shareAt(at) / weight);
      const named = Object.hasOwn(strategies, name) ? strategies[name] : undefined;
      const cut = await this.#shrinker.shrink(values[name], { budget, path: name, named });
      cuts.set(name, cut);
      // A summary is often far shorter than it may be, and the next value then needs less cutting, or none.
      const isSummary = cut.strategy === "summarize";
      room -= isSummary ? ((await this.#shrinker.sizeOf(cut.value, budget)) - leastSize) * weight : shareAt(at);
      if (isSummary) shareAt = plan(at + 1);
    }
    return cuts;
  }

  async #done({ messages, tokens, estimated }: Draft, cuts: Cuts): Promise<Fitted> {
    const compactions: Compaction[] = [];
    for (const [parameter, { value, strategy, failed, reason }] of cuts) {
      const [before, after] = [await this.#sizeOf(parameter), await this.#shrinker.sizeOf(value, this.#fitting.window)];
      if (before !== after || !sameValue(value, this.#template.values[parameter]))
        compactions.push(defined({ parameter, strategy, before, after, failed, reason }));
    }
    return { messages, tokens, estimated, compactions };
  }
}
