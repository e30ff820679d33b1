import type { Tools } from "../../mcp/gateway/shell.ts";
import type { McpTool } from "../../mcp/types.ts";
import { askDaemon } from "../../server/client.ts";
import { LoadoutError } from "../../system/errors.ts";
import { asMap, omit, valueAt } from "../../system/values.ts";
import { serverName } from "../server-name.ts";
import { exitCodeOf, showProblems } from "../show-problems.ts";
import { oneLine, printable, type Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

const LONGEST_SUMMARY = 160;

function parametersOf({ inputSchema }: McpTool): string {
  const [properties, required] = ["properties", "required"].map((key) => valueAt(inputSchema, [key]));
  const isRequired = (name: string) => Array.isArray(required) && required.includes(name);
  return Object.keys(asMap(properties))
    .map((name) => (isRequired(name) ? name : `${name}?`))
    .join(", ");
}

function show(terminal: Terminal, { tools }: Tools, isWhole: boolean): void {
  const { bold, dim } = terminal.color;
  terminal.json(tools.map(({ server, tool }) => ({ ...omit(tool, ["name"]), server, tool: tool.name })));
  terminal.print(
    tools.flatMap(({ server, tool }) => {
      const description = typeof tool.description === "string" ? tool.description : "";
      const heading = `${oneLine(server)} ${bold(oneLine(tool.name))}${dim(oneLine(`(${parametersOf(tool)})`))}`;
      if (isWhole) return [heading, printable(description), printable(JSON.stringify(tool.inputSchema, null, 2))];
      const summary = oneLine(description);
      return [
        heading,
        ...(summary
          ? [`  ${summary.length > LONGEST_SUMMARY ? `${summary.slice(0, LONGEST_SUMMARY)}...` : summary}`]
          : []),
      ];
    }),
  );
}

export async function toolsCommand({
  host,
  terminal,
  flags,
  args: [server, tool],
}: Context<{ refresh?: boolean }>): Promise<number> {
  const asked = { server: server && serverName(server), tool, refresh: flags.refresh };
  const found = await askDaemon<Tools>(host, { ask: "tools", ...asked }, flags);
  show(terminal, found, tool !== undefined || flags.verbose === true);
  if (found.tools.length + found.errors.length === 0)
    terminal.message(["There are no tools here. `loadout mcp add` adds a server."]);
  showProblems(terminal, found);
  return exitCodeOf(found);
}

export async function searchToolsCommand({
  host,
  terminal,
  flags,
  args,
}: Context<{ limit?: number }>): Promise<number> {
  const text = args.join(" ").trim();
  if (text === "") throw new LoadoutError("usage", "there is nothing to search for");
  const found = await askDaemon<Tools>(host, { ask: "search", text, limit: flags.limit }, flags);
  show(terminal, found, flags.verbose === true);
  if (found.tools.length === 0) terminal.message(["No tool matches. `loadout mcp tools` lists them all."]);
  showProblems(terminal, { warnings: found.errors });
  return 0;
}
