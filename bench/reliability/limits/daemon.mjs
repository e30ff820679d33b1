import { gzipSync } from "node:zlib";
import { processTree } from "../../process-memory.mjs";
import { ACCEPT, MB, scriptedServer } from "../home.mjs";
import { endlessly, LIMITS, naming, need, nested, openStream, REPLIES, says, times } from "./stage.mjs";

const textIn = async (reply) => (await reply).text;
const MESSAGE = naming(LIMITS.modelMessageBytes, "MB");
const MCP_MESSAGE = naming(LIMITS.mcpMessageBytes, "MB");
const CHUNKED = { "transfer-encoding": "chunked" };
const tooLong = (bytes) => Buffer.alloc(bytes + MB, " ");
const bomb = () => Buffer.concat(Array(2000).fill(gzipSync(Buffer.alloc(MB, " "))));

const served = (limit, input, expected, exceed, options = {}) => ({
  limit,
  input,
  says: expected,
  setUp: (stage) => stage.startWith(options),
  exceed: (stage) => textIn(exceed(stage)),
});

/** Sends them all, and gives the first reply that is a refusal. */
export const firstRefusal = (count, send) =>
  Promise.any(
    times(count, async (index) => {
      const reply = await send(index);
      return reply.status === 200 ? Promise.reject(new Error("it was served")) : reply;
    }),
  );

const SERVERS = {
  ".loadout/mcp/servers.yaml": {
    sound: scriptedServer(),
    flood: { command: "cat", args: ["/dev/zero"] },
    pages: scriptedServer({ ENDLESS: "1" }, { expose: "direct" }),
  },
};

const gateway = (limit, input, expected, exceed) => ({
  ...served(limit, input, expected, exceed, { files: SERVERS }),
  goesOn: async (stage) =>
    need((await stage.callTool("sound__echo", { a: "still" })).text.includes("still"), "no call works"),
});
const printed = async (stage, ...args) => ({ text: await stage.cli(...args) });

const held = [];

export const DAEMON_TRIALS = [
  served("modelMessageBytes", "a request of 65 MB, in chunks", MESSAGE, (stage) =>
    stage.send("/v1/messages", tooLong(LIMITS.modelMessageBytes), { headers: CHUNKED }),
  ),
  served("modelMessageBytes", "a request that unpacks to 2 GB", MESSAGE, (stage) =>
    stage.send("/v1/messages", bomb(), { headers: { "content-encoding": "gzip" } }),
  ),
  served("modelMessageBytes", "a body of 65 MB for /api", MESSAGE, (stage) =>
    stage.send("/api/tokens", tooLong(LIMITS.modelMessageBytes), { headers: CHUNKED }),
  ),
  served("modelMessageBytes", "an endless reply", MESSAGE, (stage) => stage.ask("chat/odd"), {
    odd: ({ response }) => (response.write('{"id":"'), endlessly(response)),
  }),
  served(
    "modelMessageBytes",
    "an endless event",
    MESSAGE,
    (stage) => stage.ask("same/odd", "Hello", { stream: true }),
    {
      odd: (heard) => (openStream(heard).write("data: "), endlessly(heard.response)),
    },
  ),
  served(
    "modelMessageBytes",
    "an endless stream, where a whole reply is wanted",
    MESSAGE,
    (stage) => stage.ask("chat/odd"),
    {
      odd: (heard) => endlessly(openStream(heard), REPLIES[heard.format].text("x".repeat(65_536))),
    },
  ),
  served("valueDepth", "a request a million levels deep", naming(LIMITS.valueDepth), (stage) =>
    stage.send("/v1/messages", `{"model":"chat/m","messages":${nested(1_000_000)}}`),
  ),
  served("valueDepth", "a body for /api, 30 million levels deep", naming(LIMITS.valueDepth), (stage) =>
    stage.send("/api/tokens", `{"messages":[{"role":"user","content":${nested(30_000_000)}}]}`),
  ),
  served("valueDepth", "a request for /mcp, as deep", naming(LIMITS.valueDepth), (stage) =>
    stage.send("/mcp", `{"params":${nested(30_000_000)}}`, { headers: ACCEPT }),
  ),
  served(
    "valueDepth",
    "a provider's event, as deep",
    /"error"/,
    (stage) => stage.ask("chat/odd", "Hello", { stream: true }),
    {
      odd: (heard) => openStream(heard).end(`data: {"choices":${nested(30_000_000)}}\n\n`),
    },
  ),
  served("modelName", "a name of 1 MB", /300 characters/, (stage) => stage.ask("m".repeat(MB))),
  served(
    "queuedModelRequests",
    "1,200 requests at 600 a minute",
    /rate.limit/,
    (stage) => firstRefusal(LIMITS.queuedModelRequests + 200, () => stage.ask("own/m")),
    { provider: { rate_limit: { rpm: 600 } } },
  ),
  {
    ...served(
      "runningModelRequests",
      "one request too many",
      naming(LIMITS.runningModelRequests),
      (stage) => firstRefusal(LIMITS.runningModelRequests + 1, () => stage.ask("same/odd")),
      { odd: (heard) => held.push(heard) },
    ),
    async goesOn(stage) {
      do for (const heard of held.splice(0)) says("late")(heard);
      while ((await stage.ask("same/m")).status !== 200);
    },
  },
  served(
    "queuedHubRequests",
    "requests for a process that is suspended",
    naming(LIMITS.queuedHubRequests, "waiting"),
    async (stage) => {
      await stage.send("/api/items");
      const { pid } = processTree(stage.daemon.pid).find(({ args }) => args.includes("hub-worker"));
      process.kill(pid, "SIGSTOP");
      return firstRefusal(LIMITS.queuedHubRequests + 2, () => stage.send("/api/items")).finally(() =>
        process.kill(pid, "SIGKILL"),
      );
    },
  ),
  gateway("mcpMessageBytes", "a result of 65 MB", MCP_MESSAGE, (stage) =>
    stage.callTool("sound__huge", { bytes: LIMITS.mcpMessageBytes + MB }),
  ),
  gateway("mcpMessageBytes", "a server's endless line", MCP_MESSAGE, (stage) =>
    printed(stage, ["mcp", "call", "flood", "any"], { exits: 1 }),
  ),
  gateway(
    "mcpMessageBytes",
    "a request of 65 MB over HTTP",
    new RegExp(`${MCP_MESSAGE.source}|${LIMITS.mcpMessageBytes} bytes`),
    (stage) => stage.send("/mcp", tooLong(LIMITS.mcpMessageBytes), { headers: { ...ACCEPT, ...CHUNKED } }),
  ),
  gateway("mcpMessageBytes", "a request of 65 MB on stdio", MCP_MESSAGE, (stage) =>
    printed(stage, ["mcp", "serve"], { exits: 1, input: tooLong(LIMITS.mcpMessageBytes) }),
  ),
  gateway("resultDepth", "a server's result, 20,000 levels deep", naming(LIMITS.resultDepth, "levels"), (stage) =>
    stage.callTool("sound__answer", {
      line: `{"jsonrpc":"2.0","id":ID,"result":{"content":[],"a":${nested(20_000)}}}`,
    }),
  ),
  gateway("mcpListPages", "an endless list", naming(LIMITS.mcpListPages, "pages"), (stage) =>
    printed(stage, ["mcp", "tools", "pages"], { exits: 1 }),
  ),
];
