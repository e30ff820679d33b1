import { existsSync, realpathSync } from "node:fs";
import type { Origin } from "../../hub/origin.ts";
import { LoadoutError } from "../../system/errors.ts";
import { gitIgnored } from "../../system/git.ts";
import { isWithin, under } from "../../system/paths.ts";
import { shellWord } from "../../system/shell-words.ts";
import { cached } from "../../system/values.ts";

import { asArgument, BUILTIN, describeSource, localPath } from "./address.ts";
import { type Arrival, arrive } from "./arrival.ts";
import { discover, offersAt } from "./find/discover.ts";
import type { Offer, Troubles } from "./find/offer.ts";
import { placed } from "./find/survey.ts";
import { baseFile, identityOf, recall } from "./keepsakes.ts";
import { type LockEntry, splitPart } from "./lock.ts";
import type { Session } from "./session.ts";
import type { SourceTree } from "./tree.ts";

const discovered = new WeakMap<SourceTree, Offer[]>();

/** The item that an entry names or, if it has moved within the source, the only one of its name. */
function locate({ workspace: { catalogue } }: Session, tree: SourceTree, id: string, entry: LockEntry): Offer {
  const { kind, name } = splitPart(id)!;
  const { path, key } = entry;
  const troubles: Troubles = { errors: [], warnings: [] };
  if (path !== undefined && (tree.isFolder(path) || tree.file(path))) {
    const offers = offersAt(tree, kind, path, catalogue, troubles);
    const found = offers.find((offer) => offer.key === key);
    if (found) return found;
  }
  const [fault] = troubles.errors;
  if (fault) throw new LoadoutError("invalid", fault.message, placed(entry, fault));
  const wanted = entry.name ?? name;
  const [moved, ...others] = cached(discovered, tree, () => discover(tree, "", catalogue, troubles)).filter(
    (offer) =>
      offer.kind === kind && (offer.name === wanted || (path === undefined && tree.nameOf(offer.path) === wanted)),
  );
  if (moved && (others.length === 0 || path === undefined)) return moved;
  throw new LoadoutError("invalid", tree.faults.get(path ?? "") ?? "the source no longer has it", {
    path: describeSource(entry),
    hint: `The hub's copy is left as it is; \`loadout remove ${shellWord(id)}\` drops it.`,
  });
}

async function fetchItem(session: Session, id: string, entry: LockEntry, from: Origin): Promise<Arrival> {
  const tree = await session.fetcher.tree(from, session.partsOf(entry));
  const listed = { origin: entry, tree, offer: locate(session, tree, id, entry), name: splitPart(id)!.name };
  return arrive(session, listed, entry);
}

/** Exactly what an entry pins, checked against its hash. */
export async function pinned(session: Session, id: string, entry: LockEntry): Promise<Arrival> {
  const { type, commit, version } = entry;
  const verified = async (from: Origin) => {
    const arrival = await fetchItem(session, id, entry, from);
    if (arrival.entry.hash === entry.hash) return arrival;
    throw new LoadoutError("invalid", "what the source has does not match the hash in the lock, so it was not taken", {
      path: describeSource(entry),
      hint: `If the source is meant to have changed, \`loadout update ${shellWord(id)}\` shows how.`,
    });
  };
  const first = verified(type === "registry" ? { ...entry, ref: version } : entry);
  if (type !== "folder" || commit === undefined) return first;
  // A folder that is a repository still has what was pinned in its history.
  return first.catch(() => verified({ ...entry, type: "git" }).catch(() => first));
}

/** Whether a path on this machine is part of what everyone who clones the project gets. */
export function isShared({ workspace: { host, site } }: Session, local: string, path = ""): boolean {
  const item = under(local, path);
  const real = realpathSync(existsSync(item) ? item : local);
  if (!isWithin(site.root!, real) || /(?:^|[\\/])\.git(?:[\\/]|$)/i.test(real.slice(site.root!.length))) return false;
  return real === site.root || gitIgnored(host, site.root!, [real]).size === 0;
}

/**
 * The item as its source has it now. Anyone can write a project's lock, so a private path in it is followed only if
 * this user took the item from there, or if the lock's hash shows that its author knew what is there.
 */
export async function latest(session: Session, id: string, entry: LockEntry): Promise<Arrival> {
  const { workspace } = session;
  const { host, site } = workspace;
  const fetching = () => fetchItem(session, id, entry, { ...entry, commit: undefined });
  const local = site.root === undefined || entry.source === BUILTIN ? undefined : localPath(host, site, entry);
  if (local === undefined || !existsSync(local) || isShared(session, local, entry.path)) return fetching();
  if (recall(baseFile(workspace, id))?.source === identityOf(workspace, entry)) return fetching();
  const proof = entry.type === "git" ? pinned(session, id, entry) : fetching();
  if (
    await proof.then(
      (arrival) => arrival.entry.hash === entry.hash,
      () => false,
    )
  )
    return fetching();
  throw new LoadoutError("untrusted", "the lock names a private path on this machine, which you have not added", {
    path: local,
    hint: `If it is meant to come into the project, run \`loadout add ${shellWord(asArgument(host, site, entry))}\`.`,
  });
}
