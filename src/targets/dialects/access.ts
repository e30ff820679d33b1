import { splitList } from "../../hub/schema.ts";
import { isSameWord } from "../../system/text.ts";
import { asText, type Fields, isFields, unique } from "../../system/values.ts";

/** Which tools a subagent may use, by Claude Code's names. No `allow` means all that are not denied. */
export interface Access {
  allow?: string[];
  deny: string[];
}

/** How one tool spells that. `write` may grant too much where the tool cannot say less: the caller reads it back. */
export interface AccessForm {
  keys: string[];
  write(access: Access): Fields;
  read(header: Fields): Access;
}

const CORE = [
  "Read",
  "Grep",
  "Glob",
  "Write",
  "Edit",
  "Bash",
  "WebFetch",
  "WebSearch",
  "Agent",
  "TodoWrite",
  "Skill",
  "AskUserQuestion",
];
const FORMER_NAMES: Record<string, string> = { task: "Agent", multiedit: "Edit", ls: "Glob" };
const WRITING = ["Write", "Edit"];

export function properName(tool: string): string {
  const [, name = "", pattern = ""] = /^([^(]*)(.*)$/s.exec(tool) ?? [];
  const typed = name.toLowerCase();
  const former = Object.hasOwn(FORMER_NAMES, typed) ? FORMER_NAMES[typed] : undefined;
  const core = former ?? CORE.find((known) => known.toLowerCase() === typed);
  return core ? core + pattern : tool.replace(/^(mcp__.+)__\*$/, "$1");
}

const isWithinTool = (tool: string, outer: string) =>
  tool === outer || tool.startsWith(`${outer}(`) || tool.startsWith(`${outer}__`);

/** Whether a tool is allowed, leaving aside those parts of it that are denied by name. */
function allowsRestOf({ allow, deny }: Access, tool: string): boolean {
  const covers = (outer: string) => isWithinTool(tool, outer);
  return !deny.some(covers) && (!allow || allow.some(covers));
}

/** Whether all of a tool is allowed: `Bash(git *)` allows no more than a part of `Bash`, and denies a part of it. */
export function allows(access: Access, tool: string): boolean {
  return allowsRestOf(access, tool) && !access.deny.some((denied) => isWithinTool(denied, tool));
}

/** Whether `wider` lets a subagent do anything that `access` does not. */
export function exceeds(wider: Access, access: Access): boolean {
  if (access.allow && !wider.allow) return true;
  return [...(wider.allow ?? []), ...access.deny].some(
    (tool) => allowsRestOf(wider, tool) && !allowsRestOf(access, tool),
  );
}

/** The tools to name when only an allow-list can be written. */
export const granted = (access: Access) => (access.allow ?? CORE).filter((tool) => allows(access, tool));
export const isOpen = ({ allow, deny }: Access) => !allow && deny.length === 0;

export function namesIn(value: unknown): string[] | undefined {
  if (typeof value === "string") return splitList(value);
  return Array.isArray(value) ? value.map(asText) : undefined;
}

export interface Vocabulary {
  /** The tool's names for each of Claude Code's. */
  names: Record<string, string[]>;
  /** Further names that are only read. */
  also?: Record<string, string[]>;
  /** A star may stand for the end of an MCP tool's name. */
  hasGlobs?: true;
  toMcp(server: string, tool: string | undefined): string;
  fromMcp(name: string): [server: string, tool: string] | undefined;
}

export const WHOLE_GATEWAY = "mcp__loadout";

/** `mcp__loadout__SERVER`, which is all of one server's tools, and only a part of the gateway's. */
const isServedServer = (tool: string) => /^mcp__loadout__(?!.*__|(?:search_tools|call_tool)$)/.test(tool);

/** For a tool that cannot deny such a part: the denies, with the whole gateway where a part would otherwise pass. */
export function withWholeGateway({ allow, deny }: Access): string[] {
  const mayPass = (part: string) => allow?.some((tool) => tool === WHOLE_GATEWAY || isWithinTool(tool, part)) ?? true;
  return deny.some((tool) => isServedServer(tool) && mayPass(tool)) ? unique([...deny, WHOLE_GATEWAY]) : deny;
}

export function toNative(words: Vocabulary, tools: string[]): string[] {
  return unique(
    tools.flatMap((stated) => {
      if (isServedServer(stated) && !words.hasGlobs) return [];
      const tool = isServedServer(stated) ? `${stated}__*` : stated;
      const [, server, name] = /^mcp__(.+?)(?:__(.+))?$/.exec(tool) ?? [];
      return server ? [words.toMcp(server, name)] : Object.hasOwn(words.names, tool) ? words.names[tool]! : [];
    }),
  );
}

/** A name with no match is dropped, which can only make an allow-list narrower. */
export function fromNative(words: Vocabulary, names: string[]): string[] {
  return unique(
    names.flatMap((name) => {
      const spells = (table: Vocabulary["names"] = {}, tool: string) =>
        table[tool]?.some((known) => isSameWord(known, name));
      const builtIn = CORE.filter((tool) => spells(words.names, tool) || spells(words.also, tool));
      const mcp = builtIn.length === 0 ? words.fromMcp(name) : undefined;
      return mcp ? [properName(`mcp__${mcp[0]}__${mcp[1]}`)] : builtIn;
    }),
  );
}

export function splitBy(pattern: RegExp) {
  return (name: string): [string, string] | undefined => {
    const [, server, tool] = pattern.exec(name) ?? [];
    return server ? [server, tool ?? "*"] : undefined;
  };
}

export function allowList(words: Vocabulary): AccessForm {
  return {
    keys: ["tools"],
    write: (access) => (isOpen(access) ? {} : { tools: toNative(words, granted(access)) }),
    read(header) {
      const names = namesIn(header.tools);
      return { allow: !names || names.includes("*") ? undefined : fromNative(words, names), deny: [] };
    },
  };
}

export const geminiAccess = allowList({
  names: {
    Read: ["read_file", "read_many_files"],
    Write: ["write_file"],
    Edit: ["replace"],
    Bash: ["run_shell_command"],
    Grep: ["grep_search"],
    Glob: ["glob", "list_directory"],
    WebFetch: ["web_fetch"],
    WebSearch: ["google_web_search"],
    TodoWrite: ["write_todos"],
    Skill: ["activate_skill"],
    AskUserQuestion: ["ask_user"],
  },
  also: { Grep: ["search_file_content"] },
  toMcp: (server, tool = "*") => `mcp_${server}_${tool}`,
  fromMcp: splitBy(/^mcp_([^_*]+)_(.+)$/),
});

const CODEBASE = ["codebase", "search/codebase"];
const EDIT_FILES = ["editFiles", "edit/editFiles"];

export const copilotAccess = allowList({
  names: {
    Read: ["read"],
    Write: ["edit"],
    Edit: ["edit"],
    Bash: ["execute"],
    Grep: ["search"],
    Glob: ["search"],
    WebFetch: ["web"],
    WebSearch: ["web"],
    Agent: ["agent"],
    TodoWrite: ["todo"],
  },
  also: {
    Read: ["view", "readFile", "read/readFile", ...CODEBASE],
    Write: ["write", "create", "createFile", "edit/createFile", ...EDIT_FILES],
    Edit: EDIT_FILES,
    Bash: ["shell", "bash", "powershell", "runCommands", "runInTerminal", "terminalCommand", "execute/runInTerminal"],
    Grep: ["grep", "textSearch", "search/textSearch", ...CODEBASE],
    Glob: ["glob", "fileSearch", "search/fileSearch", "search/listDirectory", ...CODEBASE],
    WebFetch: ["fetch", "web/fetch"],
    Agent: ["task", "custom-agent", "runSubagent", "agent/runSubagent"],
    TodoWrite: ["todos"],
  },
  toMcp: (server, tool = "*") => `${server}/${tool}`,
  fromMcp: splitBy(/^(?!(?:read|edit|execute|search|web|agent|vscode|browser)\/)([\w.-]+)\/([\w.*-]+)$/),
});

const QWEN: Vocabulary = {
  names: {
    Read: ["read_file"],
    Write: ["write_file"],
    Edit: ["edit"],
    Bash: ["run_shell_command"],
    Grep: ["grep_search"],
    Glob: ["glob", "list_directory"],
    WebFetch: ["web_fetch"],
    WebSearch: ["web_search"],
    Agent: ["agent"],
    TodoWrite: ["todo_write"],
    Skill: ["skill"],
    AskUserQuestion: ["ask_user_question"],
  },
  also: {
    Read: ["ReadFile", "read_many_files"],
    Write: ["WriteFile"],
    Bash: ["Shell"],
    Grep: ["Grep"],
    Glob: ["ListFiles"],
    WebFetch: ["WebFetch"],
    WebSearch: ["WebSearch"],
  },
  toMcp: (server, tool) => (tool ? `mcp__${server}__${tool}` : `mcp__${server}`),
  fromMcp: splitBy(/^mcp__(.+?)(?:__(.+))?$/),
};

const wholeTools = (tools: string[]) => tools.map((tool) => tool.replace(/\(.*/, ""));

export const qwenAccess: AccessForm = {
  keys: ["tools", "disallowedTools"],
  write(access) {
    const tools = access.allow && toNative(QWEN, granted(access));
    if (tools?.length) return { tools };
    // To Qwen an empty `tools` means every tool.
    const denied = toNative(QWEN, tools ? CORE : wholeTools(withWholeGateway(access)));
    return denied.length > 0 ? { disallowedTools: denied } : {};
  },
  read(header) {
    const names = namesIn(header.tools);
    const allow = names?.length && !names.includes("*") ? fromNative(QWEN, names) : undefined;
    return { allow, deny: fromNative(QWEN, namesIn(header.disallowedTools) ?? []) };
  },
};

const OPENCODE: Vocabulary = {
  names: {
    Read: ["read"],
    Write: ["edit"],
    Edit: ["edit"],
    Bash: ["bash"],
    Grep: ["grep"],
    Glob: ["glob", "list"],
    WebFetch: ["webfetch"],
    WebSearch: ["websearch"],
    Agent: ["task"],
    TodoWrite: ["todowrite"],
    Skill: ["skill"],
    AskUserQuestion: ["question"],
  },
  also: { Write: ["write", "patch"], Edit: ["write", "patch"] },
  hasGlobs: true,
  toMcp: (server, tool = "*") => `${server}_${tool}`,
  fromMcp: splitBy(/^(?!external_directory|doom_loop)([^_*]+)_(.+)$/),
};

/** OpenCode names an MCP tool `server_tool`. */
const ANY_MCP_TOOL = "*_*";

/** A rule by pattern that denies anything counts as a denial, since no other tool could hold its exceptions. */
const denies = (rule: unknown): boolean =>
  rule === false || rule === "deny" || (isFields(rule) && Object.values(rule).some(denies));

// Only denials are written for built-in tools: an "allow" here would override the user's own "ask".
export const openCodeAccess: AccessForm = {
  keys: ["permission", "tools"],
  write(access) {
    if (isOpen(access)) return {};
    const rules = (names: string[], verdict: string) => names.map((name) => [name, verdict]);
    if (!access.allow)
      return { permission: Object.fromEntries(rules(toNative(OPENCODE, wholeTools(access.deny)), "deny")) };
    const kept = toNative(OPENCODE, granted(access));
    const denied = toNative(OPENCODE, CORE).filter((name) => !kept.includes(name));
    const mcp = kept.filter((name) => name.includes("_"));
    return { permission: Object.fromEntries([...rules([ANY_MCP_TOOL, ...denied], "deny"), ...rules(mcp, "allow")]) };
  },
  read({ tools, permission }) {
    const general = typeof permission === "string" ? { "*": permission } : permission;
    const rules = [tools, general].filter(isFields).flatMap((map) => Object.entries(map));
    const lastDenial = (pattern: string) => rules.findLastIndex(([name, rule]) => name === pattern && denies(rule));
    const [all, allMcp] = [lastDenial("*"), lastDenial(ANY_MCP_TOOL)];
    // The last rule that matches wins, so a grant counts only below the wildcard that would deny it.
    const grants = rules.filter(
      ([name, rule], at) => !denies(rule) && at > all && (at > allMcp || !name.includes("_")),
    );
    const toolsOf = (some: typeof rules) =>
      fromNative(
        OPENCODE,
        some.map(([name]) => name),
      );
    const deny = toolsOf(rules.filter(([, rule]) => denies(rule)));
    if (all < 0 && allMcp < 0) return { deny };
    const allow = unique([...(all < 0 ? CORE : []), ...toolsOf(grants)]).filter((tool) => !deny.includes(tool));
    return { allow, deny: deny.filter((denied) => allow.some((tool) => isWithinTool(denied, tool))) };
  },
};

/** For a tool whose only restriction is a read-only switch. */
export function readOnlySwitch(key: string, on: unknown): AccessForm {
  return {
    keys: [key],
    write: (access) => (WRITING.some((tool) => allowsRestOf(access, tool)) ? {} : { [key]: on }),
    read: (header) => ({ deny: header[key] === on ? WRITING : [] }),
  };
}
