import { join } from "node:path";
import { Disk } from "../system/disk.ts";
import { MOST_LINE_LOOKUPS } from "../system/edit/config.ts";
import type { Problem } from "../system/errors.ts";
import { type Fields, omit } from "../system/values.ts";
import { didYouMean, type KeyPath } from "./schema.ts";

export const SETTINGS_FILE = "loadout.yaml";
/** The main file of a folder that has no loadout.yaml. It may hold keys that are not ours. */
export const CC_SWITCH_FILE = "cc-switch.yaml";
export const SETTINGS_FILES = [SETTINGS_FILE, CC_SWITCH_FILE];
/** Where that file has the keys of `runtime`. */
export const CC_SWITCH_SECTIONS = ["global", "skills"];

export const isCcSwitchFile = (path: string) => path.endsWith(CC_SWITCH_FILE);

/** In any letter case and with either ending, though only the proper names are read. */
export const looksLikeSettings = ({ name }: { name: string }) => /^(?:loadout|cc-switch)\.ya?ml$/i.test(name);

/** To watch a hub is to watch both, since either may appear. */
export const settingsPaths = ({ dir }: { dir: string }) => SETTINGS_FILES.map((name) => join(dir, name));

/** The file that a hub's settings are read from and written to. */
export function settingsPath(site: { dir: string }): string {
  const disk = new Disk();
  return settingsPaths(site).find((path) => disk.has(path)) ?? join(site.dir, SETTINGS_FILE);
}

export function withoutForeignKeys(
  fields: Fields,
  known: string[],
  path: string,
  lineOf: (at: KeyPath) => number | undefined,
): { own: Fields; ignored: Problem[] } {
  const foreign = Object.keys(fields).filter((key) => !known.includes(key.toLowerCase()));
  const ignored = foreign.map((key, at) => ({
    path,
    line: at < MOST_LINE_LOOKUPS ? lineOf([key]) : undefined,
    message: `"${key}" is not a key that Loadout reads here, so it is ignored`,
    hint: didYouMean(key, known, "") || undefined,
  }));
  return { own: omit(fields, foreign), ignored };
}

/** A cc-switch.yaml beside a loadout.yaml. */
export function shadowedSettings({ dir }: { dir: string }, disk: Disk): Problem[] {
  if (!settingsPaths({ dir }).every((path) => disk.has(path))) return [];
  const hint = `Move its keys into ${SETTINGS_FILE}, those of ${CC_SWITCH_SECTIONS.join(" and ")} under runtime.`;
  return [{ path: join(dir, CC_SWITCH_FILE), message: `not read, since ${SETTINGS_FILE} is beside it`, hint }];
}
