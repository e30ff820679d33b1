import { apiId } from "../../hub/items.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { parseReferences, referencesIn } from "../../hub/references.ts";
import { readSecrets } from "../../hub/secrets.ts";
import { findProvider, type Listed, modelRoster } from "../../models/roster.ts";
import { Stash } from "../../sync/adopt/stash.ts";
import { hubWrite } from "../../sync/plan/compare-value.ts";
import { transact } from "../../sync/run/transaction.ts";
import { placeSecret } from "../../sync/set-secret.ts";
import { speller } from "../../sync/settings-edit.ts";
import { plainTask } from "../../sync/task.ts";
import { Workspace } from "../../sync/workspace.ts";
import { parseConfig } from "../../system/edit/config.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";

/** `literal` is a key that stands in the hub's file, wholly or in part. */
export const KEY_SOURCES = ["none", "secret", "env", "file", "literal"] as const;

/** The reference that is the whole text, unless it has a default, which may be a key. */
function bareReference(text: string) {
  const [piece, ...more] = parseReferences(text);
  if (!piece || piece.kind === "text" || more.length > 0) return undefined;
  return piece.kind === "env" && piece.fallback ? undefined : piece;
}

/** Where a provider's key comes from. It reads none. */
export function keyOf(host: Host, { connection: { api_key } }: Listed) {
  const [first, ...more] = parseReferences(api_key ?? "");
  const piece = more.length === 0 && first?.kind !== "text" ? first : undefined;
  const source: (typeof KEY_SOURCES)[number] = piece?.kind ?? (api_key ? "literal" : "none");
  const missing =
    piece?.kind === "secret"
      ? attempt([], "", () => readSecrets(host).has(piece.name)) !== true
      : piece?.kind === "env" && piece.fallback === undefined && !host.env[piece.name];
  return { source, name: piece?.kind === "file" ? piece.path : piece?.name, missing };
}

const originOf = ({ base_url }: Listed["connection"]) => URL.parse(base_url)?.origin ?? base_url;

/** The secret that the provider names gets the key, unless that would send the key to another address too. */
function secretFor(host: Host, { name, site, connection }: Listed, all: Listed[], key: string): string {
  const piece = bareReference(connection.api_key ?? "");
  const elsewhere = all.map((other) => other.connection).filter((other) => originOf(other) !== originOf(connection));
  const isSentElsewhere = (secret: string) =>
    referencesIn(elsewhere).some((other) => other.kind === "secret" && other.name === secret);
  if (piece?.kind === "secret" && !isSentElsewhere(piece.name)) return piece.name;
  const stash = new Stash(host);
  stash.reserve(all.map((other) => other.connection));
  return stash.nameFor(site, name, "api_key", key, new Map());
}

/** `typed` is a key, or a reference to one. */
export async function replaceKey(host: Host, options: Narrowing, name: string, typed: string) {
  const key = typed.trim();
  if (key === "") throw new LoadoutError("usage", "no key was given");
  const roster = modelRoster(host, options);
  const provider = findProvider(roster, name);
  const { file: path, site, connection } = provider;
  const item = apiId(provider.name);
  // It could name a secret of the user's, which would be overwritten.
  if (!provider.isTrusted)
    throw new LoadoutError("untrusted", `${item} is the project's, and is not trusted`, { path });
  const secret = bareReference(key) ? undefined : secretFor(host, provider, [...roster.providers.values()], key);
  const placed = secret === undefined ? undefined : placeSecret(host, secret, key);
  const reference = secret === undefined ? key : `\${secret:${secret}}`;
  const { errors } = await transact(host, "provider key", () => {
    const workspace = new Workspace(host, site);
    const entry = parseConfig("yaml", workspace.file(path).text ?? "")[provider.name];
    if (entry === undefined) throw new LoadoutError("moved", `${item} was removed meanwhile`, { path });
    const slot = { key: [provider.name, ...speller(entry)(["api_key"])] };
    const writes = [hubWrite(workspace, path, slot, reference)];
    const edits =
      connection.api_key === reference ? [] : [plainTask(workspace, item, { path, action: "update", writes })];
    return { hubs: [{ workspace, tasks: [...(placed?.tasks(workspace) ?? []), ...edits] }] };
  });
  return { store: placed?.store, errors };
}
