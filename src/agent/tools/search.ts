import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { breathe } from "../../system/breathe.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { expandHome } from "../../system/host.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { follow, statsOf } from "../../system/looking.ts";
import { below, isWithin } from "../../system/paths.ts";
import { tookTooLong, withinPatience } from "../../system/patience.ts";
import { plural, splitBom } from "../../system/text.ts";
import { append } from "../../system/values.ts";
import { judgedFile, pathSubject } from "../gates/subject.ts";
import type { Calling, Tool } from "../types.ts";
import { always, builtIn, flag, object, text } from "./define.ts";
import { filterFor, matcherFor, splitGlob } from "./globs.ts";
import { repositoryOf } from "./repository.ts";
import { type Found, walk } from "./walk.ts";

const MOST_LINES = 1000;
const LONGEST_LINE = 300;
const PATIENCE_MS = 1000;
const BATCH = { files: 200, bytes: 1024 * 1024 };
const MOST_NOTES = 5;

/** A model's pattern may never end, and all else in the process waits meanwhile. */
function bounded<T>(work: () => T, ms = PATIENCE_MS): T {
  try {
    return withinPatience(ms, work);
  } catch (error) {
    throw tookTooLong(error)
      ? new LoadoutError("limit", "the pattern takes too long", { hint: "Simplify it." })
      : error;
  }
}

interface File {
  shown: string;
  real: string;
}

interface Search {
  tool: Tool;
  /** Gets a path from the folder that is searched, and the same from the working folder. */
  wants: (spellings: string[]) => boolean;
  depth?: number;
  /** Gets some files at a time, and can leave a note of those that it passes over. */
  linesFor: (files: File[], notes: string[]) => string[];
}

/** Bounding the time costs more than searching a small file. */
async function* inBatches(folders: AsyncIterable<Found[]> | Found[][]): AsyncGenerator<Found[]> {
  const batch: Found[] = [];
  for await (const found of folders) {
    append(batch, found);
    while (batch.length >= BATCH.files) yield batch.splice(0, BATCH.files);
  }
  yield batch;
}

/** Goes through the files that the gate would let this tool read. */
async function search({ agent, run, subject }: Calling, { tool, wants, depth, linesFor }: Search): Promise<string> {
  const { gate, places } = agent.session;
  const top = judgedFile(subject);
  const stats = statsOf(top);
  if (!stats) throw new LoadoutError("not-found", `there is nothing at ${top}`);
  const useOf = (path: string, real: string) => ({
    tool,
    input: {},
    subject: { kind: "path" as const, access: "read" as const, path, real },
  });
  // A yes for the folder covers its files, but for those that are in doubt for a reason of their own.
  const answered = gate.doubt(useOf(top, top));
  const isOpen = (path: string, real: string) => {
    const use = useOf(path, real);
    if (agent.forbids?.(use) ?? gate.denial(use)) return false;
    const doubt = gate.doubt(use);
    return doubt === undefined || (isWithin(top, real) && doubt.replace(real, () => top) === answered);
  };
  const enters = (path: string) => gate.denial(useOf(path, path)) === undefined;
  const project = repositoryOf(places.project, places.home)?.top ?? places.project;
  const folders = stats.isDirectory()
    ? walk(top, { project, depth, enters, signal: run.signal })
    : [[{ path: top, isLink: false }]];
  const from = (folder: string, path: string) =>
    isWithin(folder, path) ? below(folder, path) || basename(path) : path;
  const [lines, notes]: [string[], string[]] = [[], []];
  let closed = 0;
  for await (const found of inBatches(folders)) {
    const wanted = bounded(() => found.filter(({ path }) => wants([from(top, path), from(places.cwd, path)])));
    const files = wanted.flatMap(({ path, isLink }) => {
      const real = isLink ? follow(path) : path;
      return isOpen(path, real) ? { shown: from(places.cwd, path), real } : [];
    });
    closed += wanted.length - files.length;
    append(lines, linesFor(files, notes));
    if (lines.length > MOST_LINES)
      return [...lines.slice(0, MOST_LINES), `[There are more than ${MOST_LINES}. Narrow the search.]`].join("\n");
    await breathe();
    run.signal.throwIfAborted();
  }
  if (closed > 0) notes.unshift(`[${plural(closed, "file")} left out, for want of permission.]`);
  return [...(lines.length > 0 ? lines : ["Nothing matches."]), ...notes.slice(0, MOST_NOTES)].join("\n");
}

