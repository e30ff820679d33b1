// A stdio MCP server that lists what a JSON file holds: node bill-server.mjs FILE
// The file has `tools`, and may have `instructions`, `resources` and `log`, a file that gets a line at each start.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { tools, instructions, resources, log } = JSON.parse(readFileSync(process.argv[2], "utf8"));
if (log) appendFileSync(log, "started\n");

const ANSWERS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, ...(resources && { resources: {} }) },
    serverInfo: { name: "fixture", version: "1.0.0" },
    instructions,
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools }),
  "resources/list": () => ({ resources: resources ?? [] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || method === undefined) continue;
  const result = ANSWERS[method]?.(params);
  const outcome = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...outcome })}\n`);
}
