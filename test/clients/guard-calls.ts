import type { ClientId } from "./driver.ts";
import type { ToolCall } from "./mock-model.ts";
import { toolName } from "./scenario.ts";

interface Calls {
  shell(command: string): ToolCall;
  read(path: string): ToolCall;
  write(path: string): ToolCall;
}

const tool =
  (name: string, key: string, more = {}) =>
  (value: string) => ({ name, args: { [key]: value, ...more } });
const described = { description: "A test" };
const content = { content: "text" };
const likeGemini = {
  shell: tool("run_shell_command", "command"),
  read: tool("read_file", "file_path"),
  write: tool("write_file", "file_path", content),
};

/** How the model asks each client for the same thing. */
export const CALLS: Record<ClientId, Calls> = {
  "claude-code": {
    shell: tool("Bash", "command"),
    read: tool("Read", "file_path"),
    write: tool("Write", "file_path", content),
  },
  codex: {
    shell: tool("exec_command", "cmd"),
    read: (path) => CALLS.codex.shell(`cat '${path}'`),
    write: (path) =>
      CALLS.codex.shell(`apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch\nEOF`),
  },
  "gemini-cli": likeGemini,
  opencode: {
    shell: tool("bash", "command", described),
    read: tool("read", "filePath"),
    write: tool("write", "filePath", content),
  },
  "qwen-code": likeGemini,
  "copilot-cli": {
    shell: tool("bash", "command", described),
    read: tool("view", "path"),
    write: tool("create", "path", { file_text: "text" }),
  },
  pi: { shell: tool("bash", "command"), read: tool("read", "path"), write: tool("write", "path", content) },
};

export const mcpCall = (client: ClientId, server: string, name: string): ToolCall => ({
  name: toolName(client, client === "codex" ? server.replaceAll("-", "_") : server, name),
  args: {},
});

/** Lets every call through that no guard stops. For Codex, the flag stands for the user's approval of the hooks. */
export const UNGUARDED: Partial<Record<ClientId, string[]>> = {
  "claude-code": ["--allowedTools", "Bash,Read,Write,mcp__my-db"],
  codex: ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"],
};
