import { join } from "node:path";
import type { ToolRow } from "../hub/tool-rows.ts";
import { attempt } from "../system/errors.ts";
import { valueHash } from "../system/hash.ts";
import { readStored } from "../system/stored.ts";
import { BUILT_IN } from "../targets/catalogue.ts";
import { toolFromRow } from "../targets/custom.ts";
import type { Tool } from "../targets/tool.ts";
import { storeTask } from "./stores.ts";
import type { Task } from "./task.ts";
import type { Store, Workspace } from "./workspace.ts";

// A copy is removed only from a place that a tool is known to read. So that those of a row which was since edited or
// deleted can still go, this machine remembers every row that it synced with.

const VERSION = 1;

export const rowsFile = (stateDir: string) => join(stateDir, "rows.json");

export function rememberRowsTask(workspace: Workspace): Task[] {
  const rows = [...workspace.hub.settings.tools].filter(([id]) => !workspace.unusable.includes(id));
  if (rows.length === 0) return [];
  const entries = rows.map((row): [string[], string] => [["rows", valueHash(row)], JSON.stringify(row)]);
  return storeTask(workspace, rowsFile(workspace.stateDir), VERSION, entries);
}

export function formerTools({ stateDir, site }: Store): Tool[] {
  const { rows = {} } = readStored<{ rows?: Record<string, string> }>(rowsFile(stateDir), VERSION) ?? {};
  return Object.values(rows).flatMap((text) => {
    const [id, row] = JSON.parse(text) as [string, ToolRow];
    return attempt([], "", () => toolFromRow(id, row, BUILT_IN.byId(id), [site.scope], [])) ?? [];
  });
}
