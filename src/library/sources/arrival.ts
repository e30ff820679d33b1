import { keyedItem } from "../../hub/defined.ts";
import { slug } from "../../hub/items.ts";
import { wholeHash } from "../../hub/origin.ts";
import { fieldName } from "../../hub/references.ts";
import { serverRefusal } from "../../hub/team/policy.ts";
import { MASK, replaceTokens, secretIn } from "../../hub/tokens.ts";
import { LoadoutError, type Problem, toProblem } from "../../system/errors.ts";
import { freeName } from "../../system/text.ts";
import { append, cached, defined, type Fields } from "../../system/values.ts";
import { variableName } from "../remote/server-json.ts";
import { describeSource, withoutCredentials } from "./address.ts";
import { byName, type Content, differs, entryContent, renamed } from "./content.ts";
import { pluginOffer } from "./find/folders.ts";
import { type Listed, placed } from "./find/survey.ts";
import { fetchedFrom, identityOf } from "./keepsakes.ts";
import { type LockEntry, splitPart } from "./lock.ts";
import { PLUGIN_ROOT, usesPluginRoot, withPluginRoot } from "./plugin-root.ts";
import { type Finding, review } from "./review.ts";
import type { ItemChange, Session } from "./session.ts";

/** An item from a source, exactly as one hub would hold it. */
export interface Arrival {
  id: string;
  content: Content;
  entry: LockEntry;
  secrets: Map<string, string>;
  /** What the review cannot see in the content, because it was changed on the way. */
  findings: Finding[];
  notes: Problem[];
  /** The plugin's files that it runs. */
  support?: Listed;
}

export const entryOf = ({ origin, tree, offer }: Listed): Omit<LockEntry, "hash"> =>
  defined({
    type: origin.type,
    source: withoutCredentials(origin.source),
    ref: origin.ref,
    commit: tree.commit,
    path: offer.path,
    key: offer.key,
    version: offer.version,
  });

/** Two sources may each have a plugin of one name. */
function pluginIdFor(session: Session, support: Listed): string {
  const { workspace, lock, holdings, pluginIds } = session;
  const identity = identityOf(workspace, entryOf(support));
  return cached(pluginIds, identity, () => {
    const locked = [...lock.items].find(
      ([id, entry]) => id.startsWith("plugin/") && identityOf(workspace, entry) === identity,
    );
    const isTaken = (id: string) =>
      lock.items.has(id) || [...pluginIds.values()].includes(id) || workspace.disk.has(holdings.pathOf(id));
    return locked?.[0] ?? freeName(`plugin/${support.name}`, isTaken);
  });
}

function anchored(session: Session, listed: Listed, data: Fields, arrival: Arrival, plugin?: string): Fields {
  const { offer, tree } = listed;
  const { root } = offer;
  // Without the plugin's files there is nothing to point at, and the review tells so.
  if (!usesPluginRoot(data) || root === undefined || listed.origin.type === "file") return data;
  const files = pluginOffer(tree, root);
  const support = { ...listed, offer: files, name: files.name };
  arrival.entry.plugin = plugin ?? pluginIdFor(session, support);
  arrival.support = { ...support, name: splitPart(arrival.entry.plugin)!.name };
  const isPassed = tree
    .below(root)
    .some((path) => !/\.(?:md|json)$/i.test(path) && tree.files.get(path)!.bytes().includes(PLUGIN_ROOT));
  const { host, site } = session.workspace;
  return withPluginRoot(host, site, offer.kind === "hook" ? "hook" : "mcp", data, arrival.support.name, isPassed);
}

