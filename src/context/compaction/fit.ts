import { type Count, Counter } from "../../models/counting/counter.ts";
import type { Message } from "../../models/message.ts";
import { isRunError, RunError } from "../../system/run-errors.ts";
import { type Run, step, warn } from "../../system/run.ts";
import { defined, type Fields, mapValues, sameValue } from "../../system/values.ts";
import type { Compaction, Fitted, Fitting, Template } from "../types.ts";
import { emptied, leastOf } from "./least.ts";
import { sharesOf } from "./shares.ts";
import { MOST_MEASURED, Shrinker, type Shrunk } from "./shrinker.ts";

const LARGER = "Shorten it, or use a larger window.";
const ROUNDS = 8;
/** From this round on, a value that seemed to be shown only in part is cut as if all of it were. */
const TRUSTING_ROUNDS = 3;

interface Draft extends Count {
  messages: Message[];
}

/** A value that can be cut. */
interface Load {
  name: string;
  size: number;
  leastSize: number;
  /** What it adds to the messages, above its least: more than its size if it is used twice, and nothing if never. */
  adds: number;
}

/** A reply is given at most half of the window. */
const ceilingOf = ({ window, reserve = 0 }: Fitting) => (reserve ? window - Math.min(reserve, window / 2) : window);

/** The most tokens that go uncompacted. */
export const targetOf = (fitting: Fitting) =>
  Math.floor(Math.min(fitting.window * fitting.threshold, ceilingOf(fitting)));

function tooMuch(what: string, tokens: number, { window }: Fitting, hint: string): RunError {
  const message = `${what} ${tokens} tokens, and the window has ${window}`;
  return new RunError("TokenLimitExceededError", message, { hint, data: { tokens, window } });
}

/** Throws `TokenLimitExceededError` where the template's own text is too much, or compaction is off. */
export async function fit(template: Template, fitting: Fitting, run: Run): Promise<Fitted> {
  const fitter = new Fitter(template, fitting);
  const whole = await fitter.draft({}, fitting.isOn ? targetOf(fitting) : fitting.window);
  const { messages, tokens, estimated } = whole;
  if (tokens <= (fitting.isOn ? targetOf(fitting) : fitting.window))
    return { messages, tokens, estimated, compactions: [] };
  if (!fitting.isOn)
    throw tooMuch("the messages have", tokens, fitting, "Send less, or turn on runtime.auto_compaction.");
  return step(run, "context", "compact", async (inner) => {
    const fitted = await fitter.compact(whole, inner);
    Object.assign(inner.span.fields, { before: tokens, tokens: fitted.tokens, compactions: fitted.compactions });
    for (const { parameter, failed, reason } of fitted.compactions) {
      if (failed) warn(inner, `${parameter} was truncated, since ${failed} failed: ${reason}`);
      else if (reason) warn(inner, `${parameter}: ${reason}`);
    }
    return fitted;
  });
}

class Fitter {
  readonly #template: Template;
  readonly #fitting: Fitting;
  readonly #counter: Counter;

  constructor(template: Template, fitting: Fitting) {
    this.#template = template;
    this.#fitting = fitting;
    this.#counter = new Counter(fitting.model);
  }

