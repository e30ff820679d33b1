import { join } from "node:path";
import { locateHubs, type Narrowing, type Site } from "../../hub/locate.ts";
import { distinctProblems } from "../../sync/report.ts";
import { Disk } from "../../system/disk.ts";
import { attempt, type Problem, toProblem } from "../../system/errors.ts";
import { exactHash } from "../../system/hash.ts";
import { type Host, stateFolder } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { unique, uniqueBy } from "../../system/values.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";
import { rank } from "../search/rank.ts";
import { type Address, asArgument, describeSource, localPath, parseAddress, sourceKey } from "../sources/address.ts";
import { Fetcher } from "../sources/fetch/fetcher.ts";
import { idOf, offersIn, pluginsElsewhere, withDistinctNames } from "../sources/find/survey.ts";
import { textIn } from "../sources/header.ts";
import { SOURCE_LIMITS } from "../sources/limits.ts";
import { type Part, readLock } from "../sources/lock.ts";
import { registryAddress, serversNamed } from "./registry.ts";
import { serverName } from "./server-json.ts";

const COLLECTIONS = [
  "anthropics/skills",
  "openai/skills",
  "vercel-labs/agent-skills",
  "obra/superpowers",
  "wshobson/agents",
  "VoltAgent/awesome-claude-code-subagents",
];
const CACHE_VERSION = 1;
const HOUR = 60 * 60 * 1000;
const MOST_WORDS = 4;

export interface RemoteHit {
  kind: Part;
  name: string;
  description: string;
  source: string;
  /** The command that installs it. */
  add: string;
}

/** One place to look. */
interface Shelf {
  label: string;
  key: string;
  /** How long an answer is reused. */
  keeps: number;
  list(): Promise<RemoteHit[]>;
}

function registryShelves(host: Host, text: string): Shelf[] {
  const label = registryAddress(host);
  const words = unique(text.toLowerCase().match(/[a-z0-9][\w./-]+/g) ?? []).slice(0, MOST_WORDS);
  return (label === "" ? [] : words).map((word) => ({
    label,
    key: `${label} ${word}`,
    keeps: HOUR,
    list: async () =>
      (await serversNamed(host, word)).map(({ name, description }) => ({
        kind: "mcp",
        name: serverName(name),
        description,
        source: `mcp:${name}`,
        add: `loadout add ${shellWord(`mcp:${name}`)}`,
      })),
  }));
}

function sourceShelf(host: Host, site: Site, address: Address): Shelf {
  const source = describeSource(address);
  const list = async () => {
    const fetched = await new Fetcher(host, site, { seconds: SOURCE_LIMITS.searchSeconds }).open(address);
    const command = `loadout add ${shellWord(asArgument(host, site, fetched.origin))}`;
    const hit = (kind: Part, name: string, description: string, id: string): RemoteHit => {
      return { kind, name, description, source, add: `${command} ${shellWord(id)}` };
    };
    const items = withDistinctNames(offersIn(fetched, BUILT_IN, { errors: [], warnings: [] }));
    return [
      ...items.map((listed) => hit(listed.offer.kind, listed.name, listed.offer.description, idOf(listed))),
      ...pluginsElsewhere(fetched).map(({ name, manifest }) =>
        hit("plugin", name, textIn(manifest.description) ?? "", `plugin/${name}`),
      ),
    ];
  };
  const key = JSON.stringify([sourceKey(host, site, address), address.ref, address.path || undefined]);
  return { label: source, key, keeps: localPath(host, site, address) === undefined ? 24 * HOUR : 0, list };
}

function sourceShelves(host: Host, narrowing: Narrowing, warnings: Problem[]): Shelf[] {
  const sites = locateHubs(host, narrowing);
  const shelf = (site: Site, label: string, address: () => Address) =>
    attempt(warnings, label, () => sourceShelf(host, site, address())) ?? [];
  const marketplaces = sites.flatMap((site) => {
    const lock = attempt(warnings, site.dir, () => readLock({ site, disk: new Disk(site.root) }));
    return [...(lock?.marketplaces ?? [])].flatMap(([name, origin]) => shelf(site, name, () => origin));
  });
  const collections = (host.env.LOADOUT_COLLECTIONS?.split(",") ?? COLLECTIONS)
    .filter((typed) => typed.trim() !== "")
    .flatMap((typed) => shelf(sites[0]!, typed, () => parseAddress(host, sites[0]!, typed)));
  return uniqueBy([...marketplaces, ...collections], ({ key }) => key);
}

/** When a place cannot be reached, its last answer is better than none. */
async function lookAt(host: Host, shelf: Shelf, warnings: Problem[]): Promise<RemoteHit[]> {
  const path = join(stateFolder(host), "remote", `${exactHash(shelf.key)}.json`);
  const read = () =>
    readStored<{ time: number; hits: RemoteHit[] }>(path, CACHE_VERSION, ({ hits }) => Array.isArray(hits));
  const cache = attempt([], path, read);
  if (cache && Math.abs(Date.now() - cache.time) < shelf.keeps) return cache.hits;
  try {
    const hits = await shelf.list();
    const stored = JSON.stringify({ version: CACHE_VERSION, time: Date.now(), hits });
    // A cache that cannot be saved only costs time.
    if (shelf.keeps > 0) attempt([], path, () => writePrivate(path, stored, false));
    return hits;
  } catch (error) {
    const { message } = toProblem(error, shelf.label);
    warnings.push({
      path: shelf.label,
      message: `${cache ? "an older listing was searched" : "not searched"}: ${message}`,
    });
    return cache?.hits ?? [];
  }
}

/** Looks through the MCP registry, the well-known collections and the marketplaces in the hubs' locks, best match first. */
export async function searchRemote(
  host: Host,
  narrowing: Narrowing,
  text: string,
): Promise<{ hits: RemoteHit[]; warnings: Problem[] }> {
  const warnings: Problem[] = [];
  const shelves = [...sourceShelves(host, narrowing, warnings), ...registryShelves(host, text)];
  const found = (await Promise.all(shelves.map((shelf) => lookAt(host, shelf, warnings)))).flat();
  // The registry also matches a publisher, which only the full name holds.
  const records = uniqueBy(found, ({ add }) => add).map((hit) => {
    return {
      name: hit.name,
      description: hit.description,
      tags: hit.source.startsWith("mcp:") ? [hit.source.slice("mcp:".length).split("/")[0]!] : [],
      hit,
    };
  });
  return { hits: rank(records, text).map(({ hit }) => hit), warnings: distinctProblems(warnings) };
}
