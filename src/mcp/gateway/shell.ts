import { LoadoutError, type Problem, toProblem } from "../../system/errors.ts";
import type { Fields } from "../../system/values.ts";
import { allowedTools } from "../present.ts";
import { repairTool } from "../repair.ts";
import type { McpTool, Served } from "../types.ts";
import type { Pool } from "../upstream/pool.ts";
import { refusal } from "../upstream/questions.ts";
import { coerce } from "./coerce.ts";
import { Gateway, type Scope, upstreamOf } from "./gateway.ts";
import { gather } from "./gather.ts";
import { ToolSearch } from "./search.ts";
import { observedCall } from "./observed-call.ts";
import { findOwnTool, type Found } from "./tools.ts";

/** Somebody who asks for every server's tools would rather wait than miss some. */
const PATIENCE_MS = 20_000;

export interface ShellCall {
  server: string;
  tool: string;
  input?: Fields;
  /** Arguments typed as KEY=VALUE, which go over those of `input`. */
  pairs?: [string, string][];
  timeout?: number;
}

export interface ShellTools {
  server?: string;
  tool?: string;
  refresh?: boolean;
}

export interface Tools {
  tools: { server: string; tool: McpTool }[];
  errors: Problem[];
}

/** The gateway of `mcp call`, `mcp tools` and `mcp search`. It lasts from one command to the next. */
export class Shell {
  readonly gateway: Gateway;
  readonly #search = new ToolSearch();

  constructor(pool: Pool, scope: Omit<Scope, "era">) {
    this.gateway = new Gateway(pool, { ...scope, era: "legacy", isShell: true });
  }

  #find(server: string, tool: string) {
    return findOwnTool(this.gateway.member(server), tool, `\`loadout mcp tools ${server}\` lists them.`);
  }

  /** The start goes on without the caller, so that the next one may find the server up. */
  async #readyIn(timeout: number, server: string, tool: string): Promise<Found> {
    const ready = async () => {
      const found = await this.#find(server, tool);
      return upstreamOf(found.member).supervisor.use(async () => found);
    };
    const message = `mcp/${server} was not ready in time, so the call was not made`;
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, fail) => {
      timer = setTimeout(() => fail(new LoadoutError("unavailable", message)), timeout);
    });
    return Promise.race([ready(), late]).finally(() => clearTimeout(timer));
  }

  async call({ server, tool, input, pairs = [], timeout }: ShellCall, signal: AbortSignal): Promise<Fields> {
    const found = await (timeout === undefined ? this.#find(server, tool) : this.#readyIn(timeout, server, tool));
    const typed = pairs.length > 0 && coerce(pairs, repairTool(found.tool).inputSchema);
    const ask = () => Promise.reject(refusal("a shell cannot be asked"));
    const call = {
      client: this,
      capabilities: {},
      folder: this.gateway.folder,
      signal,
      timeout,
      ask,
      notify: () => {},
    };
    return observedCall(this.gateway, found, { arguments: { ...input, ...typed } }, call);
  }

  close(): void {
    this.gateway.close();
  }

  #errors(missing: { served: Served; error: LoadoutError }[]): Problem[] {
    return [...this.gateway.problems, ...missing.map(({ served, error }) => toProblem(error, served.file))];
  }

  async tools({ server, tool, refresh }: ShellTools): Promise<Tools> {
    if (server === undefined) {
      const options = { patience: PATIENCE_MS };
      const { found, missing } = await gather(
        this.gateway.members,
        (one) => (refresh ? one.restart() : one.listing()),
        options,
      );
      const tools = found.flatMap(({ served, value }) =>
        allowedTools(served, value).map((one) => ({ server: served.name, tool: repairTool(one) })),
      );
      return { tools, errors: this.#errors(missing) };
    }
    const member = this.gateway.member(server);
    const listing = await (refresh ? upstreamOf(member).restart() : upstreamOf(member).listing());
    const tools = tool === undefined ? allowedTools(member.served, listing) : [(await this.#find(server, tool)).tool];
    return { tools: tools.map((one) => ({ server: member.served.name, tool: repairTool(one) })), errors: [] };
  }

  async search({ text, limit }: { text: string; limit?: number }): Promise<Tools> {
    const { hits, missing } = await this.#search.search(this.gateway.members, text, { limit, patience: PATIENCE_MS });
    return { tools: hits.map(({ server, tool }) => ({ server, tool })), errors: this.#errors(missing) };
  }
}
