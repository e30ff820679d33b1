import { locateHubs, type Narrowing } from "../../hub/locate.ts";
import { type Change, changesOf } from "../../sync/report.ts";
import { transact } from "../../sync/run/transaction.ts";
import { plainTask } from "../../sync/task.ts";
import { asOwn } from "../../sync/team-items.ts";
import { LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { groupBy, unique } from "../../system/values.ts";
import { isPath } from "../sources/address.ts";
import { carryOut } from "../sources/commit.ts";
import {
  type Accept,
  emptyReport,
  resolveId,
  Session,
  type SourceOptions,
  type SourceReport,
} from "../sources/session.ts";
import { hubsToSwitch } from "../switches/settings-edit.ts";
import { teamOrigin } from "./fetch.ts";
import { planTeams } from "./move.ts";

/** Writes `extends` and pins it, in the project's hub if there is one. Without a source, it takes both out. */
export async function extend(
  host: Host,
  typed: string | undefined,
  options: SourceOptions,
  accept: Accept,
): Promise<SourceReport> {
  const site = locateHubs(host, options).at(-1)!;
  const origin = typed === undefined ? undefined : teamOrigin(host, site, typed, host.cwd);
  // A path was typed from the working folder, and will be read from the hub.
  const source =
    origin && isPath(origin) && !typed!.startsWith("file:")
      ? `${origin.source}${origin.ref ? `@${origin.ref}` : ""}${origin.path ? `#${origin.path}` : ""}`
      : typed?.trim();
  const session = new Session(host, site, options, emptyReport());
  await planTeams([session], { ...options, moves: true, becomes: { source } });
  return carryOut(host, "hub extend", [session], session.report, options, accept);
}

/** Copies a team's items into one's own hub, where they win and can be edited. */
export async function override(
  host: Host,
  words: string[],
  narrowing: Narrowing,
): Promise<{ changes: Change[]; errors: Problem[] }> {
  const { done, errors } = await transact(host, "hub override", () => {
    const { workspaces } = hubsToSwitch(host, narrowing);
    const known = workspaces.flatMap(({ hub }) => [...hub.items.keys()]);
    const ids = unique(
      words.map((word) => resolveId(word, known, "the hub has no skill, server, rule, subagent, command or hook")),
    );
    const tasks = ids.map((id) => {
      const workspace = workspaces.findLast(({ hub }) => hub.items.has(id))!;
      const item = workspace.hub.items.get(id)!;
      if (!item.team) throw new LoadoutError("invalid", `${id} is your own already`, { path: item.file });
      return { workspace, task: plainTask(workspace, id, { action: "create", ...asOwn(workspace, item) }) };
    });
    const byHub = [...groupBy(tasks, ({ workspace }) => workspace)];
    return { hubs: byHub.map(([workspace, own]) => ({ workspace, tasks: own.map(({ task }) => task) })) };
  });
  return { changes: changesOf(done), errors };
}
