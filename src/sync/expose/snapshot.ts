import { join } from "node:path";
import * as v from "valibot";
import { exposureOf } from "../../hub/exposure.ts";
import { type Defined, slug } from "../../hub/items.ts";
import { isBroken } from "../../hub/load.ts";
import { connectionOf } from "../../hub/servers.ts";
import { maskData } from "../../hub/tokens.ts";
import type { Listing } from "../../mcp/types.ts";
import { WHOLE } from "../../system/edit/parts.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { exactHash, valueHash } from "../../system/hash.ts";
import { refuseNewer } from "../../system/stored.ts";
import { sameValue } from "../../system/values.ts";
import { writeOf } from "../plan/compare-value.ts";
import type { Plan } from "../plan/settle.ts";
import { bookkeeping } from "../task.ts";
import type { Workspace } from "../workspace.ts";

const VERSION = 1;
const FOLDER = "listings";

const shape = v.looseObject({
  server: v.string(),
  definition: v.string(),
  listing: v.looseObject({ tools: v.array(v.looseObject({ name: v.string() })) }),
});

/** A user's stays with the machine, where it outlasts the cache. */
const folderOf = ({ site, stateDir }: Workspace) => join(site.root ? site.dir : stateDir, FOLDER);

function fileOf(workspace: Workspace, { name }: Defined): string {
  const stem = slug(name).slice(0, 60);
  return join(folderOf(workspace), `${stem}${stem === name ? "" : `.${exactHash(name).slice(0, 6)}`}.json`);
}

const definitionOf = ({ fields }: Defined) => valueHash(maskData(connectionOf(fields)));

function read(workspace: Workspace, path: string) {
  const file = workspace.file(path);
  if (file.text === undefined) return undefined;
  const value = file.get({ key: [] });
  refuseNewer(Number(file.get({ key: ["version"] })) || 0, VERSION, path);
  if (v.is(shape, value)) return value;
  throw new LoadoutError("invalid", "this is not a list of a server's tools", {
    path,
    hint: "Delete it, and sync again.",
  });
}

/** `isCurrent` is false if the server's entry has changed since. */
export function readSnapshot(
  workspace: Workspace,
  item: Defined,
): { listing: Listing; isCurrent: boolean } | undefined {
  const stored = read(workspace, fileOf(workspace, item));
  return (
    stored && { listing: { capabilities: {}, ...stored.listing }, isCurrent: stored.definition === definitionOf(item) }
  );
}

/** Plans to store what files are made from, and returns just that. */
export function keepSnapshot(
  { workspace, tasks }: Plan,
  item: Defined,
  { info, instructions, tools }: Listing,
): Listing {
  const path = fileOf(workspace, item);
  const listing = {
    info: { title: info?.title, description: info?.description },
    instructions,
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  };
  const stored = { version: VERSION, server: item.name, definition: definitionOf(item), listing };
  const before = read(workspace, path);
  if (!sameValue(before, stored)) {
    const writes = [writeOf(workspace, path, WHOLE, `${JSON.stringify(stored, null, 2)}\n`)];
    const action = workspace.site.root ? (before ? "update" : "create") : undefined;
    tasks.push(bookkeeping(workspace, path, { item: item.id, action, writes }));
  }
  return { capabilities: {}, ...listing };
}

/** Plans the removal of the snapshots of servers other than `needed`. */
export function dropSnapshots(plan: Plan, needed: string[]): void {
  const { workspace } = plan;
  const { hub, disk, site } = workspace;
  const folder = folderOf(workspace);
  for (const { name } of attempt([], folder, () => disk.list(folder)) ?? []) {
    const path = join(folder, name);
    const server = name.endsWith(".json") ? attempt([], path, () => read(workspace, path))?.server : undefined;
    const [id, item] = [`mcp/${server}`, hub.items.get(`mcp/${server}`)];
    const isWanted = item ? exposureOf(hub, item) === "skill" || needed.includes(id) : isBroken(hub, id);
    if (server === undefined || isWanted || !plan.includes(id) || plan.targets.isNarrowed) continue;
    const writes = [writeOf(workspace, path, WHOLE, undefined)];
    const action = site.root ? "delete" : undefined;
    plan.tasks.push(
      bookkeeping(workspace, path, { item: id, action, writes, folder: disk.real(folder), isShared: false }),
    );
  }
}
