import { gatewayName, gatewayPrefix } from "../../hub/gateway-names.ts";
import { LoadoutError } from "../../system/errors.ts";
import { cached, type Fields } from "../../system/values.ts";
import { checkArguments } from "../check-arguments.ts";
import { allowedTools, isAllowed } from "../present.ts";
import { wasLoosened } from "../repair.ts";
import { nearNames } from "../tool-search.ts";
import type { Listing, McpTool } from "../types.ts";
import type { Call } from "../upstream/call.ts";
import { type Member, upstreamOf } from "./gateway.ts";

export interface Found {
  member: Member;
  tool: McpTool;
}

const indexes = new WeakMap<McpTool[], Map<string, McpTool>>();

/** By the server's own names, and by the gateway's. */
function toolsByName(server: string, { tools }: Listing): Map<string, McpTool> {
  return cached(indexes, tools, () => {
    const byName = new Map(tools.map((tool) => [`${server}__${tool.name}`, tool]));
    for (const tool of tools) byName.set(gatewayName(server, tool.name), tool);
    return byName;
  });
}

export function notFound(what: "tool" | "prompt", name: string, known: string[], advice?: string): LoadoutError {
  const near = nearNames(name, known);
  const hint = near.length > 0 ? `Did you mean ${near.join(", ")}?` : advice;
  return new LoadoutError("not-found", `${what} not found: ${name}`, { hint });
}

/** `name` starts with the server's, as the gateway gives it or in full. A tool that is filtered out is refused. */
async function lookUp(member: Member, name: string): Promise<McpTool | undefined> {
  const { served } = member;
  const upstream = upstreamOf(member);
  const wasKnown = upstream.known !== undefined;
  let tool = toolsByName(served.name, upstream.known ?? (await upstream.listing())).get(name);
  // The cache may be old, and not every server says when it gains a tool.
  if (!tool && wasKnown) tool = toolsByName(served.name, await upstream.listing(true)).get(name);
  if (!tool || isAllowed(served, tool.name)) return tool;
  throw new LoadoutError("denied", `the tool ${tool.name} of mcp/${served.name} is not allowed here`);
}

const allowedNames = ({ served, upstream }: Member) =>
  upstream?.known ? allowedTools(served, upstream.known).map(({ name }) => name) : [];

/** By the name that its server gives it. */
export async function findOwnTool(member: Member, name: string, advice?: string): Promise<Found> {
  const tool = await lookUp(member, `${member.served.name}__${name}`);
  if (tool) return { member, tool };
  throw notFound("tool", name, allowedNames(member), advice);
}

/** By `SERVER__TOOL`. */
export async function findTool(members: Member[], name: string, advice?: string): Promise<Found> {
  const owners = [
    ...members.filter(({ served }) => name.startsWith(gatewayPrefix(served.name))),
    ...members.filter(({ served }) => name.startsWith(`${served.name}__`)),
  ];
  for (const member of new Set(owners)) {
    const tool = await lookUp(member, name);
    if (tool) return { member, tool };
  }
  const known = members.flatMap((member) => allowedNames(member).map((own) => gatewayName(member.served.name, own)));
  throw notFound("tool", name, known, advice);
}

export async function callTool({ member, tool }: Found, params: Fields, call: Call): Promise<Fields> {
  // The client saw a looser schema than the server's own.
  const fault = wasLoosened(tool) ? checkArguments(tool, params.arguments) : undefined;
  if (fault)
    throw new LoadoutError(
      "invalid",
      `the arguments do not fit the tool ${tool.name} of mcp/${member.served.name}: ${fault}`,
    );
  return upstreamOf(member).request({ method: "tools/call", params: { ...params, name: tool.name } }, call, tool);
}
