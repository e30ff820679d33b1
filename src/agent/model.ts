import { Counter } from "../models/counting/counter.ts";
import type { Failure } from "../models/failure.ts";
import type { ModelRequest, Reply, Usage } from "../models/message.ts";
import { modelsOf, type Target, targetOf } from "../models/roster.ts";
import { type Answer, apiError, replyLimit, type Watcher } from "../runtime/models/asking.ts";
import type { Metered, Run } from "../system/run.ts";
import type { Session } from "./session.ts";

export interface Request extends Pick<ModelRequest, "messages" | "tools" | "maxTokens"> {
  /** Of the input, by our count. */
  tokens: number;
  /** What the window leaves for the reply. */
  left: number;
}

/** With any watcher, the provider layer starts a broken reply again. */
const UNWATCHED: Watcher = { hear() {}, discard() {} };

/** A model and its fallbacks, behind the run's budget. */
export class Model {
  /** `provider/model`, or an alias. */
  readonly name: string;
  readonly models: string[];
  readonly targets: Target[];
  readonly counter: Counter;
  readonly #session: Session;

  /** Without a name it can count, and not ask. */
  constructor(session: Session, name: string | undefined) {
    const roster = session.runtime.apis.roster();
    this.#session = session;
    this.name = name ?? "";
    this.models = name === undefined ? [] : modelsOf(roster, name);
    this.targets = this.models.map((model) => targetOf(roster, model));
    this.counter = new Counter(this.models[0]);
    session.budget.requirePrices(this.targets);
  }

  /** The first that is asked. */
  get provider(): string {
    return this.targets[0]!.provider.name;
  }

  errorOf(failure: Failure) {
    return apiError(this.provider, failure);
  }

  async ask({ tokens, left, ...given }: Request, purpose: string, outer: Run, watcher = UNWATCHED): Promise<Answer> {
    const { runtime, budget, folder } = this.#session;
    budget.admit(tokens);
    const maxTokens = replyLimit(this.targets, given.maxTokens, left);
    const request = { ...given, model: this.name, stream: true, maxTokens, conversation: folder.id };
    const span = outer.span.child(`api/${this.provider}`, purpose);
    span.fields.tokens = tokens;
    let metered: Metered | undefined;
    let broken = 0;
    let answer: Answer | undefined;
    try {
      const run = { ...outer, span, meter: (call: Metered) => (metered = call) };
      const discard = () => ((broken += 1), watcher.discard());
      return (answer = await runtime.models.asking.ask(request, this.targets, run, { ...watcher, discard }));
    } finally {
      if (metered) {
        budget.add(metered);
        // A reply that broke off, or whose provider reports nothing, is not free.
        const unreported = answer && !answer.failure && !metered.usage ? answer.reply : undefined;
        const fresh = tokens * (broken + (unreported ? 1 : 0));
        if (fresh > 0) budget.addEstimate({ ...metered, usage: await this.#usageOf(fresh, unreported) }, outer);
      }
      span.end(answer?.failure && this.errorOf(answer.failure));
    }
  }

  async #usageOf(fresh: number, reply: Reply | undefined): Promise<Usage> {
    const output = reply
      ? (await this.counter.conversation({ messages: [{ role: "assistant", parts: reply.parts }] })).tokens
      : 0;
    return { fresh, cacheRead: 0, cacheWrite: 0, output };
  }
}
