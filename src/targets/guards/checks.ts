import type { Scope } from "../../hub/items.ts";
import type { Rule } from "../../hub/permissions.ts";
import { escapeRegExp } from "../../system/text.ts";

/** A deny or an ask as the adapter tests it. The strings are regular expressions, each matched as a whole. */
export interface Check {
  rule: string;
  tool: string;
  command?: string;
  host?: string;
  path?: string;
  from?: PathStart | "anywhere";
}

/** `here` is both the project and the tool's working directory. */
type PathStart = "root" | "home" | "project" | "here";

const READERS = ["Read", "Grep", "Glob", "LS"];
const WRITERS = ["Edit", "Write", "NotebookEdit"];
/** The tools whose calls the adapter can name. */
const NAMED = new Set(["Bash", "WebFetch", "WebSearch", "Agent", "Skill", ...READERS, ...WRITERS]);

export const isMcp = ({ tool }: Rule) => tool.startsWith("mcp__");
export const isFileRule = ({ tool }: Rule) => READERS.includes(tool) || WRITERS.includes(tool);
export const starred = (text: string) => text.split(/\*+/).map(escapeRegExp).join(".*");

/**
 * As `starred`, but quick on a long text. Each star before the last takes the shortest stretch and, since a lookahead
 * is never tried again, keeps it.
 */
function starredOnce(text: string): string {
  const [first = "", ...parts] = text.split(/\*+/).map(escapeRegExp);
  const stretches = parts.map((part, at) => (at === parts.length - 1 ? `.*${part}` : `(?=(.*?${part}))\\${at + 1}`));
  return first + stretches.join("");
}

/** `git push:*` is the older spelling of `git push *`. */
export const commandPattern = (pattern: string) => pattern.replace(/:\*$/, " *").replace(/\s+/g, " ");

/** The words of a pattern such as `git push *`, which also covers them with nothing after. */
export const prefixOf = (pattern: string) => /^([^*]+) \*$/.exec(commandPattern(pattern))?.[1];

/** `mcp__s` stands for every tool of that server. */
export const toolPattern = ({ tool }: Rule) => (/^mcp__(?!.*(?:__|\*))/.test(tool) ? `${tool}__*` : tool);

/**
 * A denied path as Claude Code reads it, with the depth spelled out: a lone name, or a lone folder with `/**`, counts
 * in every folder, even after `./`.
 */
export function pathGlob(pattern: string): { from: PathStart; glob: string } {
  const [, start = "", rest = ""] = /^(\/\/|~\/|~$|\/|\.\/|\.$)?(.*?)(?:\/\*\*|\/)?$/s.exec(pattern) ?? [];
  const from = start === "//" ? "root" : start.startsWith("~") ? "home" : start === "/" ? "project" : "here";
  const glob = rest || "**";
  return { from, glob: from === "here" && !glob.includes("/") && glob !== "**" ? `**/${glob}` : glob };
}

const GLOB_PARTS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** A regular expression for the paths that match, and all below them. None if the glob is faulty. */
export function globSource(glob: string): string | undefined {
  const source = glob.replace(/\*\*\/|\*\*|\[[!^]?[\w.-]+\]|\\?./gs, (part) =>
    part.length > 2 && part.startsWith("[") ? part.replace("!", "^") : (GLOB_PARTS[part] ?? escapeRegExp(part.at(-1)!)),
  );
  try {
    return RegExp(source) && `${source}(?:/.*)?`;
  } catch {
    return undefined;
  }
}

/** A leading `!` makes an exception, and in the user's settings a single slash starts at Claude Code's own folder. */
export const isPortablePath = (pattern: string, scope: Scope) =>
  !pattern.startsWith("!") && (scope === "project" || pathGlob(pattern).from !== "project");

function toolsOf(rule: Rule): string | undefined {
  const { tool, pattern } = rule;
  // Claude Code does not let a file be changed that may not be read.
  if (tool === "Read") return [...READERS, ...(pattern === undefined ? [] : WRITERS)].join("|");
  if (tool === "Edit") return WRITERS.join("|");
  if (tool === "Task") return "Agent";
  // Codex turns the dashes of an MCP tool's name into underscores.
  if (isMcp(rule) && tool.includes("*")) return starred(tool).replaceAll("-", "[-_]");
  return NAMED.has(tool) || isMcp(rule) || tool.includes("*") ? starred(toolPattern(rule)) : undefined;
}

/** None for a rule that the adapter cannot test. */
export function checkOf(rule: Rule, scope: Scope): Check | undefined {
  const { pattern } = rule;
  const tool = toolsOf(rule);
  if (tool === undefined) return undefined;
  const check = { rule: rule.text, tool };
  if (pattern === undefined) return check;
  if (rule.tool === "Bash") {
    const [, words = "", more] = /^(.*?)( \*)?$/s.exec(commandPattern(pattern)) ?? [];
    return { ...check, command: starredOnce(words) + (more ? "(?: .*)?" : "") };
  }
  if (rule.tool === "WebFetch" && pattern.startsWith("domain:"))
    return { ...check, host: starred(pattern.slice("domain:".length).trim().toLowerCase()) };
  if (!isFileRule(rule) || !isPortablePath(pattern, scope)) return undefined;
  const { from, glob } = pathGlob(pattern);
  const path = globSource(glob);
  // The user's rules belong to no project, so a lone name counts outside the one at hand too.
  const isAnywhere = scope === "user" && from === "here" && glob.startsWith("**/");
  return path === undefined ? undefined : { ...check, from: isAnywhere ? "anywhere" : from, path };
}

/** False only where no call can match both. */
export function mayOverlap(one: Rule, other: Rule): boolean {
  if (isFileRule(one) && isFileRule(other)) return true;
  const startAlike = (...patterns: [string, string]) => {
    const [a = "", b = ""] = patterns.map((pattern) => pattern.replace(/ ?\*.*/s, ""));
    return a.startsWith(b) || b.startsWith(a);
  };
  if (!startAlike(toolPattern(one), toolPattern(other))) return false;
  if (one.tool !== "Bash" || other.tool !== "Bash" || !one.pattern || !other.pattern) return true;
  return startAlike(commandPattern(one.pattern), commandPattern(other.pattern));
}