/** A project's hub is shared, so it gets a variable. The names depend on the source alone, as the lock's hash must. */
function withoutTokens({ workspace: { site } }: Session, server: string, data: Fields, arrival: Arrival): Fields {
  const tokens = new Map<string, string>();
  return replaceTokens(data, (literal, label, path) => {
    const token = secretIn(literal);
    const stem = variableName(site.root ? "" : "added", slug(server), label || "token");
    let name = stem;
    for (let count = 2; (tokens.get(name) ?? token) !== token; count += 1) name = `${stem}_${count}`;
    tokens.set(name, token);
    if (!site.root) arrival.secrets.set(name, token);
    const outcome = site.root
      ? `the hub gets \${${name}}, which you have to set`
      : `it goes to the secret store as ${name}`;
    arrival.findings.push({
      item: arrival.id,
      sort: "secret",
      detail: `has a literal token, ${MASK}, in ${fieldName(path)}; ${outcome}`,
    });
    return site.root ? `\${${name}}` : `\${secret:${name}}`;
  });
}

function readOffer({ offer, origin }: Listed, notes: Problem[]): Content {
  try {
    return offer.read(notes);
  } catch (cause) {
    const fault = toProblem(cause, offer.path);
    throw new LoadoutError(
      cause instanceof LoadoutError ? cause.code : "invalid",
      fault.message,
      placed(origin, fault),
    );
  }
}

/** `locked` is the entry that the item has had so far. */
export function arrive(session: Session, listed: Listed, locked?: LockEntry): Arrival {
  const { offer, name, origin } = listed;
  const id = `${offer.kind}/${name}`;
  if (!splitPart(id)) throw new LoadoutError("invalid", `${JSON.stringify(name)} cannot be used as a name`);
  const notes: Problem[] = [];
  // An entry that came from another manager's lock may have a name of its own, with the files as they were.
  const isRenamed = name !== offer.name && offer.kind !== "plugin" && (!locked || locked.name !== undefined);
  const files = readOffer(listed, notes);
  let content = renamed(offer.kind, files, offer.name, isRenamed ? name : offer.name);
  const entry = defined({ ...entryOf(listed), name: isRenamed ? offer.name : undefined, hash: "" });
  const arrival: Arrival = {
    id,
    content,
    entry,
    secrets: new Map(),
    findings: [],
    notes: notes.map((note) => placed(origin, note)),
  };
  const data = content[0]?.data;
  if (data) {
    const pointed = anchored(session, listed, data, arrival, locked?.plugin);
    content = entryContent(offer.kind === "mcp" ? withoutTokens(session, offer.name, pointed, arrival) : pointed);
  }
  if (content.length === 0) throw new LoadoutError("invalid", "the source has no files for it");
  return { ...arrival, content, entry: { ...entry, hash: wholeHash(content) } };
}

export function changeOf(session: Session, id: string, action: ItemChange["action"], entry?: LockEntry): ItemChange {
  const where = { scope: session.workspace.site.scope, path: session.holdings.pathOf(id) };
  return {
    item: id,
    action,
    ...where,
    source: entry && describeSource(entry),
    commit: entry?.commit,
    version: entry?.version,
  };
}

/** Decides that the hub is to hold `content`, and reviews whatever of the arrival is new to it. */
export function admit(
  session: Session,
  arrival: Arrival,
  seen: Content | undefined,
  change: ItemChange,
  content = arrival.content,
): void {
  const { id, entry, secrets } = arrival;
  const { report, workspace } = session;
  const { kind, name } = splitPart(id)!;
  const server = kind === "mcp" && keyedItem(kind, change.path, [name], content[0]!.data, workspace.catalogue).item;
  const refusal = server && serverRefusal(session.policies, server);
  if (refusal) throw refusal;
  const [before, after] = [byName(seen), byName(content)];
  const fresh = arrival.content.filter((piece) => differs(before.get(piece.name), after.get(piece.name)));
  append(report.review, review(workspace.host, id, kind, arrival.content, fresh), arrival.findings);
  append(report.warnings, arrival.notes);
  session.steps.set(id, { id, seen, content, entry, base: fetchedFrom(workspace, arrival), secrets, change });
}
