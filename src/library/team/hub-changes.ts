import { dirname, posix } from "node:path";
import { keyedEntries } from "../../hub/defined.ts";
import { API, FOLDERS, isKeyedKind, KINDS } from "../../hub/items.ts";
import type { Site } from "../../hub/locate.ts";
import { referencesIn, writeReferences } from "../../hub/references.ts";
import { maskPlainTokens } from "../../hub/tokens.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { under } from "../../system/paths.ts";
import { decode } from "../../system/text.ts";
import { append, asMap, cached, type Fields, unique } from "../../system/values.ts";
import { byName, compare, type Content, differs, entryContent, isAlike, type Piece } from "../sources/content.ts";
import { splitPart } from "../sources/lock.ts";
import { type Finding, review } from "../sources/review.ts";
import type { Step } from "../sources/session.ts";

/** By id: each item of a hub, and as `file/PATH` each file that is part of none. */
export type Parted = Map<string, { path: string; content: Content }>;

const kindIn = (folder?: string) => [...KINDS, API as typeof API].find((one) => FOLDERS[one] === folder) ?? "file";

/** What a file of servers, hooks or providers defines. None for any other file, or one that cannot be read. */
export function entriesIn({ name, bytes }: Piece): { id: string; at: string[]; data: Fields }[] | undefined {
  const kind = kindIn(/^([^/]+)\/[^/]+\.ya?ml$/i.exec(name)?.[1]);
  if (!isKeyedKind(kind) && kind !== API) return undefined;
  const file = attempt([], "", () => readYaml(decode(bytes)).value);
  if (!file) return undefined;
  const entries = isKeyedKind(kind) ? keyedEntries(kind, file) : keyedEntries("hook", file);
  return entries.map(({ at, raw }) => ({ id: `${kind}/${at.at(-1)!}`, at, data: asMap(raw) }));
}

/** Sorts a hub's files, which lie or will lie in `dir`, into its items. Nothing is checked, and nothing left out. */
export function itemsAmong(dir: string, files: Content): Parted {
  const parted: Parted = new Map();
  const named = byName(files);
  for (const file of files) {
    // What a link leads to is what will run.
    const piece = file.link === undefined ? file : (linkedBy(named, file) ?? file);
    const [top, first = "", ...rest] = file.name.split("/");
    const kind = kindIn(top);
    const path = under(dir, file.name);
    const entries = entriesIn({ ...piece, name: file.name });
    if (entries) for (const { id, data } of entries) parted.set(id, { path, content: entryContent(data) });
    else if (kind === "skill" && rest.length > 0) {
      const skill = cached(parted, `skill/${first}`, () => ({ path: under(dir, `${top}/${first}`), content: [] }));
      skill.content.push({ ...file, name: rest.join("/") });
    } else if (["rule", "agent", "command"].includes(kind) && /\.md$/i.test(file.name))
      parted.set(`${kind}/${[first, ...rest].join("/").slice(0, -3)}`, { path, content: [{ ...piece, name: "" }] });
    else parted.set(`file/${file.name}`, { path, content: [{ ...file, name: file.name.split("/").at(-1)! }] });
  }
  return parted;
}

const linkedBy = (named: Map<string, Piece>, { name, link }: Piece) => named.get(posix.join(name, "..", link!));

function findingsIn(host: Host, id: string, content: Content, fresh: Piece[]): Finding[] {
  const data = content[0]?.data;
  if (id.startsWith(`${API}/`)) {
    const keys = unique(referencesIn(data).map((piece) => writeReferences([piece])));
    const given = keys.length > 0 ? `, and is given ${keys.join(", ")}` : "";
    return [{ item: id, sort: "server", detail: `connects to ${maskPlainTokens(String(data?.base_url))}${given}` }];
  }
  // An entry that cannot be read does not run either, and loading the hub reports it.
  return attempt([], "", () => review(host, id, splitPart(id)?.kind ?? "plugin", content, fresh)) ?? [];
}

/** What differs between two versions of a hub, as `add` and `update` show it, with what is new in it that can run. */
export function hubChanges(host: Host, { scope }: Site, before: Parted, after: Parted) {
  const steps: Step[] = [];
  const findings: Finding[] = [];
  for (const id of unique([...before.keys(), ...after.keys()]).sort()) {
    const [old, now] = [before.get(id), after.get(id)];
    if (old && now && isAlike(old.content, now.content)) continue;
    const { path } = (now ?? old)!;
    const had = byName(old?.content);
    const fresh = now?.content.filter((piece) => differs(had.get(piece.name), piece)) ?? [];
    if (now) append(findings, findingsIn(host, id, now.content, fresh));
    // Settings, and what declares code, have no other review than their text.
    const isShown = now && (old || /^file\/(?:[^/]*\.yaml|skills\/[^/]*\.ya?ml)$/i.test(id));
    const folder = id.startsWith("file/") ? dirname(path) : path;
    const diff = isShown ? () => compare(folder, old?.content ?? [], folder, now.content) : undefined;
    const action = !now ? "delete" : old ? "update" : "create";
    const change = { item: id, action, scope, path, compare: diff } as const;
    steps.push({ id, seen: old?.content, content: now?.content, entry: undefined, change });
  }
  return { steps, findings };
}
