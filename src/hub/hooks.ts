import * as v from "valibot";
import { squashed } from "../system/text.ts";
import { defined, unique } from "../system/values.ts";
import { AGENT_TOOLS } from "./agent-tools.ts";
import {
  check,
  didYouMean,
  FieldError,
  flag,
  type KeyPath,
  list,
  number,
  ours,
  overridesByTool,
  text,
} from "./schema.ts";

export const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "Stop",
  "SubagentStop",
  "PreCompact",
  "SessionEnd",
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** A hook in the hub's vocabulary, which is Claude Code's except that `timeout` is in milliseconds. */
export type Hook = { event: HookEvent; matcher?: string; command: string; timeout?: number };

const schema = ours({
  event: text,
  matcher: v.pipe(
    v.union([text, v.array(text)], "text"),
    v.transform((names) => [names].flat().join("|").trim()),
  ),
  command: text,
  timeout: v.pipe(number("a number of milliseconds"), v.minValue(1, "a number of milliseconds")),
  description: text,
  tags: list,
  enabled: flag,
  overrides: overridesByTool,
});

export const isToolEvent = (event: HookEvent) => event === "PreToolUse" || event === "PostToolUse";

/** The names that a matcher lists. None if Claude Code takes it as a regular expression. */
export const namesIn = (matcher: string) =>
  /^[\w|, -]+$/.test(matcher) ? matcher.split(/[|, ]+/).filter(Boolean) : undefined;

/** Claude Code's tools, and names that people bring for them from other tools. */
const TOOLS = {
  Bash: ["shell", "run_shell_command", "exec_command"],
  Read: ["read_file", "view"],
  Edit: ["replace", "apply_patch"],
  Write: ["write_file", "create"],
  Grep: ["grep_search"],
  Glob: [],
  WebFetch: ["web_fetch"],
  WebSearch: ["web_search", "google_web_search"],
};

const properName = (name: string) =>
  Object.entries<string[]>(TOOLS).find(([tool, others]) =>
    [tool.toLowerCase(), ...others].includes(name.toLowerCase()),
  )?.[0] ?? name;

/** A name of one of Loadout's own tools stands for Claude Code's, so that the hook works in every tool. */
function inClaudesNames(matcher: string): string {
  const names = namesIn(matcher) ?? [];
  if (!names.some((name) => AGENT_TOOLS.has(name))) return matcher;
  return unique(names.map((name) => AGENT_TOOLS.get(name) ?? name)).join("|");
}

/** A matcher that can never match would leave a guard that looks installed. */
function checkMatcher(event: HookEvent, matcher: string, at: KeyPath): void {
  for (const name of isToolEvent(event) ? (namesIn(matcher) ?? []) : []) {
    const proper = properName(name);
    if (proper !== name) throw new FieldError(at, `no tool is named "${name}"`, `Did you mean "${proper}"?`);
  }
  if (/^Bash\([a-z].*[ :].*\)$/.test(matcher)) {
    throw new FieldError(at, "a matcher sees only the tool's name", "Write Bash, and test the command in the hook.");
  }
  try {
    RegExp(matcher);
  } catch {
    throw new FieldError(at, "the matcher is not a regular expression", "Write names as in Edit|Write, or mcp__.*");
  }
}

export function readHook(raw: unknown, at: KeyPath) {
  const entry = check(schema, raw, at);
  if (!entry.event || !entry.command?.trim()) throw new FieldError(at, `${at.at(-1)} needs an event and a command`);
  const typed = squashed(entry.event);
  const event = HOOK_EVENTS.find((known) => squashed(known) === typed);
  if (!event)
    throw new FieldError([...at, "event"], `unknown event "${entry.event}"`, didYouMean(entry.event, HOOK_EVENTS));
  const stated = entry.matcher && entry.matcher !== "*" ? entry.matcher : undefined;
  const matcher = stated && isToolEvent(event) ? inClaudesNames(stated) : stated;
  if (matcher) checkMatcher(event, matcher, [...at, "matcher"]);
  const hook: Hook = defined({ event, matcher, command: entry.command.trim(), timeout: entry.timeout });
  return {
    hook,
    isOff: entry.enabled === false,
    description: entry.description ?? "",
    tags: entry.tags ?? [],
    overrides: entry.overrides,
  };
}
