import { readFileSync } from "node:fs";
import { basename, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { splitList } from "../../hub/schema.ts";
import { follow, statsOf } from "../../runtime/sandbox/access.ts";
import { breathe } from "../../system/breathe.ts";
import { attempt, LoadoutError } from "../../system/errors.ts";
import { expandHome } from "../../system/host.ts";
import { LIMITS } from "../../system/limits.ts";
import { isWithin } from "../../system/paths.ts";
import { tookTooLong, withinPatience } from "../../system/patience.ts";
import { plural, splitBom } from "../../system/text.ts";
import { append } from "../../system/values.ts";
import { judgedFile, pathSubject } from "../gates/subject.ts";
import type { Calling, Tool } from "../types.ts";
import { always, builtIn, flag, object, text } from "./define.ts";
import { walk } from "./walk.ts";

const MOST_LINES = 1000;
const LONGEST_LINE = 300;
const PATIENCE_MS = 1000;

/** A model's pattern may never end, and all else in the process waits meanwhile. */
function bounded<T>(work: () => T): T {
  try {
    return withinPatience(PATIENCE_MS, work);
  } catch (error) {
    throw tookTooLong(error)
      ? new LoadoutError("limit", "the pattern takes too long", { hint: "Simplify it." })
      : error;
  }
}

interface Search {
  tool: Tool;
  /** Gets a path from the folder that is searched, and the same from the working folder. */
  wants: (spellings: string[]) => boolean;
  depth?: number;
  linesFor: (shown: string, real: string) => string[];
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
  const files = stats.isDirectory()
    ? walk(top, { project: places.project, depth, enters, signal: run.signal })
    : [[{ path: top, isLink: false }]];
  const lines: string[] = [];
  let closed = 0;
  for await (const found of files) {
    const wanted = bounded(() =>
      found.filter(({ path }) =>
        wants(
          [relative(top, path) || basename(path), relative(places.cwd, path)].map((one) => one.replaceAll(sep, "/")),
        ),
      ),
    );
    for (const { path, isLink } of wanted) {
      const real = isLink ? follow(path) : path;
      if (!isOpen(path, real)) closed += 1;
      else append(lines, linesFor(isWithin(places.cwd, path) ? relative(places.cwd, path) : path, real));
      if (lines.length > MOST_LINES)
        return [...lines.slice(0, MOST_LINES), `[There are more than ${MOST_LINES}. Narrow the search.]`].join("\n");
      await breathe();
      run.signal.throwIfAborted();
    }
  }
  const note = closed > 0 ? [`[${plural(closed, "file")} left out, for want of permission.]`] : [];
  return [...(lines.length > 0 ? lines : ["Nothing matches."]), ...note].join("\n");
}

/** Brackets are a part of a name, as in Next.js's `app/(auth)`, unless they are an extended glob's. */
const withPlainBrackets = (pattern: string) => pattern.replace(/(?<![\\@!?+*])\(([^()|]*)\)/g, "\\($1\\)");
const matcherFor = (pattern: string) => picomatch(withPlainBrackets(pattern), { dot: true });

/** As ripgrep takes its globs: a lone name counts in every folder, and `!` leaves out. */
function filterFor(list: string): Search["wants"] {
  const globs = splitList(list).map((typed) => {
    const pattern = typed.replace(/^!(?!\()/, "");
    return { isNegated: pattern !== typed, matches: matcherFor(pattern.includes("/") ? pattern : `**/${pattern}`) };
  });
  const [out, only] = [true, false].map((wanted) => globs.filter(({ isNegated }) => isNegated === wanted));
  const fits = (spellings: string[]) => (one: (typeof globs)[number]) => spellings.some((path) => one.matches(path));
  return (spellings) => (only!.length === 0 || only!.some(fits(spellings))) && !out!.some(fits(spellings));
}

/** The pattern's leading folders, which are what the gate judges, and the rest of it. */
function splitGlob(pattern: string): { base: string; rest: string } {
  const steps = pattern.split("/");
  const wild = steps.findIndex((step) => /[*?[{!\\|]|[@+]\(/.test(step));
  if (wild < 0) return { base: pattern, rest: "**" };
  return {
    base: steps.slice(0, wild).join("/") || (pattern.startsWith("/") ? "/" : ""),
    rest: steps.slice(wild).join("/"),
  };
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
    return search(calling, { tool: glob, wants: ([path]) => matches(path!), depth, linesFor: (shown) => [shown] });
  },
});

function matchesIn(real: string, expression: RegExp): [number: number, line: string][] {
  const stats = statsOf(real);
  const bytes = stats?.isFile() && stats.size <= LIMITS.agentFileBytes && attempt([], real, () => readFileSync(real));
  if (!bytes || bytes.includes(0)) return [];
  const lines = splitBom(bytes.toString())[1]
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  const found: [number, string][] = [];
  bounded(() => {
    for (let at = 0; at < lines.length && found.length <= MOST_LINES; at += 1) {
      const line = lines[at]!;
      const index = line.search(expression);
      if (index < 0) continue;
      const start = line.length > LONGEST_LINE ? Math.max(0, index - LONGEST_LINE / 3) : 0;
      found.push([
        at + 1,
        `${start > 0 ? "…" : ""}${line.slice(start, start + LONGEST_LINE)}${start + LONGEST_LINE < line.length ? "…" : ""}`,
      ]);
    }
  });
  return found;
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
    const linesFor = (shown: string, real: string) =>
      matchesIn(real, expression).map(([number, line]) => `${shown}:${number}:${line}`);
    return search(calling, { tool: grep, wants, linesFor });
  },
});
