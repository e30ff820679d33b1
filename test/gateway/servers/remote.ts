import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { listen } from "../../support/http.ts";
import { scripted, WHOLE_RESULT } from "./scripted.mjs";

const stream = (response: ServerResponse, headers = {}) =>
  response.writeHead(200, { "content-type": "text/event-stream", ...headers }).flushHeaders();
const event = (response: ServerResponse | undefined, message: unknown) =>
  response?.write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);

/** The scripted server on loopback: Streamable HTTP at `/mcp`, and the older SSE at `/sse`. */
export async function remoteServer(token?: string) {
  const sessions = new Map<string, { take: (message: unknown) => void; replies: Map<unknown, ServerResponse> }>();
  const remote = {
    url: "",
    calls: [] as string[],
    /** What becomes of the next call, once it has run. */
    nextCall: undefined as "cut" | "end" | 202 | 500 | undefined,
    /** The calls whose response has not ended. */
    open: new Set<ServerResponse>(),
    forget() {
      sessions.clear();
      server.closeIdleConnections();
    },
    dropStreams: () => server.closeAllConnections(),
  };
  let made = 0;
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, "http://localhost");
    if (token && request.headers.authorization !== `Bearer ${token}`)
      return response.writeHead(401).end(`refused ${request.headers.authorization}`);
    if (pathname === "/sse" && request.method === "GET") {
      const id = String(++made);
      stream(response);
      sessions.set(id, { take: scripted({ NAME: "sse" }, (message) => event(response, message)), replies: new Map() });
      return response.write(`event: endpoint\ndata: /messages?id=${id}\n\n`);
    }
    if (pathname !== "/mcp" && pathname !== "/messages") return response.writeHead(404).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    const message: any = await json(request);
    let id = searchParams.get("id") ?? (request.headers["mcp-session-id"] as string);
    if (pathname === "/mcp" && message.method === "initialize") {
      const replies = new Map<unknown, ServerResponse>();
      const send = (out: any, related: unknown) => {
        event(replies.get(related), out);
        if (!out.method) replies.get(related)?.end();
      };
      sessions.set((id = String(++made)), { take: scripted({ NAME: "http" }, send), replies });
    }
    const session = sessions.get(id);
    if (!session) return response.writeHead(id ? 404 : 400).end("any wording");
    const fate = message.method === "tools/call" ? remote.nextCall : undefined;
    if (message.method === "tools/call") remote.calls.push(message.params.name);
    if (message.method === "tools/call") remote.open.add(response.on("close", () => remote.open.delete(response)));
    if (fate) remote.nextCall = undefined;
    if (typeof fate === "number") return response.writeHead(fate).end();
    if (fate === "cut") return response.destroy();
    if (pathname === "/messages" || !message.method || message.id === undefined) response.writeHead(202).end();
    else stream(response, { "mcp-session-id": id });
    if (fate === "end") return response.end();
    session.replies.set(message.id, response);
    session.take(message);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  remote.url = `http://127.0.0.1:${(server.address() as any).port}`;
  return remote;
}

/** A server of revision 2026-07-28, whose tool wants an argument repeated in a header. */
export async function modernServer() {
  const properties = { region: { type: "string", "x-mcp-header": "Region" } };
  const tools: any[] = [{ name: "locate", inputSchema: { type: "object", properties } }];
  const make = () => {
    const server = new Server({ name: "modern", version: "1" }, { capabilities: { tools: { listChanged: true } } });
    server.setRequestHandler("tools/list", () => ({ tools }));
    server.use("tools/call", async () => WHOLE_RESULT);
    return server;
  };
  const handler = createMcpHandler(make, { legacy: "reject" });
  const serve = toNodeHandler(handler);
  const responses: ServerResponse[] = [];
  const url = await listen((request, response) => {
    responses.push(response);
    void serve(request, response);
  });
  const latest = (method: string) => responses.findLast(({ req }) => req.headers["mcp-method"] === method)!;
  return { url, tools, latest, notify: handler.notify };
}
