import { join } from "node:path";
import { API, apiId, apiNameIn } from "../../../hub/items.ts";
import { type Connection, readProvider } from "../../../hub/providers.ts";
import { parseReferences, type Piece, writeReferences } from "../../../hub/references.ts";
import { attempt, type Problem } from "../../../system/errors.ts";
import type { Host } from "../../../system/host.ts";
import { shellWord } from "../../../system/shell-words.ts";
import { cached, defined, unique } from "../../../system/values.ts";
import { ENTRY } from "../../../targets/switching/switchable.ts";
import { hubWrite } from "../../plan/compare-value.ts";
import { type PlacedSecret, placeSecret } from "../../set-secret.ts";
import { plainTask, type Task } from "../../task.ts";
import type { Workspace } from "../../workspace.ts";
import type { Skipped } from "../found.ts";
import type { Adopted } from "../intake.ts";
import type { Stash } from "../stash.ts";
import { addressOf, whyNot } from "./connection.ts";
import type { FoundProvider } from "./in-tools.ts";
import { type Merged, mergeProviders } from "./merge.ts";
import { nameFor } from "./names.ts";

/** The plan that the providers are added to. */
interface Adoption {
  workspace: Workspace;
  stash: Stash;
  tasks: Task[];
  adopted: Map<Task, Adopted>;
}

interface Notes {
  skipped: Skipped[];
  errors: Problem[];
}

export interface ProviderOptions {
  items?: string[];
  /** Only what this tool holds. */
  from?: string;
  keepKey: KeyKeeper;
}

export type KeyKeeper = (workspace: Workspace, name: string, value: string) => Task[];

/** A plan may be made several times, and each key goes to the keychain once. A dry run stores none. */
export function keyKeeper(host: Host, dryRun = false): KeyKeeper {
  const placed = new Map<string, PlacedSecret>();
  return (workspace, name, value) =>
    dryRun ? [] : cached(placed, `${name} ${value}`, () => placeSecret(host, name, value)).tasks(workspace);
}

/** The connection with a reference in place of each key. Whatever is typed out in `api_key` is one, however short. */
function withoutKeys({ workspace: { site }, stash }: Adoption, { name, connection }: Merged) {
  const secrets = new Map<string, string>();
  const hide = (piece: Piece): Piece =>
    piece.kind === "text" ? { kind: "secret", name: stash.nameFor(site, name, "API_KEY", piece.text, secrets) } : piece;
  const api_key = connection.api_key && writeReferences(parseReferences(connection.api_key).map(hide));
  const hidden: Connection = stash.hide(site, name, defined({ ...connection, api_key }), secrets);
  return { hidden, secrets };
}

function take(adoption: Adoption, merged: Merged, keepKey: KeyKeeper): void {
  const { workspace, stash, tasks, adopted } = adoption;
  const { name, copies, held } = merged;
  const { hidden, secrets } = withoutKeys(adoption, merged);
  readProvider(name, hidden);
  const [item, path] = [apiId(name), held?.file ?? join(workspace.site.dir, API, `${name}.yaml`)];
  const write = (key: string[], value: unknown) => hubWrite(workspace, path, { key }, value);
  const headers = hidden.headers && { ...held?.connection.headers, ...hidden.headers };
  const writes = held
    ? Object.entries(defined({ api_key: hidden.api_key, headers })).map(([key, value]) => write([name, key], value))
    : [write([name], hidden)];
  const [action, from] = [held ? "update" : "create", unique(copies.map((copy) => copy.from))] as const;
  const task = plainTask(workspace, item, { path, action, writes });
  tasks.push(...[...secrets].flatMap(([secret, value]) => keepKey(workspace, secret, value)), task);
  stash.keep(secrets);
  const model = copies.find((copy) => copy.model)?.model;
  const sources = unique(copies.map((copy) => copy.path));
  adopted.set(task, {
    item,
    kind: API,
    name,
    scope: workspace.site.scope,
    action,
    path,
    from,
    sources,
    model: model && `${name}/${model}`,
  });
}

function whyLeft({ hub }: Workspace, { name, copies, hasOtherKey }: Merged, isNamed: boolean): string | undefined {
  const command = `\`loadout adopt ${shellWord(apiId(name))} --from ${copies[0]!.from}\``;
  if ([...hub.api.broken.keys()].some((broken) => broken.toLowerCase() === name))
    return "the hub's file for it has to be mended first";
  if (isNamed) return undefined;
  if (hasOtherKey) return `the hub has it with another key; ${command} takes this one`;
  return copies.every(({ isInShell }) => isInShell)
    ? `only this shell's variables set it; ${command} takes it`
    : undefined;
}

/** Plans the hub's new providers, and switches nothing. Returns the ids of all that were found or that the hub has. */
export function takeProviders(
  adoption: Adoption,
  { skipped, errors }: Notes,
  found: FoundProvider[],
  { items, from, keepKey }: ProviderOptions,
): string[] {
  const { workspace, stash } = adoption;
  const { host, hub } = workspace;
  const isFrom = (copy: FoundProvider) => (from ?? copy.from) === copy.from;
  const isWanted = (item: string) => items?.includes(item) ?? true;
  const known = [...hub.api.providers.keys()].map(apiId);
  const usable = found.filter((copy) => {
    if (copy.label === ENTRY) return false;
    const reason = whyNot(host, copy);
    if (!reason) return true;
    const item = copy.listedAs ?? apiId(nameFor(copy.label, addressOf(host, copy), copy.from));
    known.push(item);
    if (isFrom(copy) && isWanted(item)) skipped.push({ item, path: copy.path, reason });
    return false;
  });

  // A secret that the hub names but this machine lacks would hand its new value to that other provider.
  stash.reserve([...hub.api.providers.values()].map(({ connection }) => connection));
  const chosenFirst = usable.toSorted((a, b) => Number(isFrom(b)) - Number(isFrom(a)));
  for (const merged of mergeProviders(workspace, chosenFirst)) {
    const { name, copies, connection, held, hasOtherKey } = merged;
    const [item, { path }] = [apiId(name), copies[0]!];
    known.push(item);
    const hasNews = !held || (hasOtherKey && (connection.api_key ?? connection.headers));
    if (!hasNews || !isWanted(item) || !copies.some(isFrom)) continue;
    const reason = whyLeft(workspace, merged, items !== undefined);
    if (reason) skipped.push({ item, path, reason });
    else attempt(errors, path, () => take(adoption, merged, keepKey));
  }
  return known;
}

export const wantsProviders = (items: string[] | undefined) => items?.some(apiNameIn) ?? true;
