import { readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { attempt } from "../system/errors.ts";
import { valueHash } from "../system/hash.ts";
import { LIMITS } from "../system/limits.ts";
import { fileAt } from "../system/looking.ts";
import { isWithin } from "../system/paths.ts";
import { shellWords } from "../system/shell-words.ts";
import { unique } from "../system/values.ts";
import type { Hook } from "./hooks.ts";
import type { Defined } from "./items.ts";
import { EFFECTS, type Permissions } from "./permissions.ts";
import { type Approval, contentOf, SCRIPT } from "./trust.ts";

// What a project needs approved before Loadout's own agent heeds it.

/** The word after an interpreter and its options. */
const INTERPRETED =
  /(?:\b(?:\w*sh|source|node|python[\d.]*|ruby|perl|php|deno|bun)|(?<!\S)\.)(?:\s+-\S+)*\s+([^\s;&|<>]+)/g;

/** For all three lists, since taking away an ask can widen an allow. */
export const permissionsApproval = (root: string, permissions: Permissions): Approval => [
  ["permissions", root],
  valueHash([permissions.targets, ...EFFECTS.map((effect) => permissions[effect])]),
];

/** A hook's log is named in its command too, and changes with every run. */
function isScript(path: string, isRun: boolean): boolean {
  const stats = fileAt(path);
  if (!stats?.isFile()) return false;
  if (isRun || SCRIPT.test(path) || (stats.mode & 0o111) !== 0) return true;
  return (
    stats.size <= LIMITS.textBytes && attempt([], path, () => readFileSync(path, "latin1").startsWith("#!")) === true
  );
}

/**
 * The project's scripts that a hook's command names. What stands before a path, such as a variable, cannot be known, so
 * each tail of each path is tried from the root and from each folder that the command names.
 */
export function hookScripts(root: string, { fields }: Defined): string[] {
  const { command } = fields as Hook;
  const words = [...shellWords(command).words, ...command.split(/[\s"'`;&|<>(){}=]+/)];
  const interpreted = [...command.matchAll(INTERPRETED)].map(([, word]) => posix.basename(word!.replace(/["']/g, "")));
  const tails = unique(words.flatMap((word) => word.split("/").map((_, at, steps) => posix.join(...steps.slice(at)))));
  const folders = unique([
    root,
    ...tails.map((tail) => join(root, tail)).filter((path) => fileAt(path)?.isDirectory()),
  ]);
  const paths = unique(folders.flatMap((folder) => tails.map((tail) => join(folder, tail))));
  return paths.filter((path) => isWithin(root, path) && isScript(path, interpreted.includes(basename(path)))).sort();
}

/** Where a project's hooks are approved, each under its name. */
export const hooksKey = (root: string) => ["hooks", root];

export const hookApproval = (root: string, hook: Defined): Approval => [
  [...hooksKey(root), hook.name],
  valueHash([hook.fields, hookScripts(root, hook).map(contentOf)]),
];
