import { thisTool } from "./header.ts";
import { behindGateway, mcpName } from "./mcp-names.ts";
import { patchCalls } from "./patch.ts";
import { absolute } from "./paths.ts";
import type { Call, Input, Payload } from "./types.ts";

/** Claude Code's name, and what the other tools say for it. */
const TOOL_NAMES = {
  Bash: ["bash", "shell", "powershell", "run_shell_command"],
  Read: ["read", "read_file", "view", "view_image"],
  Write: ["write", "write_file", "create"],
  Edit: ["edit", "replace"],
  NotebookEdit: ["notebook_edit"],
  Grep: ["grep", "grep_search", "rg"],
  Glob: ["glob", "find"],
  LS: ["ls", "list", "list_directory"],
  WebFetch: ["webfetch", "web_fetch"],
  WebSearch: ["websearch", "web_search", "google_web_search"],
  Agent: ["agent", "task", "invoke_agent", "spawn_agent"],
  Skill: ["skill", "activate_skill"],
};
const ARGUMENT_NAMES = {
  file_path: ["filePath", "path"],
  content: ["file_text"],
  old_string: ["oldString", "oldText", "old_str"],
  new_string: ["newString", "newText", "new_str"],
  replace_all: ["replaceAll"],
};

function nameIn(table: Record<string, string[]>, word: string): string | undefined {
  return Object.entries(table).find(([, words]) => words.includes(word))?.[0];
}

function renamed(input: Input): Input {
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [nameIn(ARGUMENT_NAMES, key) ?? key, value]));
}

function builtInCalls(name: string, input: Input): Call[] {
  if (["Read", "Write", "Edit"].includes(name)) {
    const { edits, ...rest } = input;
    return (edits?.length ? edits : [{}]).map((edit) => ({ name, input: renamed({ ...rest, ...edit }) }));
  }
  const urls = name === "WebFetch" && !input.url && input.prompt?.match(/https?:\/\/\S+/g);
  if (urls) return urls.map((url) => ({ name, input: { ...input, url } }));
  return [{ name, input: input.dir_path ? { path: input.dir_path, ...input } : input }];
}

function splitCall(payload: Payload, hints: string): Call[] {
  const { tool_name: ownName, mcp_context: mcp } = payload;
  const input = payload.tool_input ?? {};
  if (typeof input === "string") return patchCalls(input);
  // A guard that cannot tell what is called must fail, and so refuse.
  if (typeof ownName !== "string") throw new Error("The payload names no tool.");
  const patch = ownName === "apply_patch" && (input.command ?? input.patchText ?? input.input);
  if (patch) return patchCalls(patch);
  const name = nameIn(TOOL_NAMES, ownName.toLowerCase());
  if (name) return builtInCalls(name, input);
  return [
    behindGateway({ name: mcp ? `mcp__${mcp.server_name}__${mcp.tool_name}` : mcpName(ownName, hints), input }, hints),
  ];
}

/** Turns one call of the tool's into the calls that Claude Code would have made. */
export function callsOf(payload: Payload, hints: string): Call[] {
  return splitCall(payload, hints).map((call) => {
    const { name, input } = call;
    if (name.startsWith("mcp__") || typeof input.file_path !== "string") return call;
    // pi drops an @ before a path.
    const path = thisTool.id === "pi" ? input.file_path.replace(/^@/, "") : input.file_path;
    return { name, input: { ...input, file_path: absolute(payload.cwd, path) } };
  });
}
