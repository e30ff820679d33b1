import { join } from "node:path";
import type { Defined } from "../../hub/items.ts";
import { connectionOf } from "../../hub/servers.ts";
import { maskPlainTokens } from "../../hub/tokens.ts";
import { cachedListing } from "../../mcp/listing-cache.ts";
import { sourceOf } from "../../mcp/roster.ts";
import type { Listing, Source } from "../../mcp/types.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { valueHash } from "../../system/hash.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { inParallel } from "../../system/parallel.ts";
import { shellWord } from "../../system/shell-words.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import type { Plan } from "../plan/settle.ts";
import type { Workspace } from "../workspace.ts";
import { keepSnapshot, readSnapshot } from "./snapshot.ts";

const VERSION = 1;
const TIMEOUT_MS = 30_000;
/** A server that took this long to fail is left alone for a while. One that fails at once is asked on every sync. */
const SLOW_MS = 5000;
const REST_MS = 15 * 60_000;
const AT_ONCE = 4;

type Failures = Record<string, { message: string; retryAt: number }>;

const failuresFile = (host: Host) => join(stateFolder(host), "unlisted.json");
const keyOf = ({ name, hubDir, server }: Source) => valueHash([hubDir, name, connectionOf(server)]);

const readFailures = (host: Host): Failures =>
  attempt([], "", () => readStored<{ servers?: Failures }>(failuresFile(host), VERSION))?.servers ?? {};

/** What is known of a server's tools without starting it. */
export function knownListing(workspace: Workspace, item: Defined): Listing | undefined {
  const { host, site } = workspace;
  const read = () => cachedListing(host, sourceOf(host, site, item)) ?? readSnapshot(workspace, item)?.listing;
  return attempt([], "", read);
}

function whyUnlisted({ workspace: { host } }: Plan, { id, file }: Defined, source: Source, effect: string): Problem {
  const failure = readFailures(host)[keyOf(source)];
  const message = `${id}: its tools are not known${failure ? ` (${failure.message})` : " yet"}, so ${effect}`;
  const retry = failure
    ? `Mend the server, and run \`loadout sync --force ${shellWord(id)}\`.`
    : "`loadout sync` asks the server.";
  return { path: file, message, hint: source.isTrusted ? retry : "Run `loadout trust`, then `loadout sync`." };
}

/**
 * A server's tools, for files that are written from them. They are kept in a snapshot, which a project commits, until
 * the server's entry changes or `sync --force ITEM` asks again. `effect` is what it means if they are not known.
 */
export function listingFor(plan: Plan, item: Defined, effect: string): Listing | undefined {
  const { workspace } = plan;
  const { host, site } = workspace;
  const source = sourceOf(host, site, item);
  const snapshot = readSnapshot(workspace, item);
  if (!plan.includes(item.id)) return snapshot?.listing;
  if (plan.rewritesOriginals) plan.unlisted.push(source);
  if (site.root && snapshot?.isCurrent && !plan.rewritesOriginals) return snapshot.listing;
  const listing = cachedListing(host, source);
  if (listing) return keepSnapshot(plan, item, maskPlainTokens(listing));
  if (!snapshot?.isCurrent && !plan.rewritesOriginals) plan.unlisted.push(source);
  if (!snapshot) plan.warnings.push(whyUnlisted(plan, item, source, effect));
  return snapshot?.listing;
}

export function dueForListing(host: Host, plans: Plan[], force = false): Source[] {
  const sources = plans.flatMap(({ unlisted }) => unlisted).filter(({ isTrusted }) => isTrusted);
  const failures = sources.length > 0 && !force ? readFailures(host) : {};
  return sources.filter((source) => (failures[keyOf(source)]?.retryAt ?? 0) <= Date.now());
}

/** Starts each server to list its tools, so that the next plan writes whole skills. Returns what failed. */
export async function listForSkills(host: Host, sources: Source[], refresh = false): Promise<Problem[]> {
  const { listTools } = await import("../../mcp/listing.ts");
  const failures = readFailures(host);
  const problems: Problem[] = [];
  const hadFailures = Object.keys(failures).length > 0;
  const list = async (source: Source) => {
    const started = Date.now();
    const { problem } = await listTools(host, source, { refresh, timeout: source.server.timeout ?? TIMEOUT_MS });
    const retryAt = Date.now() - started > SLOW_MS ? Date.now() + REST_MS : 0;
    if (problem) problems.push(problem);
    if (problem) failures[keyOf(source)] = { message: problem.message, retryAt };
    else delete failures[keyOf(source)];
  };
  await inParallel(sources, list, AT_ONCE);
  const save = () => writePrivate(failuresFile(host), JSON.stringify({ version: VERSION, servers: failures }), false);
  if (hadFailures || problems.length > 0) attempt([], "", save);
  return problems;
}
