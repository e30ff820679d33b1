import { letsThrough } from "../hub/exposure.ts";
import { CALL_TOOL, gatewayName, gatewayPrefix, SEARCH_TOOLS } from "../hub/gateway-names.ts";
import { repairTool } from "./repair.ts";
import type { Listing, McpTool, Served } from "./types.ts";

const LONGEST_SERVER_LIST = 300;

export const isAllowed = ({ filters }: Pick<Served, "filters">, tool: string) =>
  filters.every((filter) => letsThrough(filter, tool));

export const allowedTools = (served: Pick<Served, "filters">, { tools }: Listing): McpTool[] =>
  tools.filter(({ name }) => isAllowed(served, name));

/** What the gateway lists for one server. */
export const presentTools = (served: Pick<Served, "name" | "filters">, listing: Listing): McpTool[] =>
  allowedTools(served, listing).map((tool) => ({ ...repairTool(tool), name: gatewayName(served.name, tool.name) }));

const META_TOOLS: McpTool[] = [
  {
    name: SEARCH_TOOLS,
    description: `Find tools on the user's MCP servers. Search before you conclude that there is no tool for a task. Gives the five best, with their input schemas, for ${CALL_TOOL}.`,
    inputSchema: {
      type: "object",
      properties: { query: { type: "string", description: "What to do, in a few words, or a tool's name" } },
      required: ["query"],
    },
    annotations: { readOnlyHint: true },
  },
  {
    name: CALL_TOOL,
    description: `Call a tool that ${SEARCH_TOOLS} found.`,
    inputSchema: {
      type: "object",
      properties: {
        name: { type: "string", description: "SERVER__TOOL" },
        arguments: { type: "object", description: "As its input schema says", additionalProperties: true },
      },
      required: ["name"],
    },
  },
];

/** The same for any number of servers, so that a prompt cache outlives a change to them. */
export const metaTools = (searched: readonly unknown[]): McpTool[] => (searched.length > 0 ? META_TOOLS : []);

function searchNote(names: string[]): string {
  let length = 0;
  const shown = names.filter((name) => (length += name.length + 2) <= LONGEST_SERVER_LIST);
  const more = names.length > shown.length ? ` and ${names.length - shown.length} more` : "";
  return `${SEARCH_TOOLS} finds the tools of these servers: ${shown.join(", ")}${more}.`;
}

/** A searched server's own instructions come with its first search result, so that they cost nothing until then. */
export function gatewayInstructions(
  servers: { served: Pick<Served, "name" | "exposure">; listing?: Listing }[],
): string | undefined {
  const searched = servers.flatMap(({ served }) => (served.exposure === "search" ? served.name : []));
  const listed = servers.flatMap(({ served: { name, exposure }, listing }) =>
    exposure === "gateway" && listing?.instructions?.trim()
      ? `## ${name} (tools named ${gatewayPrefix(name)}*)\n\n${listing.instructions.trim()}`
      : [],
  );
  return [...(searched.length > 0 ? [searchNote(searched)] : []), ...listed].join("\n\n") || undefined;
}
