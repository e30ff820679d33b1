import { join } from "node:path";
import { settingsPath } from "../hub/settings-file.ts";
import { SETTINGS_VERSION, type Switches } from "../hub/settings.ts";
import { editConfig } from "../system/edit/config.ts";
import { WHOLE } from "../system/edit/parts.ts";
import { nonEmpty } from "../system/values.ts";
import { OWNED_FILE } from "./ledger.ts";
import { writeOf } from "./plan/compare-value.ts";
import { bookkeeping, type Task } from "./task.ts";
import type { Store, Workspace } from "./workspace.ts";

export const PREAMBLE = `# Items go beside this file: skills/NAME/SKILL.md, mcp/*.yaml, rules/, agents/, commands/ and hooks/.
version: ${SETTINGS_VERSION}
`;

/** Makes a hub's `loadout.yaml`, or adds to it. `targets` is written only where the hub has no list yet. */
export function settingsTask(workspace: Workspace, targets?: string[], switches = new Map<string, Switches>()): Task[] {
  const { site, hub, disk } = workspace;
  const path = settingsPath(site);
  const list = hub.settings.targets ? undefined : nonEmpty(workspace.catalogue.inOrder(targets ?? []));
  const edits = [
    ...(list ? [{ path: ["targets"], value: list }] : []),
    ...[...switches].flatMap(([id, values]) =>
      Object.entries(values).map(([key, value]: [string, unknown]) => ({ path: ["items", id, key], value })),
    ),
  ];
  const isNew = !disk.has(path);
  const writes = isNew
    ? [writeOf(workspace, path, WHOLE, editConfig("yaml", PREAMBLE, edits))]
    : edits.map(({ path: key, value }) => writeOf(workspace, path, { key }, value));
  return writes.length > 0 ? [bookkeeping(workspace, path, { action: isNew ? "create" : "update", writes })] : [];
}

/** Has git merge a project's ledger by keeping the lines of both sides. */
export function attributesTask(store: Store): Task[] {
  const path = join(store.site.dir, ".gitattributes");
  if (store.site.scope !== "project" || store.disk.has(path)) return [];
  return [bookkeeping(store, path, { writes: [writeOf(store, path, WHOLE, `${OWNED_FILE} merge=union\n`)] })];
}
