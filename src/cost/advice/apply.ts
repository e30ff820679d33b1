import { locateHubs, narrowedTo, type Narrowing } from "../../hub/locate.ts";
import { adopt } from "../../sync/adopt/adopt.ts";
import { type Change, changesOf, type Conflict, type Loss } from "../../sync/report.ts";
import type { Progress } from "../../sync/run/execute.ts";
import { asOneStep, transact } from "../../sync/run/transaction.ts";
import { openHubs, reportOf, survey, sync } from "../../sync/sync.ts";
import type { Workspace } from "../../sync/workspace.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { append, groupBy, unique } from "../../system/values.ts";
import { isGoodFor } from "../../targets/places.ts";
import { HubEdit } from "./hub-edit.ts";
import type { Setting } from "./setting.ts";
import type { Subject } from "./subject.ts";
import type { Advice } from "./types.ts";
import { toolsInWords } from "./words.ts";

export interface Outcome {
  applied: Advice[];
  adopted: string[];
  changes: Change[];
  conflicts: Conflict[];
  losses: Loss[];
  errors: Problem[];
  warnings: Problem[];
}

const partsOf = ({ subjects, touches = [] }: Advice) => [...subjects, ...touches];

/** Each piece of advice for an item that no hub holds yet starts by adopting it. */
export const toAdopt = (chosen: Advice[]) =>
  unique(chosen.flatMap(partsOf)).filter(({ id, workspace }) => !workspace?.hub.items.has(id));

/** An adopted item would otherwise spread to every tool of the hub's, and raise their bills. */
function keepWhereItWas(edit: HubEdit, subject: Subject, setting: Setting): void {
  const readers = setting.originalsOf(subject).flatMap(({ place }) => place.readers.filter(isGoodFor));
  const own = readers.filter(({ role }) => role !== "fallback").map(({ tool }) => tool.id);
  const all = setting.targetsOf(subject.workspace!);
  const had = all.filter((target) => own.includes(target) || subject.targets.includes(target));
  if (readers.length > 0 && had.length < all.length && !edit.stated(subject.id).targets)
    edit.set(subject.id, ["targets"], had);
}

function planEdit(workspace: Workspace, chosen: Advice[], setting: Setting) {
  const edit = new HubEdit(workspace);
  const isKept = (subject: Subject) =>
    subject.held.scope === workspace.site.scope && workspace.hub.items.has(subject.id);
  const applied = chosen.filter((piece) => (piece.group ? piece.subjects.some(isKept) : partsOf(piece).every(isKept)));
  for (const subject of toAdopt(applied).filter(isKept)) keepWhereItWas(edit, subject, setting);
  for (const piece of applied) piece.edit(edit, isKept);
  return { workspace, tasks: edit.tasks, applied, items: edit.items };
}

/** A hub is for all of its tools, whichever of them were asked about. */
function leftPending(host: Host, narrowing: Narrowing, items: string[], synced: string[]): Problem[] {
  const { changes } = reportOf(survey(host, { ...narrowing, items }));
  const others = unique(changes.flatMap(({ targets }) => targets)).filter((target) => !synced.includes(target));
  const message = `this also changes ${toolsInWords(others)}, with the next sync`;
  return others.length > 0 ? [{ path: "", message, hint: "`loadout diff` shows how." }] : [];
}

/** Adopts what it has to, edits the hubs and syncs the items concerned. One `undo` takes all of that back. */
export async function applyAdvice(
  setting: Setting,
  chosen: Advice[],
  options: Narrowing & { targets?: string[] },
  progress?: Progress,
): Promise<Outcome> {
  const host: Host = asOneStep(setting.host, "optimize");
  const { global, project, config } = options;
  const outcome: Outcome = {
    applied: [],
    adopted: [],
    changes: [],
    conflicts: [],
    losses: [],
    errors: [],
    warnings: [],
  };
  const note = (report: Pick<Outcome, "conflicts" | "errors" | "warnings">) => {
    append(outcome.conflicts, report.conflicts);
    append(outcome.errors, report.errors);
    append(outcome.warnings, report.warnings);
  };

  for (const [scope, subjects] of groupBy(toAdopt(chosen), ({ held }) => held.scope)) {
    const report = await adopt(host, { ...narrowedTo(scope, options), items: subjects.map(({ id }) => id) }, progress);
    append(
      outcome.adopted,
      report.adopted.map(({ item }) => item),
    );
    note(report);
  }

  const { plan, done, errors } = await transact(host, "optimize", () => {
    const { workspaces } = openHubs(host, locateHubs(host, options), options, outcome.errors);
    return { hubs: workspaces.map((workspace) => planEdit(workspace, chosen, setting)) };
  });
  append(outcome.errors, errors);
  append(outcome.changes, changesOf(done));
  const items = unique(plan.hubs.flatMap((hub) => hub.items));
  if (items.length === 0 || errors.length > 0) return outcome;

  outcome.applied = unique(plan.hubs.flatMap(({ applied }) => applied));
  // Naming a tool that the hub is not synced to would give it every item from then on.
  const reached = chosen.flatMap(partsOf).flatMap(({ workspace }) => setting.targetsOf(workspace!));
  const targets = options.targets?.filter((target) => reached.includes(target));
  const report = await sync(host, { global, project, config, targets, items }, progress);
  append(outcome.changes, report.changes);
  // What adopt said of an original is past once that is gone.
  const gone = report.changes.filter(({ action }) => action === "delete");
  outcome.warnings = outcome.warnings.filter(
    ({ path, message }) => !gone.some((change) => change.path === path && message.startsWith(`${change.item} `)),
  );
  outcome.losses = report.losses.filter(({ item }) => items.includes(item));
  note(report);
  if (targets) append(outcome.warnings, leftPending(host, { global, project, config }, items, targets));
  return outcome;
}
