import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_RETRIES } from "../../hub/providers.ts";
import { explain, LoadoutError } from "../../system/errors.ts";
import type { Failure } from "../failure.ts";
import { LOOP_STATUS } from "../loop.ts";
import type { ModelEvent, ModelRequest } from "../message.ts";
import type { Target } from "../roster.ts";
import type { Outcome, Outgoing, Receiver } from "./attempt.ts";
import { exchange } from "./exchange.ts";
import { type Line, originOf } from "./line.ts";
import { backoff, POLICY, type Policy } from "./policy.ts";
import { localTraffic, type Traffic } from "./traffic.ts";
import { Translator } from "./translator.ts";
import { describe, type Tried, verdictOf } from "./verdict.ts";
import { windowOf } from "./windows.ts";

export interface Call extends Receiver {
  /** In the order in which they are tried. */
  targets: Target[];
  signal: AbortSignal;
  outgoing(line: Line): Outgoing;
  /** For a receiver that can take back what it has got. A reply that breaks off is then a failure like any other. */
  discard?: () => void;
}

export interface CallerOptions {
  /** Throws a `LoadoutError` for a provider that cannot be used. */
  lineTo(target: Target): Line;
  log: (line: string) => void;
  policy?: Partial<Policy>;
  traffic?: Traffic;
  /** For a caller that is made for one call, so that what a provider has refused is still known. */
  translator?: Translator;
}

const isSettled = ({ failure, isCancelled, begunAt }: Outcome, { discard }: Pick<Call, "discard">) =>
  !failure || isCancelled || (begunAt !== undefined && !discard);

function isWorthRetrying({ failure, refusal }: Outcome): boolean {
  if (failure?.kind === "out-of-money" || refusal?.status === LOOP_STATUS) return false;
  const advice = refusal?.headers["x-should-retry"];
  return advice ? advice === "true" : failure?.kind === "transient" || failure?.kind === "rate-limit";
}

/** Calls models, with retries, rate limits, circuit breakers and failover. */
export class ModelCaller {
  readonly translator: Translator;
  readonly #options: CallerOptions;
  readonly #policy: Policy;
  readonly #traffic: Traffic;

  constructor(options: CallerOptions) {
    this.translator = options.translator ?? new Translator(options.log);
    this.#options = options;
    this.#policy = { ...POLICY, ...options.policy };
    this.#traffic = options.traffic ?? localTraffic(options.log, this.#policy);
  }

  /** A request in the shared form, and its reply as events, of which the last is `end` or `error` unless cancelled. */
  async ask(
    request: ModelRequest,
    targets: Target[],
    signal: AbortSignal,
    emit: (event: ModelEvent) => void,
    discard?: () => void,
  ) {
    const outgoing = (line: Line) => this.translator.outgoing(request, line);
    const take = (events: ModelEvent[]) => events.forEach(emit);
    const tried = await this.call({ targets, signal, outgoing, begin() {}, take, discard });
    if (!isSettled(tried.at(-1)!, { discard })) emit({ type: "error", failure: verdictOf(tried).failure });
    return tried;
  }

  /** One entry for each target that was considered. The receiver is left with nothing but what the last one gave it. */
  async call(call: Call): Promise<Tried[]> {
    const tried = await this.#along(call, false);
    // With nobody else to ask, asking again is the only way to learn that an account has been topped up.
    const isAllHeld = tried.every(({ isUnsent }) => isUnsent);
    return isAllHeld && tried.some(({ failure }) => failure?.kind === "out-of-money") ? this.#along(call, true) : tried;
  }

  async #along(call: Call, asksParked: boolean): Promise<Tried[]> {
    const tried: Tried[] = [];
    let tooSmall: number | undefined;
    for (const [index, target] of call.targets.entries()) {
      if (tooSmall !== undefined && ((await windowOf(target)) ?? 0) <= tooSmall) continue;
      const before = tried.at(-1);
      if (before) this.#options.log(`falling back to ${originOf(target)}, since ${describe(before)}`);
      const one = await this.#at(target, call, index === call.targets.length - 1, asksParked);
      tried.push(one);
      if (isSettled(one, call)) break;
      const { kind, message } = one.failure!;
      if (!one.isUnsent && (kind === "bad-request" || kind === "refused")) break;
      if (kind === "overflow") tooSmall = (await windowOf(target, message)) ?? Infinity;
    }
    return tried;
  }

  async #at(target: Target, call: Call, isLast: boolean, asksParked: boolean): Promise<Tried> {
    let line: Line;
    let outgoing: Outgoing;
    try {
      line = this.#options.lineTo(target);
      outgoing = call.outgoing(line);
    } catch (error) {
      if (!(error instanceof LoadoutError)) throw error;
      return { target, isUnsent: true, failure: { kind: "bad-request", status: 400, message: explain(error) } };
    }
    const { signal } = call;
    const policy = this.#policy;
    const receiver: Receiver = {
      begin: (...head) => {
        this.#traffic.breakers.answered(line);
        outgoing.accepted?.();
        // It will not be sent again, and the reply may take minutes.
        if (!call.discard) outgoing.body = outgoing.mended = undefined;
        outgoing.accepted = undefined;
        call.begin(...head);
      },
      take: (events, bytes) => call.take(events, bytes),
    };
    let last: Tried | undefined;
    for (let retries = 0; ;) {
      const hold = await this.#turn(line, signal, isLast || last !== undefined, asksParked);
      if (signal.aborted) return { target, line, isCancelled: true };
      // The provider's own words say more than ours.
      if (hold) return last ?? { target, line, failure: hold, isUnsent: true, isDeferred: true };
      last = { target, line, ...(await exchange({ line, outgoing, receiver, policy, signal })) };
      if (!last.isCancelled) this.#traffic.breakers.report(line, last.failure);
      if (isSettled(last, call)) return last;
      if (last.begunAt !== undefined) call.discard?.();
      const failure = last.failure!;
      const mended = (failure.kind === "bad-request" || failure.kind === "overflow") && outgoing.mended?.(failure);
      if (mended) {
        this.#options.log(`trying again without what it refused, since ${describe(last)}`);
        outgoing = mended;
        continue;
      }
      if (!isWorthRetrying(last)) return last;
      const delay = failure.retryAfterMs ?? backoff(policy, retries);
      if (delay > policy.longestDelayMs) return { ...last, isDeferred: true };
      if (++retries > (target.provider.connection.max_retries ?? DEFAULT_RETRIES)) return last;
      this.#options.log(`trying again in ${delay} ms, since ${describe(last)}`);
      await pause(delay, signal);
    }
  }

  /** Waits until the target may be called, or says why it may not. */
  async #turn(line: Line, signal: AbortSignal, mayWait: boolean, asksParked: boolean): Promise<Failure | undefined> {
    const hold = await this.#traffic.breakers.hold(line);
    if (hold?.kind === "rate-limit" && mayWait && hold.retryAfterMs! <= this.#policy.longestDelayMs)
      await pause(hold.retryAfterMs!, signal);
    else if (hold && !(asksParked && hold.kind === "out-of-money")) return hold;
    const retryAfterMs = await this.#traffic.turn(line, signal);
    if (retryAfterMs === undefined) return undefined;
    return {
      kind: "rate-limit",
      status: 429,
      message: "has too many requests waiting for its rate_limit",
      retryAfterMs,
    };
  }
}

const pause = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal }).catch(() => {});
