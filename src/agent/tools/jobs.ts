import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { LoadoutError } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import type { ProcessTree } from "../../system/process-tree.ts";
import { type Run, warn } from "../../system/run.ts";
import { waitFor } from "../../system/waiting.ts";
import type { Hooks } from "../hooks/hooks.ts";
import { type Ended, finish } from "../process.ts";
import type { RunFolder } from "../store/run-folder.ts";
import type { Agent } from "../types.ts";

const TAIL_BYTES = 1000;
const LONGEST_WAIT_MS = 120_000;
const LATE = Symbol("late");

interface Job {
  owner: Agent;
  command: string;
  stop: AbortController;
  /** Gives what its owner is told. It never fails. */
  done: Promise<string>;
  report?: string;
}

export const endingOf = ({ code, cutShort }: Ended) =>
  cutShort ?? (code === null ? "was killed" : `exited with code ${code}`);

/** The commands that run in the background. A job is forgotten once its owner has heard of its end. */
export class Jobs {
  readonly #folder: RunFolder;
  readonly #jobs = new Map<number, Job>();
  #count = 0;

  readonly hooks: Hooks = {
    beforeTurn: ({ agent }) => ({ context: this.#news(agent) }),
    stop: ({ agent }) => ({ block: this.#news(agent) }),
  };

  constructor(folder: RunFolder) {
    this.#folder = folder;
  }

  get #running(): [number, Job][] {
    return [...this.#jobs].filter(([, { report }]) => report === undefined);
  }

  get isBusy(): boolean {
    return this.#running.length > 0;
  }

  requireRoom(): void {
    if (this.#running.length >= LIMITS.agentJobs)
      throw new LoadoutError("limit", `${LIMITS.agentJobs} jobs are running already`);
  }

  start(owner: Agent, command: string, tree: ProcessTree, timeout: number): string {
    const id = ++this.#count;
    const stop = new AbortController();
    let tail = Buffer.alloc(0);
    let path: string | undefined;
    const take = (chunk: Buffer) => {
      this.#folder.append(basename(path!), chunk);
      tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
    };
    const done = finish(tree, { timeout, signal: stop.signal, take })
      .then(endingOf, (error: unknown) => (stop.signal.aborted ? "was stopped" : `failed: ${String(error)}`))
      .then(
        (how) =>
          (job.report =
            `Job ${id} ${how}. Its output is in ${path}\n${stripVTControlCharacters(tail.toString())}`.trimEnd()),
      );
    const job: Job = { owner, command, stop, done };
    this.#jobs.set(id, job);
    path = this.#folder.save("", "job");
    return `Job ${id} has started. Its output goes to ${path}. It does not outlive this run.`;
  }

  #news(agent: Agent): string {
    const ended = [...this.#jobs].filter(([, { owner, report }]) => owner === agent && report !== undefined);
    for (const [id] of ended) this.#jobs.delete(id);
    return ended.map(([, { report }]) => report).join("\n\n");
  }

  async act(agent: Agent, id: number, action: "wait" | "stop", signal: AbortSignal): Promise<string> {
    const job = this.#jobs.get(id);
    if (job?.owner !== agent) throw new LoadoutError("not-found", `you have no job ${id} that is running`);
    if (action === "stop") job.stop.abort();
    try {
      const report = await waitFor(job.done, signal, { ms: LONGEST_WAIT_MS, late: () => LATE });
      this.#jobs.delete(id);
      return report;
    } catch (error) {
      if (error === LATE) return `Job ${id} is still running.`;
      throw error;
    }
  }

  /** Those of one agent, or all. */
  async endAll(run: Run, agent?: Agent): Promise<void> {
    const left = this.#running.filter(([, { owner }]) => owner === (agent ?? owner));
    for (const [id, { command, stop }] of left) {
      warn(run, `job ${id} was still running, and was stopped: ${command.slice(0, 100)}`);
      stop.abort();
    }
    await Promise.all(left.map(([, { done }]) => done));
    for (const [id, { owner }] of this.#jobs) if (owner === (agent ?? owner)) this.#jobs.delete(id);
  }
}
