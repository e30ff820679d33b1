import { teamOf } from "../../hub/team/layers.ts";
import { TEAM } from "../../hub/team/pins.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { type MoveOptions, planTeams } from "../team/move.ts";
import { carryOut } from "./commit.ts";
import type { LockEntry } from "./lock.ts";
import { inParallel } from "../../system/parallel.ts";
import { bringSupport, revise, type Settling } from "./revise.ts";
import {
  type Accept,
  emptyReport,
  openSessions,
  refuseTeamItem,
  resolveId,
  type Session,
  type SourceOptions,
  type SourceReport,
} from "./session.ts";
import { latest } from "./upstream.ts";

export interface UpdateOptions extends SourceOptions, Settling {
  items: string[];
}

/** Works on the team hubs and then on each entry of the locks, or on the named ones, a few at a time. */
export async function forLocked(
  sessions: Session[],
  { items, ...options }: MoveOptions & { items: string[] },
  work: (session: Session, id: string, entry: LockEntry) => Promise<void>,
): Promise<void> {
  const hasTeam = ({ workspace, lock }: Session) =>
    lock.extends.length > 0 || teamOf(workspace.site, workspace.disk).fault;
  const words = sessions.some(hasTeam) ? items.filter((word) => word !== TEAM) : items;
  const verb = options.moves ? "update" : "install";
  for (const word of words)
    refuseTeamItem(sessions, word, () => `\`loadout ${verb} ${TEAM}\` is for the whole of that hub.`);
  const known = sessions.flatMap(({ ids }) => ids);
  const named = words.map((word) => resolveId(word, known, "the hub has no item"));
  const own = named.find((id) => !sessions.some(({ lock }) => lock.items.has(id)));
  if (own) throw new LoadoutError("usage", `${own} was not added from a source`);
  if (items.length === 0 || words.length < items.length) await planTeams(sessions, options);
  for (const session of sessions) {
    const plugins = named.map((id) => session.lock.items.get(id)?.plugin);
    const entries = [...session.lock.items].filter(
      ([id]) => items.length === 0 || named.includes(id) || plugins.includes(id),
    );
    await inParallel(entries, ([id, entry]) => session.about(id, () => work(session, id, entry)));
  }
}

export async function update(host: Host, options: UpdateOptions, accept: Accept): Promise<SourceReport> {
  const report = emptyReport();
  const sessions = openSessions(host, options, report);
  if (sessions.length === 0) return report;
  await forLocked(sessions, { ...options, moves: true }, async (session, id, entry) => {
    const arrival = await latest(session, id, entry);
    await revise(session, arrival, entry, options);
    if (!entry.plugin) await bringSupport(session, arrival, options);
  });
  return carryOut(host, "update", sessions, report, options, accept);
}
