import { resolve } from "node:path";
import type { Disk } from "../../system/disk.ts";
import { errorCode } from "../../system/errors.ts";
import type { SkillType } from "./types.ts";

const PYTHON_ENDINGS = [".py", "/__init__.py"];
const SCRIPT_ENDINGS = [".mjs", ".js", ".cjs", ".ts", ".mts", ".cts"];
export const NODE_ENDINGS = [...SCRIPT_ENDINGS, ...SCRIPT_ENDINGS.map((ending) => `/index${ending}`)];

export const typeOfFile = (path = ""): SkillType | undefined =>
  path.endsWith(".py") ? "python" : /\.[cm]?[jt]s$/.test(path) ? "node" : undefined;

/** A path that leads out of a project throws. */
export function isFile(disk: Disk, path: string): boolean {
  try {
    return disk.stat(path)?.isFile() ?? false;
  } catch (error) {
    if (errorCode(error) === "ENOTDIR" || errorCode(error) === "ENAMETOOLONG") return false;
    throw error;
  }
}

/** The files that a module could be, in the order in which they are tried. */
export function moduleFiles(roots: string[], module: string, type?: SkillType): string[] {
  const endings = [...(type === "node" ? [] : PYTHON_ENDINGS), ...(type === "python" ? [] : NODE_ENDINGS)];
  const stem = /[\\/]/.test(module) ? module : module.replaceAll(".", "/");
  const names = [...(typeOfFile(module) ? [module] : []), ...endings.map((ending) => stem + ending)];
  return roots.flatMap((root) => names.map((name) => resolve(root, name)));
}
