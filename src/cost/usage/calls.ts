import { GATEWAY } from "../../hub/exposure.ts";
import { CALL_TOOL } from "../../hub/gateway-names.ts";
import { objectIn } from "../../system/json-lines.ts";
import { uniqueBy, valueAt } from "../../system/values.ts";
import { readShell } from "../../targets/guards/adapter/shell.ts";
import type { Named } from "./history.ts";
import { textAt } from "./rows.ts";

/** One client's own tools that lead to an item, each with the argument that says to which. */
export type Vocabulary = Partial<Record<string, [does: "skill" | "agent" | "shell" | "read" | "server", key: string]>>;

/** A command that long is a file being written. */
const LONGEST_COMMAND = 20_000;
const LOADOUT = String.raw`^(?:(?:node|npx) (?:-\S+ )*)?(?:\S*[\\/])?loadout(?:\.\w+)?`;
const FLAGS = String.raw`(?: -\S+)*`;
const MCP_CALL = new RegExp(
  String.raw`${LOADOUT}${FLAGS} mcp call${FLAGS} ([^\s"'-][^\s"']*)${FLAGS} ([\w./-]+)(?: |$)`,
);
const SKILL_SHOW = new RegExp(String.raw`${LOADOUT}${FLAGS} skill show${FLAGS} (?:skill/)?([^\s"'-][^\s"']*)`);
const SKILL_FILE = /([^\\/]+)[\\/]SKILL\.md$/i;
const GATEWAY_CALL = new RegExp(`^(?:mcp_+)?${GATEWAY}[_-]+${CALL_TOOL}$`);

export const named = (kind: Named["kind"], name: string | undefined): Named[] => (name ? [{ kind, name }] : []);

export const mcpToolName = (server: string, tool = "") => `mcp__${server}__${tool}`;

const skillAt = (path: string) => named("entry", SKILL_FILE.exec(path.slice(-1000))?.[1]);

/** The servers that a shell line calls through Loadout, and the skills that it loads or reads. */
export function usedByShell(line: string): Named[] {
  if (line.length > LONGEST_COMMAND || !/loadout|skill\.md/i.test(line)) return [];
  const { commands, Read } = readShell(line, "/");
  const calls = commands.flatMap((command) => {
    const [, server, tool] = MCP_CALL.exec(command) ?? [];
    return server ? named("tool", mcpToolName(server, tool)) : named("entry", SKILL_SHOW.exec(command)?.[1]);
  });
  // Each command is listed as typed, and again without its quotes and its folder.
  return uniqueBy([...calls, ...[...Read].flatMap(skillAt)], ({ name }) => name);
}

/** What a call of an MCP tool used, which for the gateway's `call_tool` is the tool that it names. */
export function usedByMcp(name: string, input: unknown): Named[] {
  const inner = GATEWAY_CALL.test(name) ? textAt(input, "name") : undefined;
  return named("tool", inner ? mcpToolName(GATEWAY, inner) : name);
}

/** `input` may be JSON text. A tool that is not in the vocabulary may be a server's, if `isMcp` says so. */
export function usedBy(vocabulary: Vocabulary, name = "", input: unknown, isMcp = name.startsWith("mcp_")): Named[] {
  const args = typeof input === "string" ? objectIn(input) : input;
  const [does, key = ""] = Object.hasOwn(vocabulary, name) ? vocabulary[name]! : [];
  if (!does) return isMcp ? usedByMcp(name, args) : [];
  const value = valueAt(args, [key]);
  // A command may come as the words of `bash -lc SCRIPT`.
  const text: unknown = Array.isArray(value) ? value.at(-1) : value;
  if (typeof text !== "string") return [];
  if (does === "shell") return usedByShell(text);
  if (does === "read") return skillAt(text);
  if (does === "server") return named("tool", mcpToolName(text));
  return named(does === "skill" ? "entry" : "agent", text);
}

/** The command that a prompt starts with. */
export const typedCommand = (text = "") => named("entry", /^\/(\S{1,200})/.exec(text)?.[1]);
