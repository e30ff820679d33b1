import { KINDS, NOUNS } from "../hub/items.ts";
import type { Change } from "../sync/report.ts";
import type { Action } from "../sync/task.ts";
import { plural } from "../system/text.ts";
import { unique } from "../system/values.ts";
import { inDisplayOrder, toolName } from "../targets/catalogue.ts";
import { oneLine, table, type Terminal } from "./terminal.ts";

const MOST_CHANGES = 30;
const ACTIONS: Action[] = ["create", "update", "delete"];
const DONE: Record<Action, string> = { create: "added", update: "updated", delete: "removed" };
const PENDING: Record<Action, string> = { create: "to add", update: "to update", delete: "to remove" };

/** As "2 skills, 1 rule". */
export function countByKind(ids: string[]): string {
  return KINDS.flatMap((kind) => {
    const count = ids.filter((id) => id.startsWith(`${kind}/`)).length;
    return count > 0 ? plural(count, NOUNS[kind]) : [];
  }).join(", ");
}

const colorOf = ({ color }: Terminal, action: Action) =>
  ({ create: color.green, update: color.yellow, delete: color.red })[action];

/** What changes for one tool, or nothing if no item does. */
export function describeChanges(terminal: Terminal, changes: Change[], tool: string, isDone: boolean): string {
  const own = changes.filter(({ targets }) => targets.includes(tool));
  return ACTIONS.flatMap((action) => {
    const counts = countByKind(unique(own.flatMap((change) => (change.action === action ? change.item : []))));
    return counts ? colorOf(terminal, action)(`${counts} ${(isDone ? DONE : PENDING)[action]}`) : [];
  }).join("; ");
}

export function showSummary(terminal: Terminal, changes: Change[], tools: string[], isDone: boolean): void {
  const all = inDisplayOrder([...tools, ...changes.flatMap(({ targets }) => targets)]);
  const rows = all.map((tool) => [
    toolName(tool),
    describeChanges(terminal, changes, tool, isDone) || terminal.color.dim("no change"),
  ]);
  terminal.print(table(rows));
}

export function showChanges(terminal: Terminal, changes: Change[]): void {
  // What takes something away matters most, and must not be what gets cut from a long list.
  const sorted = changes.toSorted((a, b) => ACTIONS.indexOf(b.action) - ACTIONS.indexOf(a.action));
  const show = ({ action, path, item }: Change) =>
    `  ${colorOf(terminal, action)(action)}  ${terminal.path(path)}  ${terminal.color.dim(oneLine(item))}`;
  terminal.print(terminal.some(sorted, MOST_CHANGES, show));
}

/** Never shortened, and shown with `--json` too: a tool will run these. */
export function showCommands(terminal: Terminal, changes: Change[]): void {
  const lines = unique(
    changes.flatMap(({ item, command }) => (command ? `  ${oneLine(item)}: ${oneLine(command)}` : [])),
  );
  if (lines.length === 0) return;
  const all = ["New commands for the tools to run:", ...lines];
  if (terminal.flags.json) terminal.message(all);
  else terminal.print(all);
}
