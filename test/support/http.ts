import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** A web server on loopback for the current test. Gives its address. */
export async function listen(listener: RequestListener, port = 0): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
