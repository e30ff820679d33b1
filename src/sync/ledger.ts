import { isAbsolute, join, normalize } from "node:path";
import type { Site } from "../hub/locate.ts";
import { Disk } from "../system/disk.ts";
import { LoadoutError, type Problem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { LIMITS } from "../system/limits.ts";
import { below, isWithin, under } from "../system/paths.ts";
import { refuseNewer } from "../system/stored.ts";
import { splitBom } from "../system/text.ts";
import { cached, groupBy } from "../system/values.ts";

const VERSION = 1;
const HEADER = `# loadout owned ${VERSION}: what sync wrote, as path, key, item and hash. Do not edit.`;
const MOST_PROBLEMS = 100;
export const OWNED_FILE = "owned";
/** Stands where a key would, in the line for a folder that Loadout made. */
export const MADE_FOLDER = "folder";
/** Stands where a key would, in the line for a skill's link. */
export const LINK_SLOT = "link";

/** One hash that a file, entry or block may have while it is still as Loadout left it. */
export interface Claim {
  path: string;
  slot: string;
  item: string;
  hash: string;
  /** It was there before Loadout, so it stays where it is, and is released rather than deleted when its tool goes. */
  original: boolean;
  line: string;
  isMirrorOnly: boolean;
}

/** Why a tool was synced: the hub listed it, `--targets` asked for it, or it came from a default. */
export type TargetState = "listed" | "asked" | "default";

export const addressOf = (path: string, slot: string) => (slot === "-" ? path : `${path}\t${slot}`);
export const byAddress = (claims: Claim[]) => [...groupBy(claims, ({ path, slot }) => addressOf(path, slot)).values()];

/** The hash in a line of the ledger. */
export const hashInLine = (line: string) => line.split("\t")[3];

export const targetLine = (id: string, state: TargetState) => `.\t${id}\t(target)\t${state}`;

function readLines(disk: Disk, path: string, isTargetsOnly = false): { text: string; lines: Set<string> } {
  const text = disk.text(path, LIMITS.ledgerBytes) ?? "";
  for (const [, version] of text.matchAll(/^\uFEFF?# loadout owned (\d+)/gm))
    refuseNewer(Number(version), VERSION, path);
  // Conflict markers are passed over, so that a merge without the union driver still leaves a usable ledger.
  const lines = isTargetsOnly
    ? (text.match(/^[^\t\n]*\t[^\t\n]*\t\(target\)\t.*/gm) ?? [])
    : splitBom(text)[1].split(/\r?\n/);
  return { text, lines: new Set(lines.filter((line) => !/^(?:#|\s*$|[<=>|]{7})/.test(line))) };
}

export const ledgerText = (lines: Iterable<string>) => `${[HEADER, ...[...lines].sort()].join("\n")}\n`;

/**
 * What Loadout owns for one hub. A project's ledger is committed, so git can change it without touching generated
 * files that are ignored or not yet added. This machine's own copy, the mirror, still recognises those.
 */
export class Ledger {
  readonly file: string;
  readonly mirrorFile: string | undefined;
  readonly lines: Set<string>;
  readonly mirrorLines: Set<string>;
  /** The lines that only the mirror has. */
  readonly mirrorOnly: string[] = [];
  readonly byAddress = new Map<string, Claim[]>();
  readonly byItem = new Map<string, Claim[]>();
  readonly targets = new Map<string, TargetState>();
  readonly targetLines: string[] = [];
  readonly problems: Problem[] = [];
  readonly #shells = new Map<string, string[]>();
  readonly #base: string;
  readonly #isProject: boolean;

  constructor(host: Host, site: Site, disk: Disk, stateDir: string, isTargetsOnly = false) {
    this.#isProject = site.root !== undefined;
    this.#base = site.root ?? host.home;
    this.mirrorFile = this.#isProject ? join(stateDir, OWNED_FILE) : undefined;
    this.file = join(this.#isProject ? site.dir : stateDir, OWNED_FILE);
    if (this.#isProject && disk.real(this.file) !== disk.entry(this.file)) {
      throw new LoadoutError("invalid", "the ledger is a link", { path: this.file, hint: "Delete the link." });
    }
    const { text, lines } = readLines(disk, this.file, isTargetsOnly);
    this.lines = lines;
    const isMirrored = isTargetsOnly || (this.mirrorFile && new Disk().text(this.mirrorFile, Infinity) === text);
    this.mirrorLines = this.mirrorFile && !isMirrored ? readLines(new Disk(), this.mirrorFile).lines : lines;
    for (const line of lines) this.#index(line, false);
    for (const line of this.mirrorLines === lines ? [] : this.mirrorLines)
      if (!lines.has(line)) this.#index(line, true);
  }

  #index(line: string, isMirrorOnly: boolean): void {
    const [stored = "", slot = "", item = "", hash, flag] = line.split("\t");
    const original = flag === "original";
    // On another branch an original may be a hand-made file that was never adopted.
    if (isMirrorOnly && (original || item === "(target)")) return;
    if (item === "(target)") {
      this.targetLines.push(line);
      return void this.targets.set(slot, hash as TargetState);
    }
    const path = hash === undefined ? undefined : this.#pathOf(stored);
    if (hash === undefined || path === undefined) {
      const fault =
        hash === undefined
          ? "a line is not a ledger line"
          : `${JSON.stringify(stored.slice(0, 200))} is outside the project`;
      const problem = { path: this.file, message: `${fault}; skipped`, hint: "Delete that line." };
      if (!isMirrorOnly && this.problems.length < MOST_PROBLEMS) this.problems.push(problem);
      return;
    }
    if (isMirrorOnly) this.mirrorOnly.push(line);
    if (item === "(made)") cached(this.#shells, path, () => []).push(slot);
    else {
      const claim = { path, slot, item, hash, original, line, isMirrorOnly };
      cached(this.byAddress, addressOf(path, slot), () => []).push(claim);
      cached(this.byItem, item, () => []).push(claim);
    }
  }

  #pathOf(stored: string): string | undefined {
    if (!this.#isProject) return stored.startsWith("~/") ? under(this.#base, stored.slice(2)) : normalize(stored);
    const isPlain = !isAbsolute(stored) && !/(?:^|\/)\.{0,2}(?:\/|$)|[\\\0]/.test(stored);
    return isPlain ? under(this.#base, stored) : undefined;
  }

  #stored(path: string): string {
    if (this.#isProject) return below(this.#base, path);
    return isWithin(this.#base, path) ? `~/${below(this.#base, path)}` : path;
  }

  at(path: string, slot: string): Claim[] {
    return this.byAddress.get(addressOf(path, slot)) ?? [];
  }

  claimLine(path: string, slot: string, item: string, hash: string, original: boolean): string {
    return `${this.#stored(path)}\t${slot}\t${item}\t${hash}${original ? "\toriginal" : ""}`;
  }

  /** The containers in a file, and the file itself, that Loadout made and will remove once they are empty. */
  shells(path: string): string[] {
    return (this.#shells.get(path) ?? []).filter((slot) => slot !== MADE_FOLDER);
  }

  madeFolders(): string[] {
    return [...this.#shells].flatMap(([path, slots]) => (slots.includes(MADE_FOLDER) ? path : []));
  }

  shellLine(path: string, slot: string): string {
    return `${this.#stored(path)}\t${slot}\t(made)\t-`;
  }
}
