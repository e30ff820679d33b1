import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { append } from "../../system/values.ts";
import type { Task } from "../task.ts";
import { applyRun, type HubWork } from "./apply.ts";
import type { Progress } from "./execute.ts";
import { type Command, History } from "./history.ts";
import { LedgerWriter } from "./ledgers.ts";
import { isLocked, withLock } from "./state-lock.ts";

const TRIES = 4;
/** With this many folders read afresh, saving their hashes is worth a write even when nothing else is. */
const MISSES_WORTH_SAVING = 50;

export interface Applied<P> {
  /** The last plan that was made. */
  plan: P;
  done: Task[];
  errors: Problem[];
}

const STEPS = new WeakMap<Host, { command: Command; lastRun?: number }>();

/** A host whose runs are undone as one, under the name of `command`, unless some other run comes between them. */
export function asOneStep(host: Host, command: Command): Host {
  const joining = { ...host };
  STEPS.set(joining, { command });
  return joining;
}

/** A key, since it has to outlast the copies that are made of a host. */
const STARTED = Symbol("started");
type Watched = Host & { [STARTED]?: string[] };

/** Adds `run` to a report: the id by which `undo` takes back this work and no other, if it made just one step. */
export async function withRun<R>(host: Host, work: (host: Host) => R | Promise<R>): Promise<R & { run?: string }> {
  const started: string[] = [];
  const watched: Watched = { ...host, [STARTED]: started };
  return { ...(await work(watched)), run: started.length === 1 ? started[0] : undefined };
}

const hasWork = ({ tasks, workspace, forgotten }: HubWork) =>
  tasks.length > 0 || new LedgerWriter(workspace, forgotten).isMirrorBehind();

/** Plans without the lock, so that a run with nothing to do writes nothing, and plans again if the disk moved on. */
export async function transact<P extends { hubs: HubWork[] }>(
  host: Host,
  command: Command,
  makePlan: (refusedLinks: string[], hasBegun: boolean) => P,
  progress?: Progress,
): Promise<Applied<P>> {
  const history = new History(host);
  const generation = history.generation();
  const wasBusy = isLocked(host) || history.hasUnfinished();
  let plan = wasBusy ? undefined : makePlan([], false);
  if (plan && !plan.hubs.some(hasWork) && history.generation() === generation) {
    for (const { trees } of plan.hubs.map(({ workspace }) => workspace)) {
      if (trees.misses > MISSES_WORTH_SAVING) attempt([], "", () => trees.save());
    }
    return { plan, done: [], errors: [] };
  }

  return withLock(host, () => {
    if (history.generation() !== generation) plan = undefined;
    const cutOff = history.recover();
    const [step, latest] = [STEPS.get(host), history.ids()[0]];
    let joins = step
      ? latest !== undefined && step.lastRun === latest
      : cutOff?.command === command && cutOff.id === latest;
    const done: Task[] = [];
    const refused: string[] = [];
    for (let tries = 1; ; tries += 1) {
      plan ??= makePlan(refused, tries > 1);
      if (!plan.hubs.some(hasWork)) return { plan, done, errors: [] };
      const run = { command, joins, partOf: step?.command };
      const { failed, begun, errors, moved, refusedLinks, startedStep } = applyRun(host, run, plan.hubs, progress);
      if (startedStep) (host as Watched)[STARTED]?.push(startedStep);
      if (step && history.ids()[0] !== latest) step.lastRun = history.ids()[0];
      append(refused, refusedLinks);
      for (const { tasks } of plan.hubs) for (const task of tasks) if (!failed.has(task)) done.push(task);
      if (moved.length === 0 || tries === TRIES) return { plan, done, errors: [...errors, ...moved] };
      joins ||= done.length + begun.size > 0;
      plan = undefined;
    }
  });
}
