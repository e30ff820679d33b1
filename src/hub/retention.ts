import * as v from "valibot";
import { Disk } from "../system/disk.ts";
import { lineOfKey } from "../system/edit/config.ts";
import { readYaml } from "../system/edit/yaml.ts";
import { attempt, blaming } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { pathsInFolder } from "../system/looking.ts";
import { type Bounds, newestFirst, pastBounds, removeUnlessNewer } from "../system/pruning.ts";
import { refuseNewer } from "../system/stored.ts";
import { mapValues } from "../system/values.ts";
import { type Site, userSite } from "./locate.ts";
import { check, type KeyPath, number, ours, versionIn, withKnownCase, withLine } from "./schema.ts";
import { isCcSwitchFile, settingsPath } from "./settings-file.ts";
import { SETTINGS_VERSION } from "./settings.ts";

/** docs/retention.md states these. */
export const RETENTION = {
  undo: { days: 365, count: 1000, megabytes: 1024 },
  agent_runs: { days: 180, count: 1000, megabytes: 2048 },
  usage: { days: 400, count: Infinity, megabytes: 1024 },
  traces: { days: 7, count: 12, megabytes: 64 },
  logs: { days: Infinity, count: Infinity, megabytes: 4 },
  archives: { days: 30, count: 100, megabytes: 1024 },
  caches: { days: 90, count: 1000, megabytes: 256 },
} satisfies Record<string, Bounds>;

type Kept = keyof typeof RETENTION;

const isUnlimited = (value: unknown) => typeof value === "string" && value.toLowerCase() === "unlimited";
const BOUND = "a number above 0, or unlimited";
const bound = v.pipe(
  v.unknown(),
  v.transform((value) => (isUnlimited(value) ? Infinity : value)),
  number(BOUND),
  v.gtValue(0, BOUND),
);

/** `unlimited` alone stands for each of the keys. */
const boundsOf = (keys: v.ObjectEntries) =>
  v.pipe(
    v.unknown(),
    v.transform((value): unknown => (isUnlimited(value) ? mapValues(keys, () => value) : value)),
    ours(keys),
  );
const ALL_THREE = { days: bound, count: bound, megabytes: bound };
const schema = ours(mapValues(RETENTION, (_, kind) => boundsOf(kind === "logs" ? { megabytes: bound } : ALL_THREE)));

/** It is checked here and not with the other settings, since a slip in it must not stop a sync. */
export function statedRetention(site: Site): Partial<Record<Kept, Partial<Bounds>>> {
  const path = settingsPath(site);
  return blaming(path, () => {
    const source = new Disk(site.root).text(path) ?? "";
    const fields = withKnownCase(readYaml(source).value, ["retention"]);
    if (!isCcSwitchFile(path)) refuseNewer(versionIn(fields), SETTINGS_VERSION, path);
    const lineOf = (at: KeyPath) => lineOfKey("yaml", source, at);
    return withLine(lineOf, () => check(schema, fields.retention, ["retention"]));
  });
}

/** By the user's hub alone. None while that cannot be read, since it may have asked to keep more. */
export const retentionOf = (host: Host, kind: Kept): Bounds | undefined =>
  attempt([], "", () => ({ ...RETENTION[kind], ...statedRetention(userSite(host))[kind] }));

/** So few are not worth reading the settings for. */
const FEWEST_CACHED = 50;

/** For a folder of cache files, to which one has just been written. */
export function pruneCache(host: Host, folder: string, version: number): void {
  const paths = pathsInFolder(folder);
  const bounds = paths.length > FEWEST_CACHED && retentionOf(host, "caches");
  const spent = bounds ? pastBounds(newestFirst(paths), bounds, FEWEST_CACHED) : [];
  for (const { path } of spent) removeUnlessNewer(path, version);
}
