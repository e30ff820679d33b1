import { gatewayName } from "../../hub/gateway-names.ts";
import { explain } from "../../system/errors.ts";
import type { Fields } from "../../system/values.ts";
import { allowedTools } from "../present.ts";
import { repairTool } from "../repair.ts";
import { type ToolEntry, toolIndex } from "../tool-search.ts";
import type { Listing } from "../types.ts";
import type { Member } from "./gateway.ts";
import { gather, type Gathered } from "./gather.ts";

export interface Hit extends ToolEntry {
  instructions?: string;
}

/** Searches one client's tools. The index is made again when a list or a filter has changed. */
export class ToolSearch {
  #basis: unknown[] = [];
  #index: (query: string, limit?: number) => Hit[] = () => [];
  readonly #instructed = new Set<string>();

  async search(
    members: Member[],
    query: string,
    options: { limit?: number; patience?: number } = {},
  ): Promise<{ hits: Hit[]; missing: Gathered<Listing>["missing"] }> {
    const { found, missing } = await gather(members, (upstream) => upstream.listing(), options);
    const basis = found.flatMap(({ served, value }) => [served, value.tools]);
    if (basis.length !== this.#basis.length || basis.some((part, at) => part !== this.#basis[at])) {
      this.#basis = basis;
      this.#index = toolIndex(
        found.flatMap(({ served, value }) =>
          allowedTools(served, value).map((tool) => ({
            server: served.name,
            about: served.description || value.info?.description,
            instructions: value.instructions,
            tool: repairTool(tool),
          })),
        ),
      );
    }
    return { hits: this.#index(query, options.limit), missing };
  }

  /** The result of `search_tools`. A server's instructions come with the first of its tools that the client sees. */
  async answer(members: Member[], query: string): Promise<Fields> {
    const { hits, missing } = await this.search(members, query);
    const tools = hits.map(({ server, tool: { name, description, inputSchema, annotations } }) => ({
      name: gatewayName(server, name),
      description,
      inputSchema,
      annotations,
    }));
    const news = hits.filter(({ server, instructions }) => instructions && !this.#instructed.has(server));
    for (const { server } of news) this.#instructed.add(server);
    const reply = {
      tools,
      instructions:
        news.length > 0
          ? Object.fromEntries(news.map(({ server, instructions }) => [server, instructions]))
          : undefined,
      notSearched: missing.length > 0 ? missing.map(({ error }) => explain(error)) : undefined,
      hint: tools.length > 0 ? undefined : "No tool matches. Try other words, or a server's name.",
    };
    return { content: [{ type: "text", text: JSON.stringify(reply) }] };
  }
}
