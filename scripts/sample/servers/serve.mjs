// The sample machine's MCP servers, on stdio: node serve.mjs browser|tracker|handbook|gauges
// They list their tools as real ones do, and a call only says what it was given.
import { createInterface } from "node:readline";

const [name] = process.argv.slice(2);
const { tools, instructions } = await import(`./${name}.mjs`);

const METHODS = new Map(
  Object.entries({
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name, version: "1.0.0" },
      instructions,
    }),
    ping: () => ({}),
    "tools/list": () => ({ tools }),
    "tools/call": (call) => ({
      content: [{ type: "text", text: `The sample's ${call.name} got ${JSON.stringify(call.arguments ?? {})}.` }],
    }),
  }),
);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = METHODS.get(method)?.(params);
  const outcome = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
