import { join, parse, relative, sep } from "node:path";
import type { Scope } from "../../hub/items.ts";
import type { Effect } from "../../hub/permissions.ts";
import { follow } from "../../system/looking.ts";
import { isWithin } from "../../system/paths.ts";
import { unique } from "../../system/values.ts";
import { globSource, pathGlob } from "../../targets/guards/checks.ts";
import type { Places } from "./places.ts";
import { withTilde } from "./subject.ts";

/** The paths of a rule: those below one of `roots` that match the rest of its pattern. */
export interface PathRule {
  roots: string[];
  /** It has no wildcard, and so covers its roots whole. */
  isLiteral: boolean;
  /** It is a name in any folder, which no renaming of a folder gets round. */
  isLoneName?: boolean;
  /** A quick test of a path's last name, for whoever has tested the folders above it already. */
  lastName?: RegExp;
  covers(path: string): boolean;
}

const NOTHING: PathRule = { roots: [], isLiteral: true, covers: () => false };
const FOLDS_CASE = process.platform !== "linux";

/** Where a pattern can be read in two ways, a deny or an ask takes both, and an allow the narrower. */
export function pathRule(pattern: string, effect: Effect, scope: Scope, places: Places): PathRule {
  // In Claude Code this makes an exception from a deny. Without it the deny is only stricter.
  if (pattern.startsWith("!")) return NOTHING;
  const isAllow = effect === "allow";
  const { from, glob: deep } = pathGlob(withTilde(pattern));
  const isAnchored = isAllow && pattern.includes("/") && !pattern.startsWith("**/");
  const steps = (isAnchored ? deep.replace(/^\*\*\//, "") : deep).split("/");
  const wild = steps.findIndex((step) => /[*?[\\]/.test(step));
  const [literal, rest] = wild < 0 ? [steps, ""] : [steps.slice(0, wild), steps.slice(wild).join("/")];

  const { home, project, cwd } = places;
  const top = parse(project).root;
  const isUsers = scope === "user";
  const starts = {
    root: [top],
    home: [home],
    project: isAllow ? [isUsers ? top : project] : [top, project],
    here: isAllow ? [isUsers ? cwd : project] : [project, cwd],
  }[from];
  // A link in the project must not carry an allow out of it.
  const followsLinks = !isAllow || !starts.some((start) => isWithin(project, join(start, ...literal)));
  const typed = starts.map((start) => join(start, ...literal));
  const roots = unique([...typed, ...(followsLinks ? typed.map((root) => follow(root)) : [])]);

  const source = rest === "" || rest === "**" ? ".*" : globSource(rest);
  if (source === undefined)
    return isAllow ? NOTHING : { roots, isLiteral: true, covers: (path) => roots.some((root) => isWithin(root, path)) };
  const folds = FOLDS_CASE && !isAllow;
  const expression = RegExp(`^(?:${source})$`, folds ? "si" : "s");
  const fold = (path: string) => (folds ? path.toLowerCase() : path);
  const matchesFrom = (root: string, path: string) =>
    isWithin(fold(root), fold(path)) && expression.test(relative(fold(root), fold(path)).replaceAll(sep, "/"));
  // The user's rules belong to no project, so a lone name counts outside this one too.
  const isAnywhere = !isAllow && isUsers && from === "here" && deep.startsWith("**/");
  const outside = (path: string) =>
    relative(project, path)
      .replaceAll(sep, "/")
      .replace(/^(?:\.\.\/)+/, "");
  return {
    roots,
    isLiteral: source === ".*",
    isLoneName: steps.length === 2 && steps[0] === "**",
    lastName: RegExp(`^(?:${globSource(steps.at(-1)!) ?? ".*"})$`, expression.flags),
    covers: (path) => roots.some((root) => matchesFrom(root, path)) || (isAnywhere && expression.test(outside(path))),
  };
}
