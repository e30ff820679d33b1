import { GATEWAY, usesGateway } from "../../hub/exposure.ts";
import { CALL_TOOL, gatewayName, SEARCH_TOOLS } from "../../hub/gateway-names.ts";
import { checkArguments } from "../../mcp/check-arguments.ts";
import type { Member } from "../../mcp/gateway/gateway.ts";
import { gather } from "../../mcp/gateway/gather.ts";
import { ToolSearch } from "../../mcp/gateway/search.ts";
import { findTool } from "../../mcp/gateway/tools.ts";
import { allowedTools, metaTools } from "../../mcp/present.ts";
import { repairTool } from "../../mcp/repair.ts";
import type { McpTool, Served } from "../../mcp/types.ts";
import type { Media } from "../../models/message.ts";
import { explain, LoadoutError } from "../../system/errors.ts";
import { asFields } from "../../system/json-schema/keywords.ts";
import { LIMITS } from "../../system/limits.ts";
import { type Run, warn } from "../../system/run.ts";
import { type Fields, isFields, jsonIn, unique, valueAt } from "../../system/values.ts";
import { waitFor } from "../../system/waiting.ts";
import type { Session } from "../session.ts";
import type { Output, Tool } from "../types.ts";
import { always } from "./define.ts";

const PATIENCE_MS = 20_000;
/** OpenAI takes 128 tools, and the harness has its own. */
const MOST_LISTED = 100;
/** Listed tools take up to this share of the window, by a rough count. */
const [WINDOW_SHARE, CHARACTERS_PER_TOKEN] = [0.4, 4];

function outputOf({ content, structuredContent }: Fields): Output {
  const [texts, media]: [string[], Media[]] = [[], []];
  for (const part of [content].flat().filter(isFields)) {
    const { type, data, mimeType } = part;
    const said = part.text ?? valueAt(part, ["resource", "text"]);
    const isImage = type === "image" && typeof data === "string" && typeof mimeType === "string";
    if (typeof said === "string") texts.push(said);
    else if (isImage && data.length * 0.75 <= LIMITS.agentImageBytes)
      media.push({ type: "media", mime: mimeType, data });
    else
      texts.push(
        `[${String(type)} ${JSON.stringify(part.uri ?? valueAt(part, ["resource", "uri"]) ?? mimeType)}: not shown]`,
      );
  }
  return { text: texts.join("\n") || (JSON.stringify(structuredContent) ?? ""), media };
}

function serverTool({ name: server, exposure }: Served, tool: McpTool): Tool {
  const { description = "", inputSchema } = repairTool(tool);
  const listed = gatewayName(server, tool.name);
  const spellings = [`${server}__${tool.name}`, `${server}__${tool.name}`.replace(/[^\w-]/g, "_")];
  return {
    name: `mcp__${listed}`,
    aliases: unique([...spellings, ...(usesGateway(exposure) ? [`${GATEWAY}__${listed}`] : [])]).map(
      (name) => `mcp__${name}`,
    ),
    description,
    schema: asFields(inputSchema),
    isReadOnly: () => valueAt(tool, ["annotations", "readOnlyHint"]) === true,
    check(input) {
      const fault = checkArguments(tool, input);
      if (fault) throw new LoadoutError("invalid", `the arguments do not fit: ${fault}`);
      return input;
    },
    run: async (input, { agent, run }) =>
      outputOf(await agent.session.runtime.servers.call(server, tool.name, input, run)),
  };
}

/** The gateway's two tools, for the servers whose own are not worth their tokens on every turn. */
function searchTools(members: Member[]): Tool[] {
  const search = new ToolSearch();
  const behaviour: Record<string, Omit<Tool, "name" | "description" | "schema">> = {
    [SEARCH_TOOLS]: {
      isFree: true,
      isReadOnly: always,
      run: async ({ query }, { run }) => outputOf(await waitFor(search.answer(members, query as string), run.signal)),
    },
    [CALL_TOOL]: {
      // Models often send an object as its JSON.
      check: (input) =>
        typeof input.arguments === "string" ? { ...input, arguments: jsonIn(input.arguments) ?? false } : input,
      async standsFor({ name, arguments: given }) {
        const input = given ?? {};
        if (typeof name !== "string" || !isFields(input))
          throw new LoadoutError("invalid", `${CALL_TOOL} takes a name, and an object of arguments`);
        const found = await findTool(members, name.trim().replace(/^mcp__/, ""), `Use ${SEARCH_TOOLS} to find it.`);
        const tool = serverTool(found.member.served, found.tool);
        return { tool, input: tool.check!(input) };
      },
      run: () => "",
    },
  };
  return metaTools(members).map(({ name, description = "", inputSchema }) => ({
    name,
    description,
    schema: asFields(inputSchema),
    ...behaviour[name]!,
  }));
}

/** The hubs' MCP tools. A server whose list is cached starts with its first call. */
export async function serverTools({ runtime }: Session, window: number, run: Run) {
  const { gateway } = runtime.servers;
  for (const { path, message } of gateway.problems) warn(run, `left out: ${path}: ${message}`);
  for (const { served, fault } of gateway.members)
    if (fault) warn(run, `mcp/${served.name} is left out: ${explain(fault)}`);
  const sound = gateway.members.filter(({ fault }) => !fault);
  const direct = sound.filter(({ served }) => served.exposure === "direct" || served.exposure === "gateway");
  const { found, missing } = await waitFor(
    gather(direct, (upstream) => upstream.listing(), { patience: PATIENCE_MS }),
    run.signal,
  );
  for (const { served, error } of missing) warn(run, `mcp/${served.name} is left out: ${explain(error)}`);

  const searched = sound.filter((member) => !direct.includes(member));
  const [tools, notes]: [Tool[], string[]] = [[], []];
  let left = window * WINDOW_SHARE;
  for (const { member, served, value } of found) {
    const own = allowedTools(served, value).map((tool) => serverTool(served, tool));
    const tokens =
      JSON.stringify(own.map(({ name, description, schema }) => [name, description, schema])).length /
      CHARACTERS_PER_TOKEN;
    const isTooMany = tools.length + own.length > MOST_LISTED;
    if (isTooMany || tokens > left) {
      const why = isTooMany ? `at most ${MOST_LISTED} MCP tools are listed` : "its tools would crowd the window";
      warn(run, `mcp/${served.name} is reached through ${SEARCH_TOOLS}, since ${why}`);
      searched.push(member);
      continue;
    }
    tools.push(...own);
    left -= tokens;
    if (value.instructions?.trim()) notes.push(`## ${served.name}\n${value.instructions.trim()}`);
  }
  const names = searched.map(({ served }) => served.name);
  if (names.length > 0) notes.unshift(`${SEARCH_TOOLS} finds the tools of: ${names.join(", ")}.`);
  return { tools: [...tools, ...searchTools(searched)], instructions: notes.join("\n\n"), searched: names };
}
