import { ALL_KINDS, NOUNS } from "../hub/items.ts";
import { MODEL } from "../hub/model-choice.ts";
import { PERMISSIONS } from "../hub/permissions.ts";
import type { Change } from "../sync/report.ts";
import type { Action } from "../sync/task.ts";
import { plural } from "../system/text.ts";
import { groupBy, unique } from "../system/values.ts";
import { inDisplayOrder, toolName } from "../targets/catalogue.ts";
import { oneLine, table, type Terminal } from "./terminal.ts";

const MOST_CHANGES = 30;
const ACTIONS: Action[] = ["create", "update", "delete"];
const DONE: Record<Action, string> = { create: "added", update: "updated", delete: "removed" };
const PENDING: Record<Action, string> = { create: "to add", update: "to update", delete: "to remove" };

/** As "2 skills, 1 rule". */
export function countByKind(ids: string[]): string {
  const counts = ALL_KINDS.flatMap((kind) => {
    const count = ids.filter((id) => id.startsWith(`${kind}/`)).length;
    return count > 0 ? plural(count, NOUNS[kind]) : [];
  });
  return [...counts, ...[PERMISSIONS, MODEL].filter((id) => ids.includes(id))].join(", ");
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
  const section = (title: string, shown: Change[]) => {
    const lines = shown.flatMap(({ item, command }) => (command ? `  ${oneLine(item)}: ${oneLine(command)}` : []));
    return lines.length > 0 ? [title, ...unique(lines)] : [];
  };
  const groups = groupBy(changes, ({ item }) => item === PERMISSIONS);
  const all = [
    ...section("New commands for the tools to run:", groups.get(false) ?? []),
    ...section("What the tools may now do without asking:", groups.get(true) ?? []),
  ];
  terminal.insist(all);
}
