import { LOCK_FILE } from "../../hub/origin.ts";
import { isLitter } from "../../sync/plan/compare-skill.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { nonEmpty } from "../../system/values.ts";
import { admit, changeOf } from "./arrival.ts";
import { carryOut } from "./commit.ts";
import { compare, isAlike } from "./content.ts";
import { baseFile, recall } from "./keepsakes.ts";
import { isAsPinned, type LockEntry, lockPath } from "./lock.ts";
import { merge } from "./merge.ts";
import { noteEdits } from "./revise.ts";
import {
  type Accept,
  emptyReport,
  openSessions,
  type Session,
  type SourceOptions,
  type SourceReport,
} from "./session.ts";
import { forLocked } from "./update.ts";
import { pinned } from "./upstream.ts";

export interface InstallOptions extends SourceOptions {
  items: string[];
  frozen?: boolean;
  force?: boolean;
}

async function restore(session: Session, id: string, entry: LockEntry, { frozen, force }: InstallOptions) {
  const seen = session.holdings.read(id);
  if (seen && isAsPinned(seen, entry.hash)) return;
  const arrival = await pinned(session, id, entry);
  const path = session.holdings.pathOf(id);
  // After a `git pull` the lock may be ahead of an item that git does not track.
  const base = nonEmpty(recall(baseFile(session.workspace, id))?.content) ?? arrival.content;
  const merged = seen && !force ? merge(base, seen, arrival.content) : undefined;
  const kept = merged?.kept.filter((name) => !isLitter(name)) ?? [];
  if (seen && (merged?.conflicts.length || (frozen && kept.length > 0))) {
    return void session.report.conflicts.push({
      path,
      item: id,
      reason: "it differs from what the lock pins, and was left as it is",
      hint: `\`loadout install --force ${shellWord(id)}\` restores what is pinned.`,
      compare: () => compare(LOCK_FILE, arrival.content, path, seen),
    });
  }
  if (kept.length > 0) noteEdits(session, id, kept, "install");
  const content = merged?.content ?? arrival.content;
  if (seen && isAlike(seen, content)) return;
  const commit = entry.commit ?? (frozen ? undefined : arrival.entry.commit);
  const change = { ...changeOf(session, id, seen ? "repair" : "create", entry), kept: nonEmpty(kept) };
  admit(session, { ...arrival, entry: commit ? { ...entry, commit } : entry }, seen, change, content);
}

export async function install(host: Host, options: InstallOptions, show: Accept): Promise<SourceReport> {
  const report = emptyReport();
  const sessions = openSessions(host, options, report);
  const last = sessions.at(-1)?.workspace;
  if (!last) return report;
  if (
    options.frozen &&
    report.errors.length === 0 &&
    !sessions.some(({ workspace }) => workspace.disk.has(lockPath(workspace)))
  )
    throw new LoadoutError("invalid", "there is no lock to install from", {
      path: lockPath(last),
      hint: "`loadout add` writes it.",
    });
  await forLocked(sessions, { ...options, moves: false }, (session, id, entry) => restore(session, id, entry, options));
  return carryOut(host, "install", sessions, report, options, show);
}
