// The hook adapter holds this file too, and runs on whatever Node a tool finds.
import { createHash } from "node:crypto";

// Providers take 64 characters of A-Z a-z 0-9 _ -, and the longest prefix that a client adds is `mcp__loadout__`.
const LONGEST_NAME = 50;
const LONGEST_SERVER = 24;
const MARK_LENGTH = 6;

export const SEARCH_TOOLS = "search_tools";
export const CALL_TOOL = "call_tool";

/** A name that has to change gets a mark made from the original, so that it depends on no other name. */
function fitted(name: string, plain: string, room: number): string {
  if (plain === name && name.length <= room) return name;
  return `${plain.slice(0, room - MARK_LENGTH - 1).replace(/_+$/, "")}_${createHash("sha256").update(name).digest("hex").slice(0, MARK_LENGTH)}`;
}

/** What the names of one server's tools start with, and those of no other server. */
export function gatewayPrefix(server: string): string {
  const plain = server.replace(/[^A-Za-z0-9-]+/g, "_").replace(/^_|_$/g, "");
  return `${fitted(server, plain || "x", LONGEST_SERVER)}__`;
}

/** `SERVER__TOOL`, shortened where a client would otherwise refuse it. Prompts are named in the same way. */
export function gatewayName(server: string, tool: string): string {
  const prefix = gatewayPrefix(server);
  return prefix + fitted(tool, tool.replace(/[^\w-]/g, "_"), LONGEST_NAME - prefix.length);
}
