import type { Comparison } from "../../sync/report.ts";
import { describeSource } from "./address.ts";
import { admit, type Arrival, changeOf } from "./arrival.ts";
import { compare, type Content } from "./content.ts";
import { compareVersions, factsOf, versionStep } from "./header.ts";
import { asideFile, baseFile, identityOf, recall } from "./keepsakes.ts";
import type { LockEntry } from "./lock.ts";
import type { Session } from "./session.ts";
import { childOf } from "./tree.ts";

export const CHOICES = ["keep", "replace", "both", "higher"] as const;
export type Choice = (typeof CHOICES)[number];

/** What an item without a source goes by. */
export const OWN = "own";

export const labelOf = (entry?: LockEntry) => (entry ? describeSource(entry) : OWN);

interface Side {
  source: string;
  version?: string;
}

/** Two different items of one name. */
export interface Clash {
  id: string;
  held: Side;
  offered: Side;
  /** The choice that ends with the higher version, if one is higher. */
  higher?: "keep" | "replace";
  /** The name that the offered one gets if both are kept. */
  alias: string;
  compare(): Comparison[];
}

export const describeSide = ({ source, version }: Side) =>
  (source === OWN ? "your own" : `the one from ${source}`) + (version ? ` (${version})` : "");

export function clashOf(session: Session, { id, entry, content }: Arrival, seen: Content, alias: string): Clash {
  const locked = session.lock.items.get(id);
  const held = { source: labelOf(locked), version: locked?.version ?? factsOf(seen).version };
  const offered = { source: labelOf(entry), version: entry.version };
  const order = compareVersions(offered.version, held.version);
  const shown = () => compare(session.holdings.pathOf(id), seen, childOf(offered.source, entry.path ?? ""), content);
  return { id, held, offered, higher: order === 0 ? undefined : order > 0 ? "replace" : "keep", alias, compare: shown };
}

/** The other sources of a name, once `leaving` has joined them and `entering` has left them. */
export function alternativesAfter({ workspace, lock }: Session, id: string, leaving?: LockEntry, entering?: LockEntry) {
  const moving = [leaving, entering].flatMap((entry) => (entry ? identityOf(workspace, entry) : []));
  const others = (lock.alternatives.get(id) ?? []).filter((entry) => !moving.includes(identityOf(workspace, entry)));
  return leaving ? [...others, leaving] : others;
}

/** Makes a step that replaces an item put it aside first, edits and all, so that `switch` can bring it back. */
export function putAside(session: Session, id: string): void {
  const { workspace, lock } = session;
  const step = session.steps.get(id)!;
  const leaving = lock.items.get(id);
  step.alternatives = alternativesAfter(session, id, leaving, step.entry);
  step.aside = new Map([[asideFile(workspace, id, step.entry), undefined]]);
  const source = recall(baseFile(workspace, id))?.source;
  if (step.seen) step.aside.set(asideFile(workspace, id, leaving), { source, content: step.seen });
}

export function replaceWith(session: Session, arrival: Arrival, seen: Content | undefined): void {
  const { id, entry, content } = arrival;
  const path = session.holdings.pathOf(id);
  const step = versionStep(session.lock.items.get(id)?.version ?? factsOf(seen ?? []).version, entry.version);
  const shown = () => compare(path, seen ?? [], labelOf(entry), content);
  admit(session, arrival, seen, { ...changeOf(session, id, "replace", entry), step, compare: shown });
  putAside(session, id);
}
