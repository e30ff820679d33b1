import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import type { JSONRPCMessage, Notification, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Scope } from "../mcp/gateway/gateway.ts";
import { Session } from "../mcp/gateway/session.ts";
import { asLine, readLines } from "../system/message-lines.ts";
import { receive } from "../mcp/messages.ts";
import type { Pool } from "../mcp/upstream/pool.ts";
import { isFields, jsonIn, valueAt } from "../system/values.ts";

/** `mcp serve`, at the other end, has taken batches apart and has seen to the size of each line. */
function transportOn(socket: Socket): Transport {
  const transport: Transport = {
    async start() {
      readLines(socket, Infinity, (line) => {
        const message = jsonIn(line);
        if (isFields(message)) receive(transport, message);
      });
      socket.on("close", () => transport.onclose?.());
    },
    send: async (message) => void socket.write(asLine(message)),
    close: async () => void socket.end(),
  };
  return transport;
}

/** Serves MCP on a socket, in whichever era the client opens with. */
export function serveStream(pool: Pool, scope: Omit<Scope, "era" | "session">, socket: Socket): void {
  const id = randomUUID();
  const transport = transportOn(socket);
  // A client that probes for the modern era and then falls back gets a second session.
  const sessions: Session[] = [];
  let onSession: (session: Session) => void;
  const first = new Promise<Session>((done) => (onSession = done));
  serveStdio(
    async ({ era }) => {
      const session = new Session(pool, { ...scope, era, session: id });
      sessions.splice(0, 1, session)[0]?.close();
      if (socket.destroyed) session.close();
      onSession(session);
      const server = await session.server();
      const send = (notification: Notification) => void server.notification(notification).catch(() => {});
      // A legacy client may be told nothing before its handshake is over.
      if (era === "modern") session.listen(send);
      else server.oninitialized = () => session.listen(send);
      return server;
    },
    { transport },
  );

  // The SDK answers `subscriptions/listen` by itself, and does not tell which resources it names.
  const streams = new Map<unknown, Promise<() => void>>();
  const deliver = transport.onmessage!;
  // oxlint-disable-next-line unicorn/prefer-add-event-listener
  transport.onmessage = (message: JSONRPCMessage) => {
    const { method, params, id: requestId } = message as { method?: string; params?: unknown; id?: unknown };
    if (method === "subscriptions/listen")
      streams.set(
        requestId,
        first.then((session) => session.follow(params)),
      );
    if (method === "notifications/cancelled") {
      const cancelled = valueAt(params, ["requestId"]);
      void streams.get(cancelled)?.then((end) => end());
      streams.delete(cancelled);
    }
    deliver(message);
  };
  socket.on("close", () => sessions.pop()?.close());
}