export const glob: Tool = builtIn<{ pattern: string; path?: string }>({
  name: "glob",
  description: "List the files that match, such as src/**/*.ts. Skips what git ignores.",
  schema: object({ pattern: text(), "path?": text("Folder") }),
  isReadOnly: always,
  subject: ({ pattern, path = "." }, { runtime: { host } }) =>
    pathSubject(host, "read", resolve(host.cwd, expandHome(host, path), expandHome(host, splitGlob(pattern).base))),
  run({ pattern }, calling) {
    const { rest } = splitGlob(pattern);
    const depth = /\*\*|^!/.test(rest) ? undefined : rest.split("/").length;
    const matches = matcherFor(rest);
    return search(calling, {
      tool: glob,
      wants: ([path]) => matches(path!),
      depth,
      linesFor: (files) => files.map(({ shown }) => shown),
    });
  },
});

function matchesIn(shown: string, bytes: Buffer, expression: RegExp): string[] {
  const lines = splitBom(bytes.toString())[1]
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  const found: string[] = [];
  for (let at = 0; at < lines.length && found.length <= MOST_LINES; at += 1) {
    const line = lines[at]!;
    const index = line.search(expression);
    if (index < 0) continue;
    const start = line.length > LONGEST_LINE ? Math.max(0, index - LONGEST_LINE / 3) : 0;
    const [before, after] = [start > 0, start + LONGEST_LINE < line.length].map((isCut) => (isCut ? "…" : ""));
    found.push(`${shown}:${at + 1}:${before}${line.slice(start, start + LONGEST_LINE)}${after}`);
  }
  return found;
}

/** A binary file is passed over, unless it is the one that was named. */
function grepIn(files: File[], expression: RegExp, named: string, notes: string[]): string[] {
  const lines: string[] = [];
  let [unsearched, size]: [[string, Buffer][], number] = [[], 0];
  const flush = () => {
    const ms = PATIENCE_MS * Math.ceil(Math.max(1, Math.log2(size / BATCH.bytes)));
    append(
      lines,
      bounded(() => unsearched.flatMap(([shown, bytes]) => matchesIn(shown, bytes, expression)), ms),
    );
    [unsearched, size] = [[], 0];
  };
  for (const { shown, real } of files) {
    const stats = statsOf(real);
    const isTooLarge = (stats?.size ?? 0) > LIMITS.agentFileBytes;
    if (isTooLarge) notes.push(`[${shown} was not searched, since it has over ${inMegabytes(LIMITS.agentFileBytes)}.]`);
    const bytes = stats?.isFile() && !isTooLarge && attempt([], real, () => readFileSync(real));
    if (!bytes || (bytes.includes(0) && real !== named)) continue;
    unsearched.push([shown, bytes]);
    if ((size += bytes.length) > BATCH.bytes) flush();
    if (lines.length > MOST_LINES) return lines;
  }
  flush();
  return lines;
}

export const grep: Tool = builtIn<{ pattern: string; path?: string; glob?: string; ignore_case?: boolean }>({
  name: "grep",
  description: "Find lines by a JavaScript regular expression. Skips what git ignores.",
  schema: object({
    pattern: text(),
    "path?": text("File or folder"),
    "glob?": text("Such as *.ts"),
    "ignore_case?": flag(),
  }),
  isReadOnly: always,
  subject: ({ path = "." }, { runtime }) => pathSubject(runtime.host, "read", path),
  run({ pattern, glob: only, ignore_case }, calling) {
    const expression = RegExp(pattern.replace(/^\(\?i\)/, ""), ignore_case || pattern.startsWith("(?i)") ? "i" : "");
    const wants = filterFor(only ?? "");
    const named = judgedFile(calling.subject);
    const linesFor = (files: File[], notes: string[]) => grepIn(files, expression, named, notes);
    return search(calling, { tool: grep, wants, linesFor });
  },
});
