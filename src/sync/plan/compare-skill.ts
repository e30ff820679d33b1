import { readFileSync, readlinkSync } from "node:fs";
import type { Skill, SkillFile } from "../../hub/items.ts";
import { reasonToWithhold, skillFiles, storedPath } from "../../hub/skills.ts";
import { entryAt } from "../../system/disk.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { below, foldersUpTo, under } from "../../system/paths.ts";
import { linkFingerprint } from "../../system/tree.ts";
import type { Claim } from "../ledger.ts";
import type { FileWrite } from "../task.ts";
import type { Store } from "../workspace.ts";
import type { Finding } from "./finding.ts";
import { copyOf } from "./skill-writes.ts";

export interface SkillFindings {
  findings: Finding[];
  /** Files there that are neither wanted nor ours. */
  extras: SkillFile[];
}

const PAGE = 4096;
const EXECUTABLE = 0o100;

/** What running a skill or opening its folder leaves behind. */
export const isLitter = (name: string) => /(?:^|\/)(?:__pycache__\/|node_modules\/|\.venv\/|\.DS_Store$)/.test(name);

/** A copy that Loadout made is not flushed to the disk. An original is, so what happens to one is the user's doing. */
export const isRestorable = ([first]: Claim[]) => first !== undefined && !first.original;

/** After a power cut a file can be empty, or end early at a page's edge, with or without zeros in place of the rest. */
export function isCutShort(path: string, source: string | Buffer): boolean {
  const bytes = readFileSync(path);
  const kept = bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1);
  const whole = () => (typeof source === "string" ? readFileSync(source) : source);
  return kept.length % PAGE === 0 && whole().subarray(0, kept.length).equals(kept);
}

/** In a script, line ends decide whether it runs, so there they always count. */
export function isSameFile(host: Host, a: SkillFile, b: SkillFile, ignoresLineEnds: boolean): boolean {
  if ((a.mode ^ b.mode) & EXECUTABLE && host.platform !== "win32") return false;
  return ignoresLineEnds && !(a.mode & EXECUTABLE) ? a.hash === b.hash : a.exact === b.exact;
}

/** The usual case, told without building a finding for each file: hub, copy and ledger all agree exactly. */
export function isUntouched(store: Store, { files }: Skill, path: string, claims: Claim[]): boolean {
  if (claims.length !== files.length) return false;
  const present = skillFiles(store, path);
  const isAgreed = (file: SkillFile, index: number) => {
    const [found, claim] = [present[index]!, claims[index]!];
    const isClaimed = claim.hash === file.hash && !claim.isMirrorOnly && claim.original === claims[0]!.original;
    return (
      isClaimed &&
      found.name === file.name &&
      isSameFile(store.host, file, found, false) &&
      below(path, claim.path) === file.name
    );
  };
  return present.length === files.length && files.every(isAgreed);
}

/** Compares a folder with a skill or, with none, finds what of ours is left in it. `claims` are those under it. */
export function compareSkill(store: Store, skill: Skill | undefined, path: string, claims: Claim[]): SkillFindings {
  const folder = store.disk.real(path);
  const present = skillFiles(store, path);
  if (present[0]?.name === "")
    throw new LoadoutError("invalid", "a file stands where the skill's folder is needed", { path });
  const unmatched = new Map(present.map((file) => [file.name, file]));
  const findings: Finding[] = [];
  // Git may have changed a project's line ends, and an original keeps its own.
  const ignoresLineEnds = store.site.scope === "project" || claims.every(({ original }) => original);

  const note = (name: string, wanted?: SkillFile) => {
    const found = unmatched.get(name);
    unmatched.delete(name);
    const file = under(path, name);
    const finding: Finding = {
      path: file,
      slot: "-",
      claims: store.ledger.at(file, "-"),
      actual: found?.hash,
      wanted: wanted ? [wanted.hash] : [],
    };
    findings.push(finding);
    if (wanted && found ? isSameFile(store.host, wanted, found, ignoresLineEnds) : !wanted && !found) return;
    const target = found ? storedPath(folder, found) : under(folder, name);
    finding.write = skill && wanted ? copyOf(skill, wanted, target, found?.exact) : { target, expected: found?.exact };
    if (!skill || !wanted || !found) return;
    const areFiles = found.link === undefined && wanted.link === undefined;
    const source = skill.generated ? Buffer.from(skill.generated.text) : storedPath(skill.folder, wanted);
    if (found.hash === wanted.hash || (areFiles && isRestorable(claims) && isCutShort(target, source))) {
      finding.actual = undefined;
    }
  };

  for (const file of skill?.files ?? []) note(file.name, file);
  const noted = new Set(claims.length > 0 ? findings.map((finding) => finding.path) : []);
  for (const claim of claims) if (!noted.has(claim.path) && noted.add(claim.path)) note(below(path, claim.path));
  // A file or link where the skill needs a folder is in the way, whoever's it is.
  const files = unmatched.size > 0 ? (skill?.files ?? []) : [];
  const needed = new Set(files.flatMap((file) => foldersUpTo(path, under(path, file.name))));
  for (const name of unmatched.keys()) if (needed.has(under(path, name))) note(name);

  const extras = [...unmatched.values()].filter((file) => !reasonToWithhold(file, present));
  return { findings, extras };
}

/** Removes a link itself, and never what it leads to. */
export function unlinking({ disk }: Store, path: string): FileWrite | undefined {
  const target = disk.entry(path);
  return entryAt(target)?.isSymbolicLink()
    ? { target, expected: linkFingerprint(readlinkSync(target)).exact }
    : undefined;
}
