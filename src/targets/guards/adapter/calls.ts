/** The adapter's part that turns one call of the tool's into the calls that Claude Code would have made. */
export const CALLS = String.raw`
const NAMES = {
  Bash: "bash shell powershell run_shell_command",
  Read: "read read_file view view_image",
  Write: "write write_file create",
  Edit: "edit replace",
  NotebookEdit: "notebook_edit",
  Grep: "grep grep_search rg",
  Glob: "glob find",
  LS: "ls list list_directory",
  WebFetch: "webfetch web_fetch",
  WebSearch: "websearch web_search google_web_search",
  Agent: "agent task invoke_agent spawn_agent",
  Skill: "skill activate_skill",
};
const KEYS = {
  file_path: "filePath path",
  content: "file_text",
  old_string: "oldString oldText old_str",
  new_string: "newString newText new_str",
  replace_all: "replaceAll",
};
const nameIn = (table, word) => Object.keys(table).find((name) => table[name].split(" ").includes(word));
const renamed = (input) => Object.fromEntries(Object.entries(input).map(([key, value]) => [nameIn(KEYS, key) ?? key, value]));
const absolute = (cwd, path) => resolve(cwd, path.replace(/^~(?=\/|$)/, () => homedir()));

/** A patch is one Write or Edit for each file in it. */
function patchCalls(patch) {
  return patch.split(/^(?=[ \t]*\*\*\* (?:Add|Update|Delete) File:)/m).flatMap((part) => {
    const [, verb, path] = /^\s*\*\*\* (\w+) File:(.*)/.exec(part) ?? [];
    if (!verb) return [];
    const lines = (signs) => part.split("\n").slice(1).filter((line) => signs.includes(line[0])).map((line) => line.slice(1)).join("\n");
    const [file_path, moved] = [path.trim(), /^\s*\*\*\* Move to:(.*)/m.exec(part)?.[1].trim()];
    const write = (to) => ({ name: "Write", input: { file_path: to, content: lines("+") } });
    if (verb === "Add") return [write(file_path)];
    const edit = { name: "Edit", input: { file_path, old_string: lines("- "), new_string: lines("+ ") } };
    return moved ? [edit, write(moved)] : [edit];
  });
}

/** Some tools join a server's name and its tool's with one sign, or change signs. Names in "hints" tell where to part them. */
function mcpName(name, context, hints) {
  if (context) return "mcp__" + context.server_name + "__" + context.tool_name;
  const joint = TOOL === "codex" && name.startsWith("mcp__") ? "__" : { "copilot-cli": "-", opencode: "_" }[TOOL];
  const bare = name.replace(/^mcp__/, "");
  if (!joint || !bare.includes(joint)) return name;
  const plain = (text) => text.replace(/\W/g, "_");
  const known = [...hints.matchAll(/mcp__([\w-]+?)(?:__([\w-]*)|(?![\w-]))/g)];
  const fitting = known.filter(([, server]) => plain(bare).startsWith(plain(server + joint)));
  const exact = fitting.find(([, server, tool]) => plain(bare) === plain(server + joint + tool));
  const server = fitting[0]?.[1] ?? bare.split(joint)[0];
  return exact?.[0] ?? "mcp__" + server + "__" + bare.slice(server.length + joint.length);
}

function splitCall({ tool_name: own, tool_input, mcp_context }, hints) {
  const input = tool_input ?? {};
  const patch = typeof input === "string" ? input : own === "apply_patch" && (input.command ?? input.patchText ?? input.input);
  if (patch) return patchCalls(patch);
  const name = nameIn(NAMES, own.toLowerCase());
  if (!name) return [{ name: mcpName(own, mcp_context, hints), input }];
  if (["Read", "Write", "Edit"].includes(name)) {
    const { edits, ...rest } = input;
    return (edits?.length ? edits : [{}]).map((edit) => ({ name, input: renamed({ ...rest, ...edit }) }));
  }
  const urls = name === "WebFetch" && !input.url && input.prompt?.match(/https?:\/\/\S+/g);
  if (urls) return urls.map((url) => ({ name, input: { ...input, url } }));
  return [{ name, input: { ...(input.dir_path && { path: input.dir_path }), ...input } }];
}

function callsOf(payload, hints) {
  return splitCall(payload, hints).map(({ name, input }) => {
    if (name.startsWith("mcp__") || typeof input.file_path !== "string") return { name, input };
    // pi drops an @ before a path.
    const path = TOOL === "pi" ? input.file_path.replace(/^@/, "") : input.file_path;
    return { name, input: { ...input, file_path: absolute(payload.cwd, path) } };
  });
}
`;
