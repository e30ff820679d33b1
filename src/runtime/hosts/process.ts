import { setMaxListeners } from "node:events";
import type { Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { asLine, TOO_DEEP } from "../../system/message-lines.ts";
import type { Host } from "../../system/host.ts";
import { isTooDeep, LIMITS } from "../../system/limits.ts";
import { AS_TEXT } from "../../system/long-integers.ts";
import { treeMemory } from "../../system/memory.ts";
import { type Run, warn } from "../../system/run.ts";
import { errorJson, RunError } from "../../system/run-errors.ts";
import { type Fields, valueAt } from "../../system/values.ts";
import { onAbort } from "../../system/waiting.ts";
import type { Started } from "../sandbox/sandbox.ts";
import { answeredError, diagnose, type Scene } from "./diagnosis.ts";
import { Output } from "./output.ts";
import type { Execution, HostSpec } from "./types.ts";
import { type Ending, listenTo, OVER_LIMIT } from "./wire.ts";

const MEMORY_AGE_MS = 2000;
const MOST_CALLBACKS = 1000;

export type Asking = Pick<Execution, "run" | "timeout" | "callback">;

/** A script that answers once and exits was sent a second call before it was gone. */
export class AlreadyLeaving extends Error {}

interface Call extends Asking {
  id: number;
  settle(outcome: Fields | Error): void;
  /** Made by its first callback. */
  callbacks?: AbortController;
  pending: number;
  refused?: string;
}

/** One process of a skill, which takes one request at a time. */
export class SkillProcess {
  onEnd: () => void = () => {};
  isEnded = false;
  readonly started: Started;
  readonly #host: Host;
  readonly #spec: HostSpec;
  readonly #output: Output;
  readonly #input: Writable;
  #call: Call | undefined;
  #lastId = 0;
  #hasFailed = false;
  #memory: { bytes?: number | undefined; at: number } = { at: -Infinity };

  constructor(host: Host, spec: HostSpec, started: Started) {
    this.#host = host;
    this.#spec = spec;
    this.started = started;
    this.#output = new Output(spec.env);
    this.#input = listenTo(started.tree, spec.type === "node", this.#output, {
      onMessage: (message) => this.#receive(message),
      onLongInteger: () => this.#call && warn(this.#call.run, `${spec.item} sent ${AS_TEXT}`),
      onEnd: (ending) => this.#ended(ending),
    });
    if (started.proxy) started.proxy.onRefusal = (address) => this.#refused(address);
  }

  get pid(): number {
    return this.started.tree.child.pid ?? 0;
  }

  async ask(method: "load" | "execute", params: Fields, asking: Asking): Promise<unknown> {
    const { run, timeout } = asking;
    run.signal.throwIfAborted();
    if (this.isEnded) throw this.#crash("ended");
    const id = this.#lastId + 1;
    const _meta = { traceparent: run.span.traceparent, queued_run: run.queued };
    const line = this.#lineOf({ id, method, params: { ...params, _meta } });
    this.#lastId = id;
    this.#output.begin(run.span);
    let call!: Call;
    const answered = new Promise<Fields | Error>((settle) => (call = { ...asking, id, settle, pending: 0 }));
    this.#call = call;
    const timer = setTimeout(() => this.kill(this.#tooSlow(method, timeout)), timeout);
    const stopListening = onAbort(run.signal, () => this.kill(run.signal.reason as Error));
    this.#input.write(line);
    const outcome = await answered;
    clearTimeout(timer);
    stopListening();
    call.callbacks?.abort();
    // What it printed before its answer is in another pipe, which has been read after one whole turn.
    await nextTurn();
    await nextTurn();
    this.#output.flush();
    if (method === "execute") await this.#describe(run);
    if (outcome instanceof Error || outcome === run.signal.reason) throw outcome;
    this.#hasFailed = outcome.error != null;
    if (this.#hasFailed) throw answeredError(outcome.error, this.#scene(call));
    return outcome.result ?? null;
  }

  /** Closes its input, and ends whatever is left. */
  async end(): Promise<void> {
    const { tree } = this.started;
    if (!this.isEnded) {
      this.isEnded = true;
      this.#input.end();
      this.onEnd();
    }
    await tree.end();
    for (const stream of tree.child.stdio) stream?.destroy();
  }

  /** Ends it at once, and its call with `reason`. */
  kill(reason: Error): void {
    this.#settle(reason);
    this.started.tree.kill();
    void this.end();
  }

  #settle(outcome: Fields | Error): void {
    this.#call?.settle(outcome);
    this.#call = undefined;
  }

  #lineOf(message: Fields): string {
    const line = asLine({ jsonrpc: "2.0", ...message });
    if (line.length < LIMITS.skillMessageBytes / 3 || Buffer.byteLength(line) <= LIMITS.skillMessageBytes) return line;
    const hint = "Pass the path of a file instead.";
    throw new RunError("LimitError", `a message to ${this.#spec.item} is ${OVER_LIMIT}`, { hint });
  }

  /** Memory is read for the first call, and from then on behind the calls' backs. */
  async #describe({ span }: Run): Promise<void> {
    const { at, bytes } = this.#memory;
    if (!this.isEnded && performance.now() - at > MEMORY_AGE_MS) {
      const memory = (this.#memory = { at: performance.now(), bytes });
      const reading = treeMemory(this.pid).then((now) => (memory.bytes = now));
      if (at === -Infinity) await reading;
    }
    span.fields.pid = this.pid;
    span.fields.memory_bytes = this.#memory.bytes;
  }

  #scene({ refused }: Call): Scene {
    return { host: this.#host, spec: this.#spec, output: this.#output, rules: this.started.rules, refused };
  }

  #tooSlow(method: string, timeout: number): RunError {
    const { item, file: path, type } = this.#spec;
    const data = { timeout };
    if (method === "load") {
      const hint = "Move slow work from its imports into `execute`.";
      return new RunError("SkillTimeoutError", `${item} did not load in ${timeout} ms`, { path, hint, data });
    }
    const advice = type === "subprocess" ? " It has to read one line, and then print its answer as one line." : "";
    const hint = `Raise its \`timeout\`, or give it less to do.${advice}`;
    return new RunError("SkillTimeoutError", `${item} did not finish in ${timeout} ms`, { path, hint, data });
  }

  #refused(address: string): void {
    if (!this.#call) return;
    // A skill may go on without it, or take the proxy's 403 for the page.
    if (!this.#call.refused)
      warn(this.#call.run, `${this.#spec.item} was kept from ${address}: see \`permissions.network\``);
    this.#call.refused = address;
  }

  #receive(message: Fields): void {
    const { id, method } = message;
    if (isTooDeep(message, LIMITS.resultDepth)) {
      this.kill(new RunError("LimitError", `${this.#spec.item} sent ${TOO_DEEP}`, { path: this.#spec.file }));
    } else if (method === "log") {
      this.#output.logged(message.params);
      if (id !== undefined) this.#input.write(this.#lineOf({ id, result: {} }));
    } else if (typeof method === "string") void this.#callBack(method, message);
    // JSON-RPC gives no id to the error for a request that could not be read.
    else if (this.#call && (Number(id) === this.#call.id || (id === null && message.error != null))) {
      this.#settle(message);
      if (valueAt(message, ["_meta", "last"]) === true) void this.end();
    } else if (this.#call && this.#spec.type === "subprocess") {
      const hint = "Give each answer the `id` of its request.";
      this.kill(
        new RunError("SkillError", `${this.#spec.item} answered with another id`, { path: this.#spec.file, hint }),
      );
    }
  }

  async #callBack(method: string, { id, params }: Fields): Promise<void> {
    const call = this.#call;
    let line: string;
    if (call) call.pending++;
    try {
      if (!call) throw new RunError("InvalidInputError", `${method} came after the skill's call had ended`);
      if (call.pending > MOST_CALLBACKS)
        throw new RunError("LimitError", `over ${MOST_CALLBACKS} requests are open at once`);
      if (!call.callbacks) setMaxListeners(0, (call.callbacks = new AbortController()).signal);
      line = this.#lineOf({ id, result: (await call.callback(method, params, call.callbacks.signal)) ?? null });
    } catch (error) {
      const data = errorJson(error);
      line = asLine({ jsonrpc: "2.0", id, error: { code: -32000, message: data.message, data } });
    }
    if (call) call.pending--;
    if (id !== undefined && !this.isEnded) this.#input.write(line);
  }

  #ended({ code, how, isTooLarge }: Ending): void {
    const call = this.#call;
    const { item, type, file: path } = this.#spec;
    if (!call) return void this.end();
    if (isTooLarge)
      return this.kill(new RunError("LimitError", `${item} ${how}`, { path, hint: "Write it to a file." }));
    const isOneShot = type === "subprocess" && call.id === 2 && !call.callbacks && (code === 0 || this.#hasFailed);
    if (isOneShot) return this.kill(new AlreadyLeaving());
    // Once an SDK has loaded, it reports exceptions itself, and stderr holds only what the skill chose to print.
    const said = type === "subprocess" || call.id === 1 ? this.#output.lastWords() : "";
    this.kill(diagnose(this.#scene(call), this.#crash(how, code), { child: "" }, said));
  }

  #crash(how: string, code?: number | null): RunError {
    const said = this.#output.lastWords().replaceAll("\n", " | ").slice(-1000);
    const message = `${this.#spec.item} ${how} before it answered${said && `, after saying: ${said}`}`;
    return new RunError("SkillError", message, { path: this.#spec.file, data: { ended: true, exit_code: code } });
  }
}
