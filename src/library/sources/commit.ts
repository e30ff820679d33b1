import { userSite } from "../../hub/locate.ts";
import { wholeHash } from "../../hub/origin.ts";
import { readSecrets } from "../../hub/secrets.ts";
import { settingsPath } from "../../hub/settings-file.ts";
import { attributesTask, settingsTask } from "../../sync/hub-files.ts";
import { writeOf } from "../../sync/plan/compare-value.ts";
import { distinctProblems } from "../../sync/report.ts";
import type { Command } from "../../sync/run/history.ts";
import { transact } from "../../sync/run/transaction.ts";
import { secretsTask } from "../../sync/stores.ts";
import { defaultTargets } from "../../sync/sync.ts";
import { plainTask, type Task } from "../../sync/task.ts";
import { Store, Workspace } from "../../sync/workspace.ts";
import { attempt, LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { append } from "../../system/values.ts";
import type { Content } from "./content.ts";
import { Holdings } from "./holdings.ts";
import { asBase, baseFile, keepsakeTask } from "./keepsakes.ts";
import { lockTask, readLock } from "./lock.ts";
import type { Accept, Session, SourceOptions, SourceReport, Step } from "./session.ts";

function put<T>(map: Map<string, T>, key: string, value: T | undefined): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}

const isSame = (a?: Content, b?: Content) => (a && wholeHash(a)) === (b && wholeHash(b));

/** A switch for an item that is gone would catch the next item of that name. */
function switchRemoval(workspace: Workspace, id: string) {
  const path = settingsPath(workspace.site);
  const slot = { key: ["items", id] };
  return workspace.file(path).get(slot) === undefined ? [] : [writeOf(workspace, path, slot, undefined)];
}

function tasksFor(workspace: Workspace, holdings: Holdings, step: Step): Task[] {
  const { id, seen, content, entry, base, change } = step;
  const now = holdings.read(id);
  // When a run plans again, what it has already written is in place.
  const isWritten = isSame(now, content) && !isSame(now, seen);
  if (!isSame(now, seen) && !isWritten)
    throw new LoadoutError("moved", `${id} changed in the meantime, and was left alone`, {
      hint: "Run the command again.",
    });
  const tasks = [...(step.aside ?? [])].flatMap(([file, kept]) =>
    keepsakeTask(workspace, file, kept, { item: id, isShared: !!kept }),
  );
  if (change && !isWritten && (now ?? content)) {
    const work = holdings.work(id, content);
    const writes = [...work.writes, ...(content ? [] : switchRemoval(workspace, id))];
    const action = !content ? "delete" : now ? "update" : "create";
    tasks.push(plainTask(workspace, id, { action, ...work, writes }));
  }
  const remembered = entry && base && { ...base, content: asBase(base.content) };
  const loose = { item: id, isShared: false, isRestorable: true };
  return remembered || !entry
    ? [...tasks, ...keepsakeTask(workspace, baseFile(workspace, id), remembered, loose)]
    : tasks;
}

/** The files that make a folder a hub. */
function foundingTasks(workspace: Workspace): Task[] {
  const { host, site, hub } = workspace;
  if (hub.exists) return [];
  const user = () => attempt([], "", () => new Workspace(host, userSite(host)));
  return [
    ...settingsTask(workspace, site.root ? defaultTargets(workspace, user()) : undefined),
    ...attributesTask(workspace),
  ];
}

function planHub(host: Host, session: Session) {
  const workspace = new Workspace(host, session.workspace.site);
  const [holdings, lock] = [new Holdings(workspace), readLock(workspace)];
  const problems: Problem[] = [];
  const planned = new Map<Step, Task[]>();
  for (const step of session.stepsInOrder) {
    const tasks = attempt(problems, holdings.pathOf(step.id), () => tasksFor(workspace, holdings, step));
    if (!tasks) continue;
    planned.set(step, tasks);
    put(lock.items, step.id, step.entry);
    if (step.alternatives) lock.alternatives.set(step.id, step.alternatives);
  }
  for (const [name, origin] of session.marketplaces) put(lock.marketplaces, name, origin);
  const teamTasks = session.team?.tasks(workspace) ?? [];
  lock.extends = session.team?.pins ?? lock.extends;
  const secrets = [...planned.keys()].flatMap((step) => [...(step.secrets ?? [])]);
  const stored = secrets.length > 0 ? readSecrets(host) : undefined;
  const tasks = [
    ...(planned.size > 0 ? foundingTasks(workspace) : []),
    ...teamTasks,
    ...secretsTask(workspace, new Map(secrets.filter(([name]) => !stored?.has(name)))),
    ...[...planned.values()].flat(),
    ...lockTask(workspace, lock),
  ];
  return { workspace, session, tasks, teamTasks, planned, problems };
}

/** An item that could not be written must not be pinned as if it had been. */
async function unpin(host: Host, command: Command, { workspace: { site }, lock: before }: Session, ids: string[]) {
  const { errors } = await transact(host, command, () => {
    const workspace = new Store(host, site);
    const lock = readLock(workspace);
    for (const id of ids) {
      put(lock.items, id, before.items.get(id));
      put(lock.alternatives, id, before.alternatives.get(id));
    }
    return { hubs: [{ workspace, tasks: lockTask(workspace, lock) }] };
  });
  return errors;
}

/** Shows the steps and, if they are accepted, writes the items and the locks in one run, which is undone as one. */
export async function carryOut(
  host: Host,
  command: Command,
  sessions: Session[],
  report: SourceReport,
  { dryRun }: SourceOptions,
  accept?: Accept,
): Promise<SourceReport> {
  const steps = sessions.flatMap(({ team, stepsInOrder }) => [...(team?.steps ?? []), ...stepsInOrder]);
  report.pending = steps.flatMap(({ change }) => change ?? []);
  const isAccepted = report.pending.length === 0 || ((await accept?.(report, steps)) ?? true);
  const busy = sessions.filter(({ steps, marketplaces, team }) => team || steps.size + marketplaces.size > 0);
  if (isAccepted && !dryRun && busy.length > 0) {
    const { plan, done, errors } = await transact(host, command, () => ({
      hubs: busy.map((one) => planHub(host, one)),
    }));
    const written = new Set(done);
    append(report.errors, errors);
    report.pending = [];
    for (const { session, teamTasks, planned, problems } of plan.hubs) {
      if (teamTasks.every((task) => written.has(task)))
        append(report.done, session.team?.steps.flatMap(({ change }) => change ?? []) ?? []);
      const failed: string[] = [];
      for (const [{ id, change }, tasks] of planned) {
        if (tasks.some((task) => task.action && !written.has(task))) failed.push(id);
        else if (change) report.done.push(change);
      }
      append(report.errors, problems, failed.length > 0 ? await unpin(host, command, session, failed) : []);
    }
  }
  return { ...report, errors: distinctProblems(report.errors), warnings: distinctProblems(report.warnings) };
}
