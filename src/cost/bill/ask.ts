import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pruneCache } from "../../hub/retention.ts";
import { cachedListing, listingFile, readListing } from "../../mcp/listing-cache.ts";
import { type ListOptions, listTools } from "../../mcp/listing.ts";
import type { Listed, Source } from "../../mcp/types.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { inParallel } from "../../system/parallel.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { isFields } from "../../system/values.ts";

const VERSION = 1;
const WAIT_MS = 15_000;
const LONG_WAIT_MS = 30_000;
/** These may have to download the server first. */
const FETCHERS = /^(?:npx|npm|pnpx|pnpm|yarn|bunx|deno|uvx|uv|pipx|docker|podman)(?:\.\w+)?$/i;
/** A failure that took this share of the wait is remembered. A quicker one is cheap to repeat, and may be mended. */
const SLOW_SHARE = 1 / 3;
const REST_MINUTES = 15;
/** After this, a server no longer keeps the next one from starting. */
const TURN_MS = 3000;

interface Failure {
  failedAt: number;
  problem: Problem;
}

const RETRY = `It is left alone for ${REST_MINUTES} minutes. \`loadout cost --refresh\` asks now, and waits up to ${LONG_WAIT_MS / 1000} s.`;

const waitFor = ({ server }: Source, refresh?: boolean) =>
  refresh || FETCHERS.test(basename(server.command ?? "")) ? LONG_WAIT_MS : WAIT_MS;

/** A server's tools. One that is slow to fail holds up one bill, and not each that follows. */
export async function askServer(host: Host, source: Source, options: ListOptions = {}): Promise<Listed> {
  const { refresh, capabilities, timeout = waitFor(source, refresh) } = options;
  const cache = source.isTrusted ? attempt([], "", () => listingFile(host, source, capabilities)) : undefined;
  if (cache === undefined) return listTools(host, source, options);
  const path = join(stateFolder(host), "mcp", "failures", basename(cache));
  const unreadable: Problem[] = [];
  const failure = attempt(unreadable, path, () => readStored<Failure>(path, VERSION, (file) => isFields(file.problem)));
  const isStanding = ({ failedAt }: Failure) =>
    Date.now() - failedAt < REST_MINUTES * 60_000 && failedAt > (readListing(cache)?.listedAt ?? 0);
  if (failure && !refresh && isStanding(failure)) return { problem: failure.problem };

  const started = Date.now();
  const listed = await listTools(host, source, { ...options, timeout });
  if (!listed.problem || Date.now() - started < timeout * SLOW_SHARE || unreadable.length > 0) return listed;
  const problem = { ...listed.problem, hint: [listed.problem.hint, RETRY].filter(Boolean).join(" ") };
  attempt([], path, () =>
    writePrivate(path, JSON.stringify({ version: VERSION, failedAt: Date.now(), problem }), false),
  );
  pruneCache(host, dirname(path), VERSION);
  return { problem };
}

/** As `askServer`, but it goes by what the server last said, and starts nothing. */
export function recallServer(host: Host, source: Source, { capabilities }: ListOptions = {}): Promise<Listed> {
  const listing = source.isTrusted ? attempt([], "", () => cachedListing(host, source, capabilities)) : undefined;
  const problem = { path: source.file, message: `mcp/${source.name} has not been asked for its tools yet` };
  return Promise.resolve(listing ? { listing } : { problem });
}

/** Starts a few at a time, so that several servers that hang take little longer than one. */
export async function inTurns<T, R>(values: T[], work: (value: T) => Promise<R>): Promise<R[]> {
  const results: Promise<R>[] = [];
  await inParallel(values, (value) => {
    results.push(work(value));
    return Promise.race([results.at(-1), sleep(TURN_MS, undefined, { ref: false })]);
  });
  return Promise.all(results);
}
