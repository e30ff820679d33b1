import { createHash } from "node:crypto";
import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isByproduct } from "../hub/callables/files.ts";
import { isNarrowed, locateHubs, type Narrowing, possibleProject, type Site, userSite } from "../hub/locate.ts";
import { secretsFile } from "../hub/secrets.ts";
import { trustFile } from "../hub/trust.ts";
import { usageFolder } from "../models/usage-log.ts";
import { traceFolder } from "../runtime/traces/files.ts";
import { catalogueOfAll } from "../sync/hub-catalogue.ts";
import { History } from "../sync/run/history.ts";
import { breathe } from "../system/breathe.ts";
import { daemonFile } from "../system/daemon-record.ts";
import { Disk } from "../system/disk.ts";
import { attempt } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { namesInFolder } from "../system/looking.ts";
import { installedTools } from "../targets/detect.ts";
import { placesOf } from "../targets/places.ts";

// Change times are compared, since a watcher would need a handle for every folder of every skill and of its copies,
// which is more than systems allow by default, and misses a folder that is swapped or reached through a link.

/** `tools` is the tools' files and the undo history; `activity` is traces, usage and the log. */
export const TOPICS = ["hub", "tools", "activity"] as const;
export type Topic = (typeof TOPICS)[number];

const PAUSE_MS = 500;
/** The pause grows with the hub, so that looking takes at most this share of a core. */
const SHARE = 0.1;
/** A skill's folder, and the files and folders in it. */
const DEPTH = { hub: 5, place: 2 };
/** Finding the tools anew costs more than looking at a small hub. */
const ROUNDS_PER_SURVEY = 10;
const MOST_ENTRIES = 200_000;
/** The file system's clock runs this far behind at most. */
const TICK_MS = 20;

interface Root {
  path: string;
  depth: number;
  /** A project's links may lead anywhere. */
  followsLinks?: boolean;
}

function rootsOf(host: Host, hubs: Narrowing): Record<Topic, Root[]> {
  // A project may get its hub at any moment.
  const project = isNarrowed(hubs) ? undefined : possibleProject(host);
  const sites = project ? [userSite(host), project] : locateHubs(host, hubs);
  const { tools } = catalogueOfAll(host, sites);
  const installed = new Set(installedTools(host, tools));
  const found = tools.filter(({ id, verified }) => verified || installed.has(id));
  const at = (site: Site, path: string, depth: number) => ({ path, depth, followsLinks: site.scope === "user" });
  const places = sites.flatMap((site) =>
    placesOf(host, site, new Disk(site.root), found).map(({ path }) => at(site, path, DEPTH.place)),
  );
  const own = (...paths: string[]) => paths.map((path) => ({ path, depth: 1 }));
  return {
    hub: [...sites.map((site) => at(site, site.dir, DEPTH.hub)), ...own(trustFile(host), secretsFile(host))],
    tools: [...places, { path: new History(host).folder, depth: 0 }],
    activity: own(traceFolder(host), usageFolder(host), daemonFile(host, "daemon.log")),
  };
}

interface Stamp {
  hash: string;
  /** The latest change time. */
  newest: number;
}

async function stampOf(roots: Root[]): Promise<Stamp> {
  const hash = createHash("sha1");
  let [room, newest] = [MOST_ENTRIES, 0];
  const visit = async (path: string, depth: number, followsLinks?: boolean) => {
    const stats = attempt([], path, () => (followsLinks ? statSync : lstatSync)(path, { throwIfNoEntry: false }));
    hash.update(`${stats?.ctimeMs},`);
    newest = Math.max(newest, stats?.ctimeMs ?? 0);
    if (!stats?.isDirectory() || depth === 0) return;
    await breathe();
    for (const name of namesInFolder(path))
      if (name !== ".git" && !isByproduct(name) && --room > 0) await visit(join(path, name), depth - 1, followsLinks);
  };
  for (const { path, depth, followsLinks } of roots) await visit(path, depth, followsLinks);
  return { hash: hash.digest("hex"), newest };
}

/** A removal, or a clock that ticks in seconds, may leave no later change time. */
function timeOfChange({ newest }: Stamp, before: Stamp | undefined): number {
  const isTold = before === undefined || (newest > before.newest && newest % 1000 !== 0);
  return Math.min(Date.now(), isTold ? Math.ceil(newest) + TICK_MS : Infinity);
}

/**
 * Tells when each topic last changed: at once, and again with every change, until `signal` aborts. What was read
 * before that time is out of date.
 */
export async function watchChanges(
  host: Host,
  hubs: Narrowing,
  signal: AbortSignal,
  onChange: (topic: Topic, time: number) => void,
): Promise<void> {
  const stamps = new Map<Topic, Stamp>();
  let roots = rootsOf(host, hubs);
  for (let round = 1; !signal.aborted; round += 1) {
    const startedAt = performance.now();
    if (round % ROUNDS_PER_SURVEY === 0) roots = rootsOf(host, hubs);
    for (const topic of TOPICS) {
      const [before, now] = [stamps.get(topic), await stampOf(roots[topic])];
      stamps.set(topic, now);
      if (now.hash !== before?.hash) onChange(topic, timeOfChange(now, before));
    }
    const pause = Math.max(PAUSE_MS, (performance.now() - startedAt) / SHARE);
    await sleep(pause, undefined, { signal }).catch(() => {});
  }
}
