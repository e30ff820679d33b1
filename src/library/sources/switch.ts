import { wholeHash } from "../../hub/origin.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { defined } from "../../system/values.ts";
import { parseAddress, sourceKey } from "./address.ts";
import { changeOf } from "./arrival.ts";
import { labelOf, putAside, replaceWith } from "./clash.ts";
import { carryOut } from "./commit.ts";
import { compare, type Content, renamed } from "./content.ts";
import { versionStep } from "./header.ts";
import { asideFile, baseFile, type Keepsake, recall } from "./keepsakes.ts";
import { type LockEntry, splitPart } from "./lock.ts";
import { baseOf, bringSupport } from "./revise.ts";
import {
  type Accept,
  emptyReport,
  openSessions,
  resolveId,
  type Session,
  type SourceOptions,
  type SourceReport,
} from "./session.ts";
import { pinned } from "./upstream.ts";

/** Something else that could have an item's name. With `alias` it is in the hub under that id. */
interface Candidate {
  entry?: LockEntry;
  alias?: string;
}

function candidatesFor({ workspace, lock }: Session, id: string): Candidate[] {
  const { kind, name } = splitPart(id)!;
  const beside = [...lock.items].filter(
    ([other, entry]) => other.startsWith(`${kind}/`) && other !== id && entry.name === name,
  );
  return [
    ...(lock.alternatives.get(id) ?? []).map((entry) => ({ entry })),
    ...beside.map(([alias, entry]) => ({ entry, alias })),
    ...(recall(asideFile(workspace, id)) ? [{}] : []),
  ];
}

function choose(session: Session, id: string, word: string | undefined): Candidate {
  // One of the user's own that has traded its name away has no entry to tell so, and is named outright.
  const isRival =
    word !== undefined && word !== id && session.ids.includes(word) && splitPart(word)!.kind === splitPart(id)!.kind;
  if (isRival) return { alias: word };
  const { host, site } = session.workspace;
  const candidates = candidatesFor(session, id);
  if (candidates.length === 0)
    throw new LoadoutError("invalid", `${id} has no other source`, {
      hint: "`loadout add` an item of the same name first.",
    });
  const key =
    word === undefined ? undefined : attempt([], "", () => sourceKey(host, site, parseAddress(host, site, word)));
  const matches = candidates.filter(
    ({ entry, alias }) =>
      word === undefined || [labelOf(entry), alias].includes(word) || (entry && sourceKey(host, site, entry) === key),
  );
  if (matches.length === 1) return matches[0]!;
  const commands = candidates.map(
    ({ entry, alias }) => `\`loadout switch ${shellWord(id)} ${shellWord(alias ?? labelOf(entry))}\``,
  );
  throw new LoadoutError("usage", `say which source of ${id} to switch to`, { hint: `Run ${commands.join(" or ")}.` });
}

function place(session: Session, id: string, content: Content, entry: LockEntry | undefined, base?: Keepsake): void {
  const [seen, path] = [session.holdings.read(id), session.holdings.pathOf(id)];
  const step = versionStep(session.lock.items.get(id)?.version, entry?.version);
  const shown = () => compare(path, seen ?? [], labelOf(entry), content);
  const change = { ...changeOf(session, id, "replace", entry), source: labelOf(entry), step, compare: shown };
  session.steps.set(id, { id, seen, content, entry, base, change });
}

/** Moves an item, with its local edits, to another name. */
async function move(session: Session, from: string, to: string): Promise<void> {
  const [{ kind, name: before }, { name: after }] = [splitPart(from)!, splitPart(to)!];
  const [content, locked] = [session.holdings.read(from), session.lock.items.get(from)];
  const base = content && locked && (await baseOf(session, from, locked, content));
  if (!content || (locked && !base))
    throw new LoadoutError("invalid", `${from} is not as its source has it`, { hint: "Run `loadout update` first." });
  const newBase = base && renamed(kind, base, before, after);
  const own = locked?.name ?? before;
  const entry = locked && defined({ ...locked, name: own === after ? undefined : own, hash: wholeHash(newBase!) });
  const source = recall(baseFile(session.workspace, from))?.source;
  place(session, to, renamed(kind, content, before, after), entry, newBase && { source, content: newBase });
}

/** Gives a name to another of the items that share it. Where both are in the hub, they trade names. */
export async function switchSource(
  host: Host,
  word: string,
  to: string | undefined,
  options: SourceOptions,
  show: Accept,
): Promise<SourceReport> {
  const report = emptyReport();
  const sessions = openSessions(host, options, report);
  if (report.errors.length > 0) return report;
  const id = resolveId(
    word,
    sessions.flatMap(({ ids }) => ids),
    "the hub has no item",
  );
  const session = sessions.findLast(({ ids }) => ids.includes(id))!;
  const { workspace, lock } = session;
  const { entry, alias } = choose(session, id, to);
  const aside = alias ? undefined : recall(asideFile(workspace, id, entry));
  if (alias) {
    await move(session, alias, id);
    await move(session, id, alias);
    if (!lock.items.has(id))
      session.note(
        alias,
        "is now your own one",
        `\`loadout switch ${shellWord(id)} ${shellWord(alias)}\` trades the names back.`,
      );
  } else if (aside) {
    const base = entry && (await baseOf(session, id, entry, aside.content));
    place(session, id, aside.content, entry, { source: aside.source, content: base ?? [] });
    putAside(session, id);
  } else {
    const arrival = await pinned(session, id, entry!);
    replaceWith(session, { ...arrival, entry: entry! }, session.holdings.read(id));
    if (entry!.plugin && !lock.items.has(entry!.plugin)) await bringSupport(session, arrival);
  }
  return carryOut(host, "switch", [session], report, options, show);
}
