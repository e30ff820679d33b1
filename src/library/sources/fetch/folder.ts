import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute } from "node:path";
import { headCommit } from "../../../system/git.ts";
import type { Host } from "../../../system/host.ts";
import { under } from "../../../system/paths.ts";
import { pathFrom } from "../address.ts";
import { isSkillFile } from "../content.ts";
import { Budget } from "../limits.ts";
import { childOf, linkTo, type SourceFile, SourceTree } from "../tree.ts";

/** A folder as it is now, committed or not. */
export function readFolder(host: Host, folder: string): SourceTree {
  const root = realpathSync(folder);
  const budget = new Budget();
  const files = new Map<string, SourceFile>();
  const gaps: string[] = [];
  const visit = (dir: string, isInSkill: boolean) => {
    const names = readdirSync(under(root, dir));
    const isSkill = isInSkill || names.some(isSkillFile);
    for (const name of names.filter((one) => one !== ".git")) {
      const path = childOf(dir, name);
      const real = under(root, path);
      const stats = lstatSync(real);
      budget.spend(path, stats.isDirectory() ? undefined : stats.size);
      // What was installed for one machine is large, and full of links to that machine's programs.
      if (name === ".venv" || (name === "node_modules" && !isSkill)) gaps.push(path);
      else if (stats.isDirectory()) visit(path, isSkill);
      else if (stats.isSymbolicLink()) {
        const link = readlinkSync(real);
        files.set(path, linkTo(isAbsolute(link) ? pathFrom(host.platform, dirname(real), link) : link));
      } else if (stats.isFile()) {
        files.set(path, { mode: stats.mode & 0o777, size: stats.size, bytes: () => readFileSync(real) });
      }
    }
  };
  visit("", false);
  const tree = new SourceTree(basename(root), files);
  tree.commit = headCommit(host, root);
  for (const path of gaps) tree.gaps.set(path, "it holds packages that were installed for one machine");
  return tree;
}
