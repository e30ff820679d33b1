import { type ChildProcess, spawn } from "node:child_process";
import { dirname, join } from "node:path";
import type { Host } from "../../system/host.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { Recent } from "../../system/recent.ts";
import { RunError } from "../../system/run-errors.ts";
import { MB } from "../../system/units.ts";
import { type Fields, sumBy } from "../../system/values.ts";
import type { Job, Outcome } from "./jinja/job.ts";
import type { Loaded } from "./load.ts";

const WASM_PAGES_PER_MB = 16;
/** Larger values go to a process of their own, where they hold up no small render. */
const SMALL_BYTES = MB;
const GRACE_MS = 10_000;
const MOST_REMEMBERED = 1000;

/** One process, which takes one job at a time. */
class Worker {
  readonly #megabytes: number;
  readonly #idleMs: number;
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(megabytes: number, idleMs: number) {
    this.#megabytes = megabytes;
    this.#idleMs = idleMs;
  }

  run(host: Host, job: Job, signal: AbortSignal): Promise<Outcome> {
    const outcome = this.#last.then(() => this.#run(host, job, signal));
    this.#last = outcome.catch(() => {});
    return outcome;
  }

  stop(): void {
    clearTimeout(this.#idle);
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  #start({ program: [node, script] }: Host): ChildProcess {
    const caps = [
      `--wasm-max-mem-pages=${this.#megabytes * WASM_PAGES_PER_MB}`,
      `--max-old-space-size=${this.#megabytes}`,
    ];
    const child = spawn(node, [...caps, join(dirname(script), "jinja.cjs")], {
      cwd: dirname(script),
      env: {},
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
      windowsHide: true,
    });
    const forget = () => this.#child === child && this.stop();
    child.on("exit", forget).on("error", forget).unref();
    child.channel?.unref();
    return child;
  }

  async #run(host: Host, job: Job, signal: AbortSignal): Promise<Outcome> {
    signal.throwIfAborted();
    clearTimeout(this.#idle);
    const child = (this.#child ??= this.#start(host));
    let finish = () => {};
    try {
      const outcome = await new Promise<Outcome>((resolve, reject) => {
        const fail = (cause?: unknown) =>
          reject(new RunError("TemplateError", "the template engine's process ended", { cause, transient: true }));
        // V8 aborts when its heap is full.
        const onExit = (code: number | null, by: string | null) =>
          by === "SIGABRT" || by === "SIGTRAP" || code === 134 ? resolve({ passed: "memory" }) : fail();
        const onAbort = () => reject(signal.reason as Error);
        // This timer is also what keeps the parent running while it waits.
        const timer = setTimeout(() => resolve({ passed: "time" }), job.deadlineMs + GRACE_MS);
        finish = () => {
          clearTimeout(timer);
          child.off("message", resolve).off("exit", onExit).off("error", fail);
          signal.removeEventListener("abort", onAbort);
        };
        signal.addEventListener("abort", onAbort);
        child.on("message", resolve).on("exit", onExit).on("error", fail).send(job);
      });
      // A trap leaves MiniJinja corrupt, and WebAssembly never gives memory back.
      if ("passed" in outcome) this.stop();
      else this.#idle = setTimeout(() => this.stop(), this.#idleMs).unref();
      return outcome;
    } catch (error) {
      this.stop();
      throw error;
    } finally {
      finish();
    }
  }
}

function asJson(values: Fields): string {
  try {
    return JSON.stringify(values);
  } catch (cause) {
    throw new RunError("InvalidInputError", "a prompt's values have to be plain JSON", { cause });
  }
}

/** Renders Jinja in a process of its own, which starts with the first use. */
export class Engine {
  /** The last version of each prompt that loaded. It is kept here, since a runtime may not last as long. */
  readonly lastGood = new Recent<string, Loaded>(MOST_REMEMBERED);
  readonly #small = new Worker(256, 10 * 60_000);
  readonly #large = new Worker(2048, 5000);

  /** A template's steps, time and output are allowed to grow with what it is given. */
  async render(host: Host, what: Pick<Job, "bundle" | "layers">, given: Fields, signal: AbortSignal): Promise<Outcome> {
    const values = asJson(given);
    const most = LIMITS.mcpMessageBytes;
    if (values.length > most) throw new RunError("LimitError", `a prompt's values are over ${inMegabytes(most)}`);
    const size = values.length;
    const allowed = {
      fuel: 10_000_000 + 50 * size,
      deadlineMs: 5000 + Math.round((5000 * size) / MB),
      mostLetters: Math.min(4 * MB + 16 * size, 4 * most) + sumBy(what.bundle.codes, ({ length }) => length),
    };
    return (size > SMALL_BYTES ? this.#large : this.#small).run(host, { ...what, values, ...allowed }, signal);
  }

  close(): Promise<void> {
    this.#small.stop();
    this.#large.stop();
    return Promise.resolve();
  }
}
