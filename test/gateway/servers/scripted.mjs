// A legacy MCP server that misbehaves on request. It is written without the SDK, so that it starts at once and can
// send what the SDK would not. Its variables set it up, and it notes what it hears in the file that EVENTS names.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const says = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});
const never = () => new Promise(() => {});

export const WHOLE_RESULT = {
  content: [
    { type: "text", text: "one", annotations: { priority: 0.5 }, "x-block": 1, _meta: { "x/y": 2 } },
    { type: "resource_link", uri: "made://by-a-call", name: "link" },
  ],
  structuredContent: { not: "as the output schema says" },
  isError: false,
  _meta: { "x/trace": "t" },
  "x-result": true,
};

export const WHOLE_TOOL = {
  name: "whole",
  title: "Whole",
  description: "Has every key.",
  inputSchema: {
    type: "object",
    properties: {
      code: { type: "string" },
      count: { type: "integer" },
      on: { type: "boolean" },
      tags: { type: "array", items: { type: "string" } },
    },
  },
  outputSchema: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
  annotations: { destructiveHint: true },
  icons: [{ src: "data:image/png;base64,AA==" }],
  execution: { taskSupport: "forbidden" },
  _meta: { "x/y": 1 },
  "x-vendor": { kept: true },
};

/** Returns the function that takes each message. `send(message, requestId)` is the way back. */
export function scripted(env, send) {
  const note = (event, more) =>
    env.EVENTS &&
    appendFileSync(env.EVENTS, `${JSON.stringify({ event, server: env.NAME, pid: process.pid, ...more })}\n`);
  const questions = new Map();
  let count = 0;
  const notify = (method, params, id) => send({ jsonrpc: "2.0", method, params }, id);
  const ask = (method, params, related) =>
    new Promise((done) => {
      const id = questions.size;
      questions.set(id, done);
      send({ jsonrpc: "2.0", id, method, params }, related);
    });
  const calls = {
    echo: (args) => says(args),
    whole: (args) => ({ ...WHOLE_RESULT, _meta: Object.keys(args).length > 0 ? args : WHOLE_RESULT._meta }),
    who: () =>
      says({
        pid: process.pid,
        cwd: process.cwd(),
        count: ++count,
        key: env.KEY,
        token: env.LOADOUT_TOKEN,
        argv: process.argv.slice(2),
      }),
    delete_all: () => says("deleted"),
    wait: async ({ ms }, { id, params }) => {
      const progressToken = params._meta?.progressToken;
      if (progressToken !== undefined)
        notify("notifications/progress", { progressToken, progress: 1, message: `${ms}` }, id);
      await (ms === undefined ? never() : sleep(ms));
      return says("waited");
    },
    crash: () => process.exit(3),
    freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
    fail: () => Promise.reject({ code: -31999, message: "its own error", data: { why: [1] } }),
    ask: async ({ method, params, after = 0 }, { id }) => says(await sleep(after).then(() => ask(method, params, id))),
    tell: ({ method, params }, { id }) => (notify(method, params, id), says("told")),
    grow: ({ name, quietly }) => {
      tools.push({ name, description: "Waters the ferns.", inputSchema: { type: "object" } });
      if (!quietly) notify("notifications/tools/list_changed");
      return says("grown");
    },
  };
  /** For a test that lists them in TOOLS. */
  const rare = {
    answer: ({ line }, { id }) => (process.stdout.write(`${line.replace("ID", id)}\n`), never()),
    huge: ({ bytes }) => says("x".repeat(bytes)),
    refuse: () => Promise.reject({ code: 1, message: `bad key ${env.KEY}`, data: [env.KEY] }),
  };
  const plain = (name) =>
    name === "whole" ? WHOLE_TOOL : { name, description: `Does ${name}.`, inputSchema: { type: "object" } };
  const tools = env.TOOLS ? JSON.parse(env.TOOLS) : Object.keys(calls).map(plain);
  const paged =
    (key, entries) =>
    ({ cursor = "0" } = {}) => {
      const next = Number(cursor) + 2;
      return {
        [key]: entries.slice(next - 2, next),
        nextCursor: next < entries.length || env.ENDLESS ? String(next) : undefined,
      };
    };
  const three = (make) => [1, 2, 3].map(make);
  const methods = {
    initialize: ({ protocolVersion, capabilities }) => {
      note("initialize", { capabilities });
      if (env.HANG) return never();
      return {
        protocolVersion,
        serverInfo: { name: "not-the-alias", version: "1" },
        instructions: env.INSTRUCTIONS,
        capabilities: {
          tools: { listChanged: true },
          prompts: {},
          resources: { subscribe: true },
          completions: {},
          logging: {},
        },
      };
    },
    ping: () => ({}),
    "tools/list": paged("tools", tools),
    "tools/call": (params, request) =>
      (calls[params.name] ?? rare[params.name] ?? (() => says(`ran ${params.name}`)))(params.arguments ?? {}, request),
    "prompts/list": paged(
      "prompts",
      three((n) => ({ name: `p${n}` })),
    ),
    "prompts/get": ({ name }) => ({
      messages: [{ role: "user", content: { type: "text", text: `${env.NAME} ${name}` } }],
    }),
    "resources/list": paged("resources", [
      { uri: "same://one", name: "same" },
      ...three((n) => ({ uri: `${env.NAME}://r${n}`, name: `r${n}` })),
    ]),
    "resources/templates/list": paged(
      "resourceTemplates",
      three((n) => ({ uriTemplate: `${env.NAME}://t${n}/{id}`, name: `t${n}` })),
    ),
    "resources/read": ({ uri }) => ({ contents: [{ uri, text: `${env.NAME} ${uri}` }] }),
    "resources/subscribe": () => ({}),
    "resources/unsubscribe": () => ({}),
    "completion/complete": ({ ref }) => ({ completion: { values: [`${env.NAME} ${ref.name ?? ref.uri}`] } }),
    "logging/setLevel": () => ({}),
  };
  return async (message) => {
    const { id, method, params } = message;
    if (method === undefined) return questions.get(id)(message.result ?? { error: message.error });
    if (method !== "initialize") note(method, { id, params });
    if (id === undefined) return;
    if (method === "server/discover" && env.ON_PROBE) return env.ON_PROBE === "crash" && process.exit(4);
    try {
      const handler = methods[method] ?? (() => Promise.reject({ code: -32601, message: "Method not found" }));
      send({ jsonrpc: "2.0", id, result: await handler(params, message) }, id);
    } catch (error) {
      send({ jsonrpc: "2.0", id, error }, id);
    }
  };
}

function serveStdio(env) {
  const note = (event, more) =>
    env.EVENTS &&
    appendFileSync(
      env.EVENTS,
      `${JSON.stringify({ event, server: env.NAME, pid: process.pid, time: Date.now(), ...more })}\n`,
    );
  note("start");
  if (env.SAY) process.stderr.write(`${env.SAY}\n`.repeat(Number(env.TIMES ?? 1)));
  process.stdout.write(env.BANNER ?? "a banner that is no JSON\n");
  if (env.DIE_IF && existsSync(env.DIE_IF)) process.exit(2);
  if (env.STUBBORN) {
    process.on("SIGTERM", () => {});
    setInterval(() => {}, 1000);
    for (const detached of [false, true])
      note("child", { pid: spawn("sh", ["-c", "trap '' TERM; exec sleep 300"], { detached, stdio: "inherit" }).pid });
  }
  const take = scripted(env, (message) => process.stdout.write(`${JSON.stringify(message)}\n`));
  createInterface({ input: process.stdin })
    .on("line", (line) => void take(JSON.parse(line)))
    .on("close", () => env.STUBBORN || process.exit(0));
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) serveStdio(process.env);
