import { onAbort } from "../../runtime/services/waiting.ts";
import { attempt } from "../../system/errors.ts";
import { errorJson } from "../../system/run-errors.ts";
import { type Run, warn } from "../../system/run.ts";
import type { Hooks } from "../hooks/hooks.ts";
import { work } from "../loop.ts";
import { DEFAULTS } from "../defaults.ts";
import type { Session } from "../session.ts";
import { describeTask } from "../tasks/tools.ts";
import { type Agent, LEAD } from "../types.ts";
import type { Request } from "./post.ts";

/** These change nothing but what the team knows. */
const BEFORE_A_PLAN = ["send_message", "respond", "todo_write"];

/** A named agent with an inbox, which works beside the lead: on its letters first, then on free tasks. */
export class Teammate {
  readonly name: string;
  /** It has agreed to a shutdown. */
  isLeaving = false;
  readonly #session: Session;
  readonly #stop = new AbortController();
  /** It is not given a task twice, or one that it gave back would come straight back. */
  readonly #tried = new Set<number>();
  #state: "working" | "idle" | "waiting" = "working";
  /** The request that it waits on. */
  #awaited = "";
  #needsPlan: boolean;
  #hasBeenReminded = false;
  #life: Promise<void> = Promise.resolve();

  readonly hooks: Hooks = {
    beforeTurn: () =>
      this.isLeaving ? { block: "it was shut down" } : { context: this.#session.team.post.take(this.name) },
    beforeTool: ({ use: { tool, input } }) => {
      if (this.isLeaving) return { block: "You have agreed to shut down." };
      if (!this.#needsPlan || BEFORE_A_PLAN.includes(tool.name) || tool.isReadOnly?.(input, this.#session))
        return undefined;
      return { block: "Your plan is not approved yet. Send it to lead with send_message, as a plan_approval." };
    },
    stop: () => {
      const held = this.#hasBeenReminded ? [] : this.#session.board.heldBy(this.name);
      this.#hasBeenReminded = true;
      const ids = held.map(({ id }) => `#${id}`).join(", ");
      return ids
        ? { block: `You still hold ${ids}. With task_update, set it to completed, or to pending to give it back.` }
        : undefined;
    },
  };

  constructor(session: Session, name: string, needsPlan: boolean) {
    this.#session = session;
    this.name = name;
    this.#needsPlan = needsPlan;
  }

  get hasWork(): boolean {
    const { team, board } = this.#session;
    if (this.#state === "working") return true;
    if (this.#state === "waiting") return team.post.requests.get(this.#awaited)!.status !== "pending";
    return team.post.inbox(this.name).length > 0 || board.nextFree(this.#tried) !== undefined;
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
      return leave(
        this.#state === "idle" ? undefined : "the lead stopped before it had finished. spawn_teammate brings it back",
      );
    });
  }

  /** Gives the reason for which it left of its own accord. */
  async #live(agent: Agent, run: Run): Promise<string> {
    const { team, board } = this.#session;
    for (let job; (job = await this.#nextJob(run.signal));) {
      this.#hasBeenReminded = false;
      const { reason, text, turns, error } = await work(agent, job.prompt, run);
      agent.maxTurns -= turns;
      if (this.isLeaving) return "it was shut down";
      if (reason !== "done") throw error;
      const isLeftOpen = board.heldBy(this.name).some(({ id }) => id === job.task);
      const letter = { from: this.name, to: LEAD, text, isQuiet: true };
      if (isLeftOpen)
        team.send({ ...letter, text: `I have stopped without completing #${job.task}. ${text}`, isQuiet: false });
      else if (job.task === undefined && text) team.send(letter);
    }
    return "it was idle for too long";
  }

  async #nextJob(signal: AbortSignal): Promise<{ prompt: string; task?: number } | undefined> {
    const { team, board, options } = this.#session;
    const deadline = Date.now() + (options.idleTimeout ?? DEFAULTS.idleTimeout);
    for (;;) {
      signal.throwIfAborted();
      const letters = team.post.take(this.name);
      const task = letters ? undefined : board.claimNext(this.name, this.#tried);
      if (letters || task) this.#state = "working";
      if (letters) return { prompt: letters };
      if (task) {
        this.#tried.add(task.id);
        team.tasksTaken += 1;
        return {
          prompt: `This task is now yours. Do it, then set it to completed with task_update.\n${describeTask(task)}`,
          task: task.id,
        };
      }
      if (Date.now() >= deadline) return undefined;
      if (this.#state !== "idle") {
        this.#state = "idle";
        team.stir();
      }
      await team.pause(signal, deadline - Date.now());
    }
  }

  /** It does nothing until the lead has answered. */
  async submit(plan: string, signal: AbortSignal): Promise<Request> {
    const { team } = this.#session;
    const { id } = team.post.request("plan_approval", this.name, LEAD, plan);
    this.#awaited = id;
    this.#state = "waiting";
    team.stir();
    while (team.post.requests.get(id)!.status === "pending") await team.pause(signal);
    this.#state = "working";
    const request = team.post.requests.get(id)!;
    this.#needsPlan = request.status !== "approved";
    return request;
  }

  dismiss(): Promise<void> {
    this.#stop.abort();
    return this.#life;
  }
}
