import { LoadoutError } from "../../system/errors.ts";
import { clipped, isTooDeep, LIMITS } from "../../system/limits.ts";
import { defined, type Fields, isFields, pick, uniqueBy, valueAt } from "../../system/values.ts";
import type { Listing, McpTool } from "../types.ts";

/** By the key of the entries in a result. `id` is the field that names an entry. */
export const LISTS = {
  tools: { method: "tools/list", capability: "tools", id: "name" },
  prompts: { method: "prompts/list", capability: "prompts", id: "name" },
  resources: { method: "resources/list", capability: "resources", id: "uri" },
  resourceTemplates: { method: "resources/templates/list", capability: "resources", id: "uriTemplate" },
} as const;
export type ListName = keyof typeof LISTS;

const METHOD_NOT_FOUND = -32601;

type Ask = (message: { method: string; params?: Fields }) => Promise<Fields>;

/** Every page of one list. A server that lacks the method has none, whatever it declared. */
export async function walkList(list: ListName, ask: Ask): Promise<Fields[]> {
  const { method, id } = LISTS[list];
  const entries: Fields[] = [];
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ;) {
    const page: Fields = await ask({ method, params: cursor === undefined ? undefined : { cursor } }).catch(
      (error: unknown) => {
        if (valueAt(error, ["code"]) === METHOD_NOT_FOUND) return {};
        throw error;
      },
    );
    for (const entry of Array.isArray(page[list]) ? page[list] : []) {
      if (!isFields(entry) || typeof entry[id] !== "string") continue;
      entries.push(isTooDeep(entry, LIMITS.resultDepth) ? (clipped(entry, LIMITS.valueDepth) as Fields) : entry);
    }
    cursor = typeof page.nextCursor === "string" ? page.nextCursor : "";
    if (cursor === "" || cursors.has(cursor)) return uniqueBy(entries, (entry) => entry[id]);
    if (cursors.add(cursor).size >= LIMITS.mcpListPages)
      throw new LoadoutError("limit", `its ${method} has more than ${LIMITS.mcpListPages} pages`);
  }
}

interface Greeted {
  getServerCapabilities(): Fields | undefined;
  getServerVersion(): Fields | undefined;
  getInstructions(): string | undefined;
}

/** Some servers have tools without declaring them, so the list is always asked for. */
export async function listingFrom(client: Greeted, ask: Ask): Promise<Listing> {
  const capabilities = client.getServerCapabilities() ?? {};
  const tools = await walkList("tools", ask).catch((error: unknown) => {
    if (capabilities.tools) throw error;
    return [];
  });
  const info = pick(client.getServerVersion() ?? {}, ["name", "title", "version", "description"]);
  return defined({ info, instructions: client.getInstructions(), capabilities, tools: tools as McpTool[] });
}
