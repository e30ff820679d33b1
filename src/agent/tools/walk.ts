import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { LIMITS } from "../../system/limits.ts";
import { statsOf } from "../../system/looking.ts";
import { ancestors, below, isWithin } from "../../system/paths.ts";
import { splitBom } from "../../system/text.ts";

type Ignores = { folder: string; list: Ignore }[];

async function withIgnoreFile(ignores: Ignores, folder: string): Promise<Ignores> {
  const path = join(folder, ".gitignore");
  const stats = statsOf(path);
  if (!stats?.isFile() || stats.size > LIMITS.textBytes) return ignores;
  const source = await readFile(path, "utf8").catch(() => "");
  return [
    ...ignores,
    { folder, list: ignore({ ignorecase: false, allowRelativePaths: true }).add(splitBom(source)[1]) },
  ];
}

/** The deepest file that says anything of the path decides. */
function isIgnored(ignores: Ignores, path: string, isFolder: boolean): boolean {
  for (const { folder, list } of ignores.toReversed()) {
    const { ignored, unignored } = list.test(below(folder, path) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

export interface Walk {
  /** Where `.gitignore` files begin to count. Without it, none does. */
  project?: string;
  depth?: number;
  /** Whether to go into a folder. */
  enters?: (path: string) => boolean;
  signal: AbortSignal;
}

export interface Found {
  path: string;
  isLink: boolean;
}

/** The files and links below a real folder, a folder's worth at a time. It enters no link, and no `.git`. */
export async function* walk(top: string, { project, depth = Infinity, enters, signal }: Walk): AsyncGenerator<Found[]> {
  async function* visit(folder: string, outer: Ignores, level: number): AsyncGenerator<Found[]> {
    signal.throwIfAborted();
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const hasOwn = project !== undefined && entries.some(({ name }) => name === ".gitignore");
    const ignores = hasOwn ? await withIgnoreFile(outer, folder) : outer;
    const seen = entries
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map((entry) => ({ entry, path: join(folder, entry.name) }))
      .filter(({ entry, path }) => entry.name !== ".git" && !isIgnored(ignores, path, entry.isDirectory()));
    yield seen.flatMap(({ entry, path }) =>
      entry.isFile() || entry.isSymbolicLink() ? { path, isLink: !entry.isFile() } : [],
    );
    for (const { entry, path } of level < depth ? seen : [])
      if (entry.isDirectory() && enters?.(path) !== false) yield* visit(path, ignores, level + 1);
  }

  let above: Ignores = [];
  for (const folder of ancestors(dirname(top)).reverse())
    if (project !== undefined && folder !== top && isWithin(project, folder))
      above = await withIgnoreFile(above, folder);
  // Whoever names an ignored folder wants what is in it.
  yield* visit(top, isIgnored(above, top, true) ? [] : above, 1);
}
