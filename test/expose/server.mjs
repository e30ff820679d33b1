// A stdio MCP server that says what a JSON file tells it to, and notes each start: node server.mjs FILE
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const file = process.argv[2];
appendFileSync(`${file}.starts`, ".");
const { tools, instructions, hangs } = JSON.parse(readFileSync(file, "utf8"));

const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "fixture", version: "1.0.0" },
    instructions,
  }),
  "tools/list": () => ({ tools }),
  "tools/call": ({ name }) => ({ content: [{ type: "text", text: `ran ${name}` }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || hangs) continue;
  const outcome = RESULTS[method] ? { result: RESULTS[method](params) } : { error: { code: -32601, message: "No" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
