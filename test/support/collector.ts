import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** An OTLP collector on loopback, which ends with the test. */
export async function collector() {
  const batches: { url?: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
  const state = { status: Promise.resolve(200) };
  const server = createServer(async (request, response) => {
    batches.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(await state.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const resources = () => batches.flatMap(({ body }) => JSON.parse(body.toString()).resourceSpans);
  const spans = () =>
    resources()
      .flatMap(({ scopeSpans }) => scopeSpans[0].spans)
      .map((span) => ({ ...span, attributes: plain(span.attributes) }));
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    OTEL_EXPORTER_OTLP_TIMEOUT: "60000",
  };
  return { batches, state, resources, spans, env };
}

export const plain = (attributes: any[]) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
