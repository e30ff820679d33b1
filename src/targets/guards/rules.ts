import type { Scope } from "../../hub/items.ts";
import type { Effect, Rule } from "../../hub/permissions.ts";
import { commandPattern, isMcp, isPortablePath, pathGlob, prefixOf, starred, toolPattern } from "./checks.ts";
import type { RuleForm } from "./tools.ts";

/** A rule in a tool's own words: exactly if it is an allow, and otherwise at least as strictly. None if it cannot be. */
type Say = (rule: Rule, effect: Effect, scope: Scope) => string[] | undefined;

const STARTS = { root: "//", home: "~/", project: "/", here: "./" };
const WHOLE_TOOLS = ["Bash", "Read", "Edit", "Write", "Grep", "Glob", "WebFetch"];

/** Its rules look like Claude Code's, and differ: `Bash(ls)` covers `ls -l` too, and `Read(.env)` only one folder. */
const qwen: Say = (rule, effect, scope) => {
  const { tool, pattern } = rule;
  const isAllow = effect === "allow";
  if (isMcp(rule)) return pattern === undefined && /^[\w-]+\*?$/.test(tool) ? [tool] : undefined;
  if (pattern === undefined) return WHOLE_TOOLS.includes(tool) ? [tool] : undefined;
  if (tool === "Bash") {
    const command = commandPattern(pattern);
    // It takes a star after a space as optional words of their own, NAME:VALUE as an argument, and fills in $NAME.
    const isAlike = !/ \*[^ ]|[\\"'=:$]/.test(command) && (!isAllow || /^[^*]+\*$/.test(command));
    return isAlike ? [`Bash(${command})`] : undefined;
  }
  if (tool === "WebFetch") return !isAllow && /^domain:[\w.-]+$/.test(pattern) ? [rule.text] : undefined;
  if ((tool !== "Read" && tool !== "Edit") || !isPortablePath(pattern, scope) || /[^\w .*~/-]/.test(pattern))
    return undefined;
  if (isAllow) return /^(?:\/\/?|[~.]\/)[^*]+\/\*\*$/.test(pattern) ? [rule.text] : undefined;
  const { from, glob } = pathGlob(pattern);
  // To its matcher `a/**` covers `a` as well, but `a*/**` does not cover `ab`.
  const globs = glob.endsWith("*") ? [glob, `${glob}/**`] : [`${glob}/**`];
  const tools = tool === "Read" && effect === "deny" ? ["Read", "Edit"] : [tool];
  return tools.flatMap((name) => globs.map((one) => `${name}(${STARTS[from]}${one})`));
};

const GEMINI_TOOLS: Record<string, string> = {
  Bash: "run_shell_command",
  WebFetch: "web_fetch",
  WebSearch: "google_web_search",
};
const GEMINI_DECISIONS: Record<Effect, string[]> = {
  deny: ['decision = "deny"', "priority = 999"],
  // The lowest priorities, so that the user's own policies win. Plan mode is left out, since it denies more.
  ask: ['decision = "ask_user"', "priority = 1", 'modes = ["default", "autoEdit", "yolo"]'],
  allow: ['decision = "allow"', "priority = 0", 'modes = ["default", "autoEdit"]'],
};

/**
 * It matches from the start of the command, inside the JSON of the call's arguments. It skips a rule that repeats a
 * group as unsafe, so there are no groups here.
 */
function geminiCommand(pattern: string, effect: Effect): string | undefined {
  if (/[^ -~]|["\\()]/.test(pattern) || pattern.length > 200) return undefined;
  const [, words = "", end] = /^(.*?)( ?\*)?$/.exec(commandPattern(pattern)) ?? [];
  if (effect === "allow" && words.includes("*")) return undefined;
  const [space, boundary] = effect === "allow" ? [" ", '[ "]'] : [String.raw`[ \\t]+`, String.raw`[ "\\]`];
  return starred(words).replaceAll(" ", space) + (end === " *" ? boundary : end ? "" : '"');
}

function geminiConditions(rule: Rule, effect: Effect): Record<string, unknown> | undefined {
  const { tool, pattern } = rule;
  if (tool === "Bash" && pattern !== undefined) {
    const commandRegex = geminiCommand(pattern, effect);
    return commandRegex === undefined ? undefined : { toolName: GEMINI_TOOLS.Bash, commandRegex };
  }
  if (pattern !== undefined) return undefined;
  // It cannot tell where a server's name with an underscore ends.
  const [, mcpName, toolName] = /^mcp__([a-z\d-]+)__([\w-]+|\*)$/i.exec(toolPattern(rule)) ?? [];
  if (mcpName) return { mcpName, toolName };
  return GEMINI_TOOLS[tool] ? { toolName: GEMINI_TOOLS[tool] } : undefined;
}

const gemini: Say = (rule, effect) => {
  const conditions = geminiConditions(rule, effect);
  const lines = Object.entries(conditions ?? {}).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return conditions && [["", "[[rule]]", ...lines, ...GEMINI_DECISIONS[effect]].join("\n")];
};

/** Its rules are prefixes of whole words. An allow would also run the command outside the sandbox. */
const codex: Say = ({ tool, pattern }, effect) => {
  if (tool !== "Bash" || pattern === undefined || effect === "allow") return undefined;
  const words = prefixOf(pattern) ?? (effect === "ask" ? commandPattern(pattern) : "");
  if (!/^[\w ./:@=+,-]+$/.test(words)) return undefined;
  const decision = effect === "deny" ? "forbidden" : "prompt";
  return [`prefix_rule(pattern = ${JSON.stringify(words.split(" "))}, decision = "${decision}")`];
};

/** Patterns for its `permission.bash` map, where `?` is a wildcard too. The adapter sees to what is denied. */
const opencode: Say = ({ tool, pattern = "*" }, effect) => {
  const command = commandPattern(pattern);
  const isExact = !/[?\\]|\*.* \*$|^[~$]/.test(command);
  return tool === "Bash" && (effect === "ask" || (effect === "allow" && isExact)) ? [command] : undefined;
};

export const SAY: Record<RuleForm, Say> = { claude: ({ text }) => [text], qwen, gemini, codex, opencode };
