import { text as textOf } from "node:stream/consumers";
import { importSource } from "../../../scripts/import-source.mjs";
import { scripted } from "../../../test/gateway/servers/scripted.mjs";
import { scriptedServer, toolsNamed } from "../home.mjs";

export const { FORMATS, REPLIES, fails, hangsUp, json, openStream, says, silent, streams } =
  await importSource("../test/proxy/upstream.ts");

const TIMEOUT_MS = 2000;

const begun = (heard, then) => {
  const { head, text } = REPLIES[heard.format];
  openStream(heard).write(head + text("half"), then);
};

const PROVIDER_FAULTS = {
  "hangs up": hangsUp,
  "says nothing": silent,
  "answers 500": fails(500),
  "answers 429": fails(429, "slow down", { "retry-after-ms": "50" }),
  "answers a web page": json(200, "<html>Welcome</html>"),
  "answers other JSON": json(200, { weather: "fine" }),
  "answers nothing": json(200, ""),
  "streams nonsense": streams("data: {nonsense\n\ndata: 7\n\n"),
  "sends bytes that are no HTTP": ({ response }) => response.socket.end("\0\x01nonsense\r\n\r\n"),
  "dies in a stream": (heard) => begun(heard, () => heard.response.destroy()),
  "stalls in a stream": (heard) => begun(heard),
  "ends a stream early": (heard) => begun(heard, () => heard.response.end()),
  "ends in the middle of an event": (heard) => begun(heard, () => heard.response.end('data: {"type":"con')),
};

/** It repeats the request's mark. Under `/flaky`, three requests in ten meet a fault instead. */
const provider = (pick, tally) => async (request, response) => {
  const text = await textOf(request).catch(() => undefined);
  if (text === undefined) return;
  const [, mood, format] = request.url.split("/");
  const heard = { url: request.url, body: JSON.parse(text), format, response };
  if (mood === "steady" || pick.below(10) >= 3) return says(/mark-\d+-é/.exec(text)[0])(heard);
  const fault = pick(...Object.keys(PROVIDER_FAULTS));
  tally.fault(`a provider ${fault}`);
  tally.failedBy(`flaky-${format}/m`);
  PROVIDER_FAULTS[fault](heard);
};

const REMOTE_FAULTS = {
  "hangs up": hangsUp,
  "says nothing": silent,
  "answers 500": fails(500),
  "answers a web page": json(200, "<html>Welcome</html>"),
  "answers another request": json(200, { jsonrpc: "2.0", id: "other", result: { content: [] } }),
  "streams nonsense": streams("data: {nonsense\n\n"),
  "stalls in a stream": (heard) => openStream(heard).write(": wait\n\n"),
};

const remoteServer = (pick, tally) => async (request, response) => {
  const text = await textOf(request).catch(() => "");
  if (text === "") return response.writeHead(405).end();
  const message = JSON.parse(text);
  if (message.id === undefined || message.method === undefined) return response.writeHead(202).end();
  if (message.method !== "tools/call" || pick.below(10) >= 2)
    return scripted({ TOOLS: JSON.stringify(toolsNamed("echo")) }, (reply) => json(200, reply)({ response }))(message);
  const fault = pick(...Object.keys(REMOTE_FAULTS));
  tally.fault(`a remote server ${fault}`);
  REMOTE_FAULTS[fault]({ response });
};

export async function setUpHub(home, pick, tally) {
  const [models, remote] = [await home.serve(provider(pick, tally)), await home.serve(remoteServer(pick, tally))];
  const providers = FORMATS.flatMap((type) => [
    [`steady-${type}`, { type, base_url: `${models}/steady/${type}/v1` }],
    [`flaky-${type}`, { type, base_url: `${models}/flaky/${type}/v1`, timeout: TIMEOUT_MS, max_retries: 1 }],
  ]);
  const aliases = FORMATS.map((type, at) => [`either-${type}`, [`flaky-${type}/m`, `steady-${FORMATS.at(at - 1)}/m`]]);
  // Such a server ignores SIGTERM, and has two children that do so too, of which one leaves its process group.
  const STUBBORN = "1";
  home.write({
    ".loadout/loadout.yaml": { models: Object.fromEntries(aliases) },
    ".loadout/api/soak.yaml": Object.fromEntries(providers),
    ".loadout/mcp/servers.yaml": {
      steady: scriptedServer(),
      flaky: scriptedServer({}, { timeout: TIMEOUT_MS }),
      forking: scriptedServer({ STUBBORN }, { timeout: TIMEOUT_MS }),
      own: scriptedServer({ STUBBORN }, { share: "session" }),
      remote: { url: `${remote}/mcp`, expose: "gateway", timeout: TIMEOUT_MS },
    },
  });
}
