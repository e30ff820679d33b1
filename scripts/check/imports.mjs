import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";

/** The folders of `src`, top row first. A folder imports only from itself and from the rows below its own. */
const ROWS = [
  ["cli", "exported"],
  ["desktop"],
  ["server"],
  ["queue"],
  ["agent", "check"],
  ["library", "cost", "runtime"],
  ["sync", "context"],
  ["targets", "mcp", "models"],
  ["hub"],
  ["system"],
];

// Matched as text, because a bundler or a compiler would drop the imports of types, which count too.
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`](\.\.?\/[^"'`\n]*)["'`]/g;

const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));

function objection(folder, imported) {
  const [other] = imported.split("/");
  if (other === folder || imported === "../package.json") return undefined;
  if (rowOf(other) === -1) return `${folder} imports ${imported}, which is in no row`;
  if (rowOf(other) === rowOf(folder)) return `${folder} imports ${other}, which is in the same row`;
  return rowOf(other) < rowOf(folder) ? `${folder} imports ${other}, which is above it` : undefined;
}

function fileProblems(src, file) {
  const text = readFileSync(join(src, file), "utf8");
  return [...text.matchAll(RELATIVE_IMPORT)].flatMap((match) => {
    const problem = objection(file.split("/")[0], posix.join(posix.dirname(file), match[1]));
    return problem ? `src/${file}:${text.slice(0, match.index).split("\n").length}: ${problem}` : [];
  });
}

/** One line for each import that goes the wrong way, and for each entry of `src` that has no row. */
export function importProblems(src) {
  const entries = readdirSync(src).filter((name) => !name.startsWith("."));
  return entries.toSorted().flatMap((folder) => {
    if (rowOf(folder) === -1) return `src/${folder}: not in any row of scripts/check/imports.mjs`;
    return readdirSync(join(src, folder), { recursive: true })
      .filter((name) => /\.[cm]?[jt]sx?$/.test(name))
      .toSorted()
      .flatMap((name) => fileProblems(src, posix.join(folder, ...name.split(sep))));
  });
}
