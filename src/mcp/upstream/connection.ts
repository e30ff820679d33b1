import {
  Client,
  type ClientCapabilities,
  type RequestOptions,
  SERVER_INFO_META_KEY,
  SseError,
  type StandardSchemaV1,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { setTimeout as sleep } from "node:timers/promises";
import { version } from "../../../package.json";
import { GATEWAY } from "../../hub/exposure.ts";
import { asMap, type Fields, isFields, nonEmpty, omit } from "../../system/values.ts";
import type { McpTool } from "../types.ts";
import { isServersOwn } from "./faults.ts";
import { LISTS } from "./lists.ts";
import { ProcessTransport } from "./stdio.ts";

/** The SDK's names for the revisions up to 2025-11-25, and for those from 2026-07-28. */
export type Era = "legacy" | "modern";

export interface Message {
  method: string;
  params?: Fields;
}

export interface Listeners {
  onRequest(request: Message, signal: AbortSignal): Promise<Fields>;
  onNotification(notification: Message): void;
  log(line: string): void;
}

/** The SDK's own schemas drop keys that they do not know, and a relay has to keep them. */
export const AS_IT_IS: StandardSchemaV1<unknown, Fields> = {
  "~standard": { version: 1, vendor: "loadout", validate: (value) => ({ value: asMap(value) }) },
};

/** `callTool` takes no schema, and asks for its result through `request`. */
class RelayClient extends Client {
  override request(message: never, ...rest: unknown[]): Promise<never> {
    const hasSchema = isFields(rest[0]) && "~standard" in rest[0];
    const isCall = !hasSchema && (message as Message).method === "tools/call";
    return super.request(message, ...((isCall ? [AS_IT_IS, ...rest] : rest) as [never])) as Promise<never>;
  }
}

const GOODBYE_MS = 1000;

function withoutEnvelope(result: Fields): Fields {
  if (!isFields(result._meta) || !(SERVER_INFO_META_KEY in result._meta)) return result;
  const meta = nonEmpty(omit(result._meta, [SERVER_INFO_META_KEY]));
  return { ...omit(result, ["_meta"]), ...(meta && { _meta: meta }) };
}

/** One conversation with a server: a process, or a session at an address. */
export class Connection {
  readonly client: Client;
  readonly transport: Transport;
  /** Called once when it ends, for whatever reason. */
  onClose: (() => void) | undefined;
  isClosed = false;

  /** `probeMs` has it offer the modern era first, and wait that long for an answer. */
  constructor(transport: Transport, capabilities: ClientCapabilities, listeners: Listeners, probeMs?: number) {
    this.transport = transport;
    const versionNegotiation =
      probeMs === undefined ? undefined : { mode: "auto" as const, probe: { timeoutMs: probeMs } };
    const client = new RelayClient({ name: GATEWAY, version }, { capabilities, versionNegotiation });
    client.fallbackRequestHandler = ({ method, params }, { mcpReq }) =>
      listeners.onRequest({ method, params }, mcpReq.signal);
    client.fallbackNotificationHandler = async ({ method, params }) => listeners.onNotification({ method, params });
    // Otherwise one tool with a flawed schema makes the SDK refuse the whole list.
    for (const { method } of Object.values(LISTS)) client.acceptResultType(method, "complete");
    // oxlint-disable-next-line unicorn/prefer-add-event-listener
    client.onclose = () => {
      this.isClosed = true;
      this.onClose?.();
    };
    // oxlint-disable-next-line unicorn/prefer-add-event-listener
    client.onerror = (error) => {
      // An event source would connect again by itself, to a session that was never initialised.
      if (error instanceof SseError) void this.close();
    };
    this.client = client;
  }

  get era(): Era {
    return this.client.getProtocolEra() ?? "legacy";
  }

  get capabilities(): Fields {
    return this.client.getServerCapabilities() ?? {};
  }

  /** Why its process ended by itself. */
  get fault(): string | undefined {
    return this.transport instanceof ProcessTransport ? this.transport.fault : undefined;
  }

  get lastWords(): string {
    return this.transport instanceof ProcessTransport ? this.transport.lastWords() : "";
  }

  get pid(): number | undefined {
    return this.transport instanceof ProcessTransport ? this.transport.pid : undefined;
  }

  /** A server that does not know the request has answered it all the same. */
  async ping(timeout: number): Promise<void> {
    try {
      await this.request({ method: this.era === "legacy" ? "ping" : "server/discover" }, { timeout });
    } catch (error) {
      if (!isServersOwn(error)) throw error;
    }
  }

  /** `tool` is the definition of the tool that is called. */
  async request({ method, params }: Message, options: RequestOptions, tool?: McpTool): Promise<Fields> {
    const manual = { ...options, allowInputRequired: true };
    if (tool && this.era === "modern" && JSON.stringify(tool.inputSchema ?? {}).includes('"x-mcp-header"')) {
      // Only this route repeats such arguments in headers. Checking the result is left to the real client.
      const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema as { type: "object" } };
      return withoutEnvelope(await this.client.callTool({ ...params, name: tool.name }, { ...manual, toolDefinition }));
    }
    return withoutEnvelope(await this.client.request({ method, ...(params && { params }) }, AS_IT_IS, manual));
  }

  async close(): Promise<void> {
    const { transport } = this;
    if (transport instanceof StreamableHTTPClientTransport && !this.isClosed)
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(GOODBYE_MS, undefined, { ref: false })]);
    await transport.close().catch(() => {});
  }
}
