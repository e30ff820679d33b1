import { groupBy } from "../../system/values.ts";
import type { Call } from "./call.ts";

// A legacy server's request for sampling or elicitation does not say which call caused it. So calls of different
// clients take turns, if either client could be asked. A request that still has two possible owners is refused.

/**
 * A tool that asks does so early. After this long it is taken for one that does not, and the next client goes ahead.
 * So does the next client when a question has gone unanswered for this long.
 */
const GRACE_MS = 1500;

const canBeAsked = ({ capabilities }: Call) => Boolean(capabilities.sampling ?? capabilities.elicitation);
const ofOneClient = (calls: Call[]) =>
  calls.every(({ client }) => client === calls[0]!.client) ? calls.at(-1) : undefined;

/** The calls that are running on one server. */
export class Turns {
  /** With the tool or prompt that each one is for. */
  readonly #running = new Map<Call, string>();
  readonly #askers = new Set<string>();
  readonly #waiting = new Set<() => void>();
  /** The questions that have been open for long. */
  readonly #unanswered = new Set<{ client: unknown }>();

  get calls(): Call[] {
    return [...this.#running.keys()];
  }

  /** Leaves out a client whose every call is waiting for that client's answer. */
  get #active(): Call[] {
    if (this.#unanswered.size === 0) return this.calls;
    const open = groupBy(this.#unanswered, ({ client }) => client);
    const byClient = [...groupBy(this.calls, ({ client }) => client)];
    return byClient.flatMap(([client, calls]) => (calls.length > (open.get(client)?.length ?? 0) ? calls : []));
  }

  /** The latest call, if only one client can be meant. */
  get owner(): Call | undefined {
    const active = this.#active;
    return ofOneClient(active.length > 0 ? active : this.calls);
  }

  #mustWait(call: Call, name: string, isPatient: boolean): boolean {
    return this.#active.some(
      (other) =>
        other.client !== call.client &&
        (canBeAsked(call) || canBeAsked(other)) &&
        (isPatient || this.#askers.has(name) || this.#askers.has(this.#running.get(other)!)),
    );
  }

  /** Calls `take` in the very moment that it is the call's turn. */
  #awaitTurn(call: Call, name: string, signal: AbortSignal, take: () => void): Promise<void> {
    return new Promise((go, fail) => {
      let isPatient = true;
      const look = () => {
        if (!signal.aborted && this.#mustWait(call, name, isPatient)) return;
        clearTimeout(timer);
        this.#waiting.delete(look);
        signal.removeEventListener("abort", look);
        if (signal.aborted) return fail(signal.reason);
        take();
        go();
      };
      const timer = setTimeout(() => {
        isPatient = false;
        look();
      }, GRACE_MS);
      this.#waiting.add(look);
      signal.addEventListener("abort", look);
      look();
    });
  }

  #wake(): void {
    for (const look of this.#waiting) look();
  }

  /** `mayAsk` is false for a server whose questions come back as results, which needs no turns. */
  async run<T>(call: Call, name: string, mayAsk: boolean, work: () => Promise<T>): Promise<T> {
    const take = () => void this.#running.set(call, name);
    if (mayAsk && this.#mustWait(call, name, true)) await this.#awaitTurn(call, name, call.signal, take);
    else take();
    try {
      return await work();
    } finally {
      this.#running.delete(call);
      this.#wake();
    }
  }

  /** From now on, the tools that may have asked wait for their turn however long that takes. */
  noteQuestion(): void {
    for (const call of this.#active) this.#askers.add(this.#running.get(call)!);
  }

  /** Others may go ahead of a client that is slow to answer. Its answer then waits for its turn. */
  async whileAsking<T>(call: Call, cancelled: AbortSignal, ask: () => Promise<T>): Promise<T> {
    const question = { client: call.client };
    const name = this.#running.get(call)!;
    const resume = () => void this.#unanswered.delete(question);
    const timer = setTimeout(() => {
      this.#unanswered.add(question);
      this.#wake();
    }, GRACE_MS);
    try {
      const answer = await ask().finally(() => clearTimeout(timer));
      if (this.#unanswered.has(question)) await this.#awaitTurn(call, name, cancelled, resume);
      return answer;
    } finally {
      resume();
    }
  }
}
