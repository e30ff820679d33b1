// A small MCP server whose faults are switched by files in the folder FLAGS: NAME.down, NAME.crash, NAME.mute, NAME.slow.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [name, ...extra] = process.argv.slice(2);
const has = (flag) => existsSync(join(process.env.FLAGS, `${name}.${flag}`));
const note = (event) => appendFileSync(join(process.env.FLAGS, "events"), `${name} ${event}\n`);
const says = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

const calls = {
  who: (_, meta) => says({ name, pid: process.pid, meta }),
  read: () => says({ name }),
  fail: () => ({ content: [{ type: "text", text: "no such page" }], isError: true }),
  refuse: () => Promise.reject({ code: -32602, message: "bad arguments" }),
  say: () => (process.stderr.write(`opening with ${process.env.KEY}\n`), says({})),
  async grow() {
    const hold = "globalThis.held = Buffer.alloc(200e6, 1); console.log(); process.stdin.resume()";
    await Promise.all([once(spawn(process.execPath, ["-e", hold]).stdout, "data"), sleep(550)]);
    return says({});
  },
};
const inputSchema = {
  type: "object",
  properties: { url: { type: "string" }, depth: { type: "number" } },
  required: ["url"],
};
const tools = [...Object.keys(calls), ...extra].map((tool) => ({
  name: tool,
  inputSchema: tool === "read" ? inputSchema : { type: "object" },
  annotations: { readOnlyHint: tool === "read" },
}));
const methods = {
  async initialize({ protocolVersion }) {
    while (has("slow")) await sleep(10);
    note("up");
    return { protocolVersion, serverInfo: { name, version: "1" }, capabilities: { tools: {} } };
  },
  "tools/list": () => ({ tools }),
  "tools/call": ({ name: tool, arguments: input, _meta }) => {
    note(tool);
    if (has("crash")) process.exit(3);
    return (calls[tool] ?? calls.who)(input, _meta);
  },
};

note("start");
if (has("down")) {
  console.error("the disk is gone");
  process.exit(2);
}
createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined || has("mute")) return;
    const send = (answer) => console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
    try {
      send({ result: await (methods[method] ?? (() => Promise.reject({ code: -32601, message: "unknown" })))(params) });
    } catch (error) {
      send({ error });
    }
  })
  .on("close", () => process.exit(0));
