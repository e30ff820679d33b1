import { execServer, findServer } from "../../mcp/exec.ts";
import { requireTrust } from "../../mcp/launch.ts";
import { serverName } from "../server-name.ts";
import { showProblems } from "../show-problems.ts";
import type { Context } from "./context.ts";

export async function serveCommand({
  host,
  terminal,
  flags,
  args: [name],
}: Context<{ targets?: string[] }>): Promise<number> {
  const { pipeToDaemon } = await import("../../server/pipe.ts");
  if (process.stdin.isTTY)
    terminal.message(["This speaks MCP on stdin and stdout. `loadout mcp tools` lists the tools."]);
  await pipeToDaemon(host, {
    caller: flags,
    only: name === undefined ? undefined : serverName(name),
    input: process.stdin,
    output: process.stdout,
    onProblems: (warnings) => showProblems(terminal, { warnings }),
  });
  return 0;
}

/** A remote server has no process to hand stdio to, so the gateway bridges it. */
export function execCommand(context: Context): Promise<number> {
  const source = findServer(context.host, serverName(context.args[0] ?? ""), context.flags);
  requireTrust(source);
  return source.server.command === undefined ? serveCommand(context) : execServer(context.host, source);
}
