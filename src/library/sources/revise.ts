import { wholeHash } from "../../hub/origin.ts";
import { isLitter } from "../../sync/plan/compare-skill.ts";
import { LoadoutError } from "../../system/errors.ts";
import { shellWord } from "../../system/shell-words.ts";
import { nonEmpty, omit, sameValue } from "../../system/values.ts";
import { describeSource } from "./address.ts";
import { admit, type Arrival, arrive, changeOf } from "./arrival.ts";
import { compare, type Content, isAlike } from "./content.ts";
import { versionStep } from "./header.ts";
import { baseFile, fetchedFrom, recall } from "./keepsakes.ts";
import { isAsPinned, type LockEntry } from "./lock.ts";
import { merge } from "./merge.ts";
import type { Session } from "./session.ts";
import { pinned } from "./upstream.ts";

/** How to settle a local edit that stands in the way. */
export interface Settling {
  /** The source's version replaces every local edit. */
  force?: boolean;
  /** Where both sides changed the same lines, the local ones stay. */
  keep?: boolean;
}

/** The item as the lock pins it, from the nearest place that has it. */
export async function baseOf(session: Session, id: string, locked: LockEntry, ...atHand: Content[]) {
  const isPinned = (content?: Content) => content && wholeHash(content) === locked.hash;
  const known = [recall(baseFile(session.workspace, id))?.content, ...atHand].find(isPinned);
  if (known) return known;
  try {
    return (await pinned(session, id, locked)).content;
  } catch (error) {
    if (error instanceof LoadoutError) return undefined;
    throw error;
  }
}

export function noteEdits(session: Session, id: string, kept: string[], command: string): void {
  const files = kept.filter(Boolean).join(", ");
  const hint = `\`loadout ${command} --force ${shellWord(id)}\` goes back to the source's.`;
  session.note(id, `has local edits${files && ` in ${files}`}, which are kept`, hint);
}

/** Compares the source, the lock and the disk for an installed item, and decides what the hub is to hold. */
export async function revise(session: Session, arrival: Arrival, locked: LockEntry, { force, keep }: Settling) {
  const { id, content: remote, entry } = arrival;
  const seen = session.holdings.read(id);
  const step = versionStep(locked.version, entry.version);
  if (!seen) {
    const action = entry.hash === locked.hash ? "repair" : "update";
    return admit(session, arrival, seen, { ...changeOf(session, id, action, entry), step });
  }
  const clean = seen.filter(({ name }) => !isLitter(name));
  const base = await baseOf(session, id, locked, remote, ...(locked.unverified ? [] : [seen, clean]));
  const merged = force ? { content: remote, conflicts: [], kept: [] } : merge(base, seen, remote);
  const path = session.holdings.pathOf(id);
  if (merged.conflicts.length > 0 && !keep) {
    const where = merged.conflicts.filter(Boolean).join(", ");
    const cause = base
      ? "you and the source changed the same lines"
      : locked.unverified
        ? "it differs from the source, and another manager's lock cannot tell whether you edited it"
        : "it has local edits, and the version that they started from is gone";
    const inConflict = (content: Content) => content.filter(({ name }) => merged.conflicts.includes(name));
    return void session.report.conflicts.push({
      path,
      item: id,
      reason: `${cause}${where && ` (${where})`}; it was left as it is`,
      hint: `\`loadout update ${shellWord(id)} --keep\` keeps yours there and takes the rest; \`--force\` takes the source's whole.`,
      compare: () => compare(path, inConflict(seen), describeSource(entry), inConflict(remote)),
    });
  }
  const kept = merged.kept.filter((name) => !isLitter(name));
  const isNew = !base || !isAlike(base, remote);
  if (isAlike(seen, merged.content)) {
    if (kept.length > 0 && !isAsPinned(seen, entry.hash)) noteEdits(session, id, kept, "update");
    // A commit that did not touch the item is no reason to change the lock.
    const isPinnedAlready =
      !isNew &&
      sameValue(omit({ ...locked }, ["commit"]), omit({ ...entry }, ["commit"])) &&
      !locked.commit === !entry.commit;
    return void session.steps.set(id, {
      id,
      seen,
      content: seen,
      entry: isPinnedAlready ? locked : entry,
      base: fetchedFrom(session.workspace, arrival),
    });
  }
  const shown = () => compare(path, seen, path, merged.content);
  const change = {
    ...changeOf(session, id, isNew ? "update" : "repair", entry),
    step,
    kept: nonEmpty(kept),
    compare: shown,
  };
  admit(session, arrival, seen, change, merged.content);
}

/** Brings along the plugin's files that an item runs, or the newer ones. */
export async function bringSupport(session: Session, { id: user, support }: Arrival, settling: Settling = {}) {
  const id = `plugin/${support?.name}`;
  if (!support || !session.steps.has(user) || session.steps.has(id)) return;
  const locked = session.lock.items.get(id);
  try {
    const arrival = arrive(session, support, locked);
    if (locked) await revise(session, arrival, locked, settling);
    else admit(session, arrival, session.holdings.read(id), changeOf(session, id, "create", arrival.entry));
  } catch (error) {
    // It would not work without them.
    session.steps.delete(user);
    throw error;
  }
}
