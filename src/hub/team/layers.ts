import { join } from "node:path";
import * as v from "valibot";
import { watchChangeTimes } from "../../system/change-times.ts";
import { Disk } from "../../system/disk.ts";
import { lineOfKey } from "../../system/edit/config.ts";
import { readYaml } from "../../system/edit/yaml.ts";
import { attempt, blaming, errorCode, LoadoutError, type Problem, toProblem } from "../../system/errors.ts";
import { LIMITS } from "../../system/limits.ts";
import { isWithin, under } from "../../system/paths.ts";
import { readTree } from "../../system/tree.ts";
import { cached } from "../../system/values.ts";
import type { Site } from "../locate.ts";
import { LOCK_FILE } from "../origin.ts";
import { withKnownCase } from "../schema.ts";
import { settingsPath } from "../settings-file.ts";
import { readSettings, type Settings, teamSource } from "../settings.ts";
import { ANY_TOOL } from "../tool-rows.ts";
import { copyFolder, isAsFetched, isUnpinned, type Pin, pinsIn, teamHash } from "./pins.ts";

/** A team hub's copy. It is read as a hub of the same scope, within the same fence. */
export interface Layer extends Site {
  team: { name: string; own: Site };
  settings: Settings;
}

export interface Team {
  /** The lowest first. None if there is a fault, since half a chain could lack a policy. */
  layers: Layer[];
  fault?: Problem;
  /** What cannot be read is known to have a policy or permissions. */
  hidesRules?: boolean;
  /** The fault is only that the version that is wanted has not been fetched. */
  isAbsent?: boolean;
}

const INSTALL = "`loadout install` fetches it. Until then, nothing is removed from your tools.";

export function extendsIn(source: string): string | undefined {
  const typed = /extends/i.test(source) ? withKnownCase(readYaml(source).value, ["extends"]).extends : undefined;
  const { success, output } = v.safeParse(teamSource, typed);
  return (success && output) || undefined;
}

const hashed = new Map<string, { hash: string; hasChanged: () => boolean }>();

/** Each kind of item has a loader of its own, and a copy is hashed once for them all. */
function hashOf(folder: string): string {
  const known = hashed.get(folder);
  if (known && !known.hasChanged()) return known.hash;
  const readAt = Date.now();
  const { folders, files } = readTree(folder, () => undefined, isUnpinned);
  const paths = [...folders, ...files.map(({ name }) => name)].map((name) => under(folder, name));
  const hash = teamHash(files);
  hashed.set(folder, { hash, hasChanged: watchChangeTimes([folder, ...paths], readAt) });
  return hash;
}

function checkCopy(own: Site, disk: Disk, dir: string, { source, hash }: Pin): void {
  const fault = (code: "not-found" | "unresolved", what: string) =>
    new LoadoutError(code, `the team hub ${source} ${what}`, { path: dir, hint: INSTALL });
  if (!disk.has(dir)) throw fault("not-found", "is not on this machine");
  const found = hashOf(disk.real(dir));
  if (found === hash) return;
  if (isAsFetched(own, disk, found)) throw fault("not-found", "is not on this machine in the version that is pinned");
  throw fault("unresolved", "differs from what the lock pins, so it is not used");
}

/** Follows `extends` from hub to hub. Each has to be the next in the lock. */
function layersFrom(own: Site, disk: Disk, pins: Pin[]): Layer[] {
  const copies: { dir: string; name: string }[] = [];
  for (let dir = own.dir; ;) {
    const path = settingsPath({ dir });
    const source = disk.text(path) ?? "";
    const name = blaming(path, () => extendsIn(source));
    if (name === undefined) break;
    const pin = pins[copies.length];
    if (pin?.source !== name) {
      const line = lineOfKey("yaml", source, ["extends"]);
      throw new LoadoutError("not-found", "the lock does not pin this team hub yet", { path, line, hint: INSTALL });
    }
    dir = copyFolder(own, copies.length);
    checkCopy(own, disk, dir, pin);
    copies.push({ dir, name });
  }
  const layers: Layer[] = [];
  for (const { dir, name } of copies.toReversed()) {
    const path = settingsPath({ dir });
    const settings = blaming(path, () => readSettings(path, disk.text(path) ?? "", ANY_TOOL, layers.at(-1)?.settings));
    layers.push({ ...own, dir, team: { name, own }, settings });
  }
  return layers;
}

function readTeam(site: Site, disk: Disk): Team {
  // Settings that cannot be read are reported by whoever loads them.
  if (!attempt([], "", () => extendsIn(disk.text(settingsPath(site)) ?? ""))) return { layers: [] };
  const lock = join(site.dir, LOCK_FILE);
  let pins: Pin[] | undefined;
  try {
    pins = pinsIn(lock, disk.text(lock, LIMITS.configBytes));
    return { layers: layersFrom(site, disk, pins) };
  } catch (error) {
    const hidesRules = pins?.some(({ restricts }) => restricts) ?? true;
    return { layers: [], fault: toProblem(error, lock), hidesRules, isAbsent: errorCode(error) === "not-found" };
  }
}

const read = new WeakMap<Disk, Map<string, Team>>();

/** The team hubs under a hub, checked against its lock. It uses no network, and throws nothing. */
export function teamOf(site: Site, disk = new Disk(site.root)): Team {
  const known = cached(read, disk, () => new Map<string, Team>());
  return site.team ? { layers: [] } : cached(known, site.dir, () => readTeam(site, disk));
}

export const teamFaults = (site: Site, disk?: Disk): Problem[] => [teamOf(site, disk).fault ?? []].flat();

/** What a loader reads for a hub, in order: a later one's item wins over an earlier one's of the same name. */
export const layersOf = (site: Site, disk?: Disk): Site[] => [...teamOf(site, disk).layers, site];

/** The hub that the user writes to. Switches and files of secrets are there, also for a team's items. */
export const ownSite = (site: Site): Site => site.team?.own ?? site;

/** The root of the hub, one's own or a team's, that has a file. */
export const rootOf = (site: Pick<Site, "dir">, file: string) =>
  Array.from({ length: LIMITS.teamHubs }, (_, index) => copyFolder(site, index)).find((dir) => isWithin(dir, file)) ??
  site.dir;
