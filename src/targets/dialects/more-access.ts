import { unique } from "../../system/values.ts";
import {
  type AccessForm,
  allowList,
  fromNative,
  granted,
  isOpen,
  namesIn,
  properName,
  splitBy,
  toNative,
  type Vocabulary,
} from "./access.ts";

/** What many tools call their own tools, matched by function. It is only ever read. */
const COMMON: Vocabulary = {
  names: {
    Read: ["read", "read_file", "read_files", "readfile", "view", "view_file", "open_files", "fs_read", "read-only"],
    Write: ["write", "write_file", "writefile", "write_to_file", "create", "create_file", "save-file", "fs_write"],
    Edit: [
      "edit",
      "edit_file",
      "multiedit",
      "replace",
      "replace_in_file",
      "str-replace-editor",
      "apply_patch",
      "fs_write",
    ],
    Bash: [
      "bash",
      "shell",
      "execute",
      "execute_bash",
      "execute_command",
      "run_command",
      "run_commands",
      "run_shell_command",
      "shell_command",
      "launch-process",
    ],
    Grep: ["grep", "grep_search", "search_files", "search_file_content", "read-only"],
    Glob: ["glob", "ls", "list_dir", "list_directory", "list_files", "read-only"],
    WebFetch: ["webfetch", "web_fetch", "web-fetch", "fetchurl", "web"],
    WebSearch: ["websearch", "web_search", "web-search", "web"],
    Agent: ["agent", "task"],
    TodoWrite: ["todowrite", "todo_write"],
    Skill: ["skill"],
    AskUserQuestion: ["askuserquestion", "ask_user"],
  },
  toMcp: (server) => server,
  fromMcp: splitBy(/^mcp__(.+?)(?:__(.+))?$/),
};

const ALLOW_KEYS = ["tools", "allowedTools", "allowed-tools"];
const DENY_KEYS = ["disallowedTools", "disabled_tools"];

/**
 * For a tool whose own names for tools are not known, so that no list can be written. A list that its user wrote is
 * still read, or the subagent would reach every other tool with no restriction at all.
 */
export const unknownAccess: AccessForm = {
  keys: [...ALLOW_KEYS, ...DENY_KEYS],
  write: () => ({}),
  read(header) {
    const allowed = ALLOW_KEYS.map((key) => namesIn(header[key])).find(Boolean);
    const denied = DENY_KEYS.flatMap((key) => namesIn(header[key]) ?? []).flatMap((name) => {
      const known = fromNative(COMMON, [name]);
      return known.length > 0 ? known : properName(name);
    });
    return { allow: allowed && !allowed.includes("*") ? fromNative(COMMON, allowed) : undefined, deny: unique(denied) };
  },
};

const kiroList = allowList({
  names: {
    Read: ["read"],
    Write: ["write"],
    Edit: ["write"],
    Bash: ["shell"],
    Grep: ["grep"],
    Glob: ["glob"],
    WebFetch: ["web_fetch"],
    WebSearch: ["web_search"],
  },
  also: { Read: ["fs_read"], Write: ["fs_write"], Edit: ["fs_write"], Bash: ["execute_bash"] },
  toMcp: (server, tool) => (tool ? `@${server}/${tool}` : `@${server}`),
  fromMcp: splitBy(/^@(?!builtin$)([^/]+)(?:\/(.+))?$/),
});

/** A Kiro CLI agent has only the tools that it lists. */
export const kiroAccess: AccessForm = { ...kiroList, write: (access) => ({ tools: ["*"], ...kiroList.write(access) }) };

const ROO: Vocabulary = {
  names: { Read: ["read"], Grep: ["read"], Glob: ["read"], Write: ["edit"], Edit: ["edit"], Bash: ["command"] },
  toMcp: () => "mcp",
  fromMcp: () => undefined,
};
const ROO_GROUPS = ["read", "edit", "command", "mcp"];

/** Roo grants tools in groups. `mcp` is every server at once, so a subagent with any restriction goes without. */
export const rooAccess: AccessForm = {
  keys: ["groups"],
  write: (access) => ({
    groups: isOpen(access) ? ROO_GROUPS : toNative(ROO, granted(access)).filter((group) => group !== "mcp"),
  }),
  read(header) {
    const groups = namesIn(header.groups) ?? [];
    const isAll = ROO_GROUPS.every((group) => groups.includes(group));
    return { allow: isAll ? undefined : fromNative(ROO, groups), deny: [] };
  },
};
