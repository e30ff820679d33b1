import { attempt } from "../../system/errors.ts";
import { errorJson } from "../../system/run-errors.ts";
import { type Run, warn } from "../../system/run.ts";
import { unique } from "../../system/values.ts";
import { onAbort } from "../../system/waiting.ts";
import type { Hooks } from "../hooks/hooks.ts";
import { work } from "../loop.ts";
import { DEFAULTS } from "../options.ts";
import type { Session } from "../session.ts";
import type { Task } from "../tasks/graph.ts";
import { describeTask } from "../tasks/tools.ts";
import { type Agent, LEAD } from "../types.ts";
import { Plans } from "./plans.ts";
import { asText, type Letter } from "./post.ts";

type Job = { letters: Letter[]; task?: undefined } | { task: Task };

const promptFor = (job: Job) =>
  job.task
    ? `This task is now yours. Do it, then set it to completed with task_update.\n${describeTask(job.task)}`
    : asText(job.letters);

/** A named agent with an inbox, which works beside the lead: on its letters first, then on free tasks. */
export class Teammate {
  readonly name: string;
  readonly plans: Plans;
  readonly hooks: Hooks[];
  /** It is not given these again unless the lead changes them, or one that it gave back would come straight back. */
  readonly tried = new Set<number>();
  /** It has agreed to a shutdown. */
  isLeaving = false;
  readonly #session: Session;
  readonly #stop = new AbortController();
  #isIdle = false;
  #hasBeenReminded = false;
  #life: Promise<void> = Promise.resolve();

  constructor(session: Session, name: string, needsPlan: boolean) {
    this.#session = session;
    this.name = name;
    this.plans = new Plans(session, name, needsPlan);
    const leaving = () => (this.isLeaving ? { block: "You have agreed to shut down." } : undefined);
    this.hooks = [
      { beforeTurn: leaving, beforeTool: leaving },
      this.plans.hooks,
      {
        beforeTurn: () => ({ context: asText(session.team.post.take(name)) }),
        stop: () => ({ block: this.#reminder() }),
      },
    ];
  }

  #reminder(): string {
    const held = this.#hasBeenReminded ? [] : this.#session.board.heldBy(this.name);
    this.#hasBeenReminded = true;
    const ids = held.map(({ id }) => `#${id}`).join(", ");
    return ids && `You still hold ${ids}. With task_update, set it to completed, or to pending to give it back.`;
  }

  get hasWork(): boolean {
    const { team, board } = this.#session;
    if (team.post.inbox(this.name).length > 0) return true;
    return this.#isIdle ? board.nextFree(this.tried) !== undefined : !this.plans.isWaiting;
  }

  start(agent: Agent, prompt: string | undefined, outer: Run): void {
    const { team, jobs } = this.#session;
    team.post.record({ joined: this.name });
    team.members.set(this.name, this);
    if (prompt) team.send({ from: LEAD, to: this.name, text: prompt });
    const run = { ...outer, span: outer.span.child(`teammate/${this.name}`, "run"), signal: this.#stop.signal };
    const stopListening = onAbort(outer.signal, () => this.#stop.abort());
    const leave = async (why: string | undefined, error?: unknown) => {
      stopListening();
      await jobs.endAll(run, agent);
      if (error !== undefined) warn(run, `the teammate ${this.name} has stopped: ${why}`);
      run.span.end(error);
      // The lead must not wait for ever, even on a full disk.
      attempt([], "", () => team.remove(this.name, why, error === undefined));
    };
    this.#life = this.#live(agent, run).then(leave, (error: unknown) => {
      if (!run.signal.aborted) return leave(errorJson(error).message, error);
      if (this.#isIdle) return leave(undefined);
      if (!outer.signal.aborted) warn(run, `the teammate ${this.name} was dismissed before it had finished`);
      return leave("the lead stopped before it had finished. spawn_teammate brings it back");
    });
  }

  /** Gives the reason for which it left of its own accord. */
  async #live(agent: Agent, run: Run): Promise<string> {
    for (let turnsBefore = 0; turnsBefore < agent.maxTurns;) {
      const job = await this.#nextJob(run.signal);
      if (!job) return "it was idle for too long";
      this.#hasBeenReminded = false;
      const stint = { turnsBefore, isPassing: job.task !== undefined };
      const { reason, text, turns, error } = await work(agent, promptFor(job), run, stint);
      turnsBefore += turns;
      if (this.isLeaving) return "it was shut down";
      if (reason !== "done") throw error;
      this.#report(job, text);
    }
    return `it has had its ${agent.maxTurns} turns`;
  }

  /** What it says at the end goes to whoever wrote to it, and else to the lead. */
  #report(job: Job, text: string): void {
    const { team, board } = this.#session;
    const send = (to: string, said: string, isQuiet = true) =>
      team.send({ from: this.name, to, text: said, isQuiet, isReply: true });
    if (job.task) {
      const { id } = job.task;
      if (board.heldBy(this.name).some((held) => held.id === id))
        send(LEAD, `I have stopped without completing #${id}. ${text}`, false);
      else if (text) send(LEAD, `#${id}: ${text}`);
      return;
    }
    const askers = job.letters.map(({ from, isReply }) => (!isReply && team.members.has(from) ? from : LEAD));
    for (const to of text ? unique(askers) : []) send(to, text);
  }

  async #nextJob(signal: AbortSignal): Promise<Job | undefined> {
    const { team, board, options } = this.#session;
    const deadline = Date.now() + (options.idleTimeout ?? DEFAULTS.idleTimeout);
    for (;;) {
      signal.throwIfAborted();
      const letters = team.post.take(this.name);
      const task = letters.length > 0 ? undefined : board.claimNext(this.name, this.tried);
      const wasIdle = this.#isIdle;
      this.#isIdle = letters.length === 0 && !task;
      if (letters.length > 0) return { letters };
      if (task) {
        this.tried.add(task.id);
        team.tasksTaken += 1;
        return { task };
      }
      if (Date.now() >= deadline) return undefined;
      if (!wasIdle) team.stir();
      await team.pause(signal, deadline - Date.now());
    }
  }

  dismiss(): Promise<void> {
    this.#stop.abort();
    return this.#life;
  }
}