  /** With these values in place of the template's. Its tokens are exact at least up to `most`. */
  async draft(changed: Fields, most = this.#fitting.window): Promise<Draft> {
    const { values, tools } = this.#template;
    const messages = await this.#template.render({ ...values, ...changed });
    return { messages, ...(await this.#counter.conversation({ messages, tools }, Math.max(most, MOST_MEASURED))) };
  }

  /** None where the template needs something that was cut away, such as the 500th row. */
  #tried(changed: Fields): Promise<Draft | undefined> {
    return this.draft(changed).catch((error: unknown) => {
      if (isRunError(error, "TemplateError") || isRunError(error, "MissingParameterError")) return undefined;
      throw error;
    });
  }

  async compact(whole: Draft, run: Run): Promise<Fitted> {
    const { values } = this.#template;
    const { window, summarizer } = this.#fitting;
    const shrinker = new Shrinker(this.#counter, summarizer, run);
    const least = mapValues(values, (value) => leastOf(value));
    const floor = await this.#tried(least);
    const own = floor?.tokens ?? 0;
    const target = targetOf(this.#fitting);
    // Where the template's own text is past the target, the values and the reply share what is left.
    const top = own <= ceilingOf(this.#fitting) ? ceilingOf(this.#fitting) : window;
    const goal = own <= target ? target : Math.min(window, Math.floor((own + top) / 2));
    const done = async ({ messages, tokens, estimated }: Draft, cuts: Map<string, Shrunk>): Promise<Fitted> => {
      const compactions: Compaction[] = [];
      for (const [parameter, { value, strategy, failed, reason }] of cuts) {
        const [before, after] = [await sizeOf(parameter), await shrinker.sizeOf(value, window)];
        if (before !== after || !sameValue(value, values[parameter]))
          compactions.push(defined({ parameter, strategy, before, after, failed, reason }));
      }
      return { messages, tokens, estimated, compactions };
    };
    const sizes = new Map<string, number>();
    const sizeOf = async (name: string) =>
      sizes.get(name) ?? sizes.set(name, await shrinker.sizeOf(values[name])).get(name)!;
    if (whole.tokens <= goal) return done(whole, new Map());

    const loads: Load[] = [];
    for (const name of Object.keys(values)) {
      if (least[name] === values[name]) continue;
      const [size, leastSize] = [await sizeOf(name), await shrinker.sizeOf(least[name])];
      const isPlain = !floor || this.#template.verbatim?.has(name);
      const alone = isPlain ? undefined : await this.#tried({ ...least, [name]: values[name] });
      const adds = alone ? alone.tokens - own : size - leastSize;
      if (adds > 0 && size > leastSize) loads.push({ name, size, leastSize, adds });
    }
    loads.sort((a, b) => b.adds - a.adds);

    for (let [round, room] = [0, (goal - own) * 0.99]; room >= 0 && round < ROUNDS; round++) {
      const cuts = await this.#cuts(loads, room, shrinker, round < TRUSTING_ROUNDS);
      const draft = await this.#tried(Object.fromEntries([...cuts].map(([name, { value }]) => [name, value])));
      if (!draft) break;
      if (draft.tokens <= goal) return done(draft, cuts);
      room *= ((goal - own) / (draft.tokens - own)) * (0.98 - round / 10);
    }

    const truncated = (changed: Fields) =>
      new Map(
        Object.entries(changed).map(([name, value]): [string, Shrunk] => [name, { value, strategy: "truncate" }]),
      );
    if (floor && own <= window) return done(floor, truncated(least));
    const empty = mapValues(values, emptied);
    const bare = await this.#tried(empty);
    if (bare && bare.tokens <= window) return done(bare, truncated(empty));
    if (whole.tokens <= window) return done(whole, new Map());
    const fixed = bare ?? floor;
    if (!fixed)
      throw tooMuch("the template needs its values whole, which come to", whole.tokens, this.#fitting, LARGER);
    throw tooMuch("the template's own text and the tools have", fixed.tokens, this.#fitting, LARGER);
  }

  async #cuts(loads: Load[], room: number, shrinker: Shrinker, isTrusting: boolean): Promise<Map<string, Shrunk>> {
    const { values, strategies } = this.#template;
    const cuts = new Map<string, Shrunk>();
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
      const weight = Math.max(adds / (size - leastSize), isTrusting ? 0 : 1);
      const budget = leastSize + Math.floor(shareAt(at) / weight);
      const named = Object.hasOwn(strategies, name) ? strategies[name] : undefined;
      const cut = await shrinker.shrink(values[name], { budget, path: name, named });
      cuts.set(name, cut);
      // A summary is often far shorter than it may be, and the next value then needs less cutting, or none.
      const isSummary = cut.strategy === "summarize";
      room -= isSummary ? ((await shrinker.sizeOf(cut.value, budget)) - leastSize) * weight : shareAt(at);
      if (isSummary) shareAt = plan(at + 1);
    }
    return cuts;
  }
}
