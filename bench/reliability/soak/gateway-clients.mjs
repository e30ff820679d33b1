import { createInterface } from "node:readline";
import { ACCEPT } from "../home.mjs";
import { eventsIn } from "./model-clients.mjs";
import { DEADLINE_MS, need } from "./tally.mjs";

const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "soak", version: "1" } };
const KEPT_SESSIONS = 200;
const rpc = (fields) => ({ jsonrpc: "2.0", ...fields });

/** How often in 1,000 calls of a flaky server, and the call that brings the fault about. */
const FAULTS = {
  crashes: [12, "crash"],
  freezes: [4, "freeze"],
  "never answers": [15, "wait"],
  "answers an error": [40, "fail"],
  "answers with no result": [30, "answer", { line: '{"jsonrpc":"2.0","id":ID}' }],
  "answers a number": [30, "answer", { line: '{"jsonrpc":"2.0","id":ID,"result":7}' }],
  "answers too deep": [
    10,
    "answer",
    { line: `{"jsonrpc":"2.0","id":ID,"result":{"content":[],"a":${"[".repeat(9000)}${"]".repeat(9000)}}}` },
  ],
  "prints nonsense": [15, "answer", { line: '{"jsonrpc":"2.0","id":ID,"res' }],
};
const DRAWS = Object.entries(FAULTS).flatMap(([kind, [share, ...call]]) =>
  Array.from({ length: share }, () => [kind, ...call]),
);

/** Makes one call through `send(params, signal)`, which gives the answer's message. */
function call(tally, way, pick, send, server = pick("steady", "steady", "steady", "flaky", "forking", "remote")) {
  const [fault, tool = "echo", args] = (["flaky", "forking"].includes(server) && DRAWS[pick.below(1000)]) || [];
  if (fault) tally.fault(`a local server ${fault}`);
  const filler = "x".repeat(pick(0, 0, 2000, 50_000));
  const ask = async (mark, signal) => {
    const message = await send({ name: `${server}__${tool}`, arguments: args ?? { mark, filler } }, signal);
    const [{ result, error }, shown] = [message, JSON.stringify(message)];
    const said = error?.message ?? result?.content?.[0]?.text;
    need(typeof said === "string" && !(result && error), "neither a result nor an error", shown);
    if (error || result.isError)
      return need(!["steady", "own"].includes(server), "a sound server's call failed", shown);
    need(said === JSON.stringify({ mark, filler }), "not this request's answer", shown);
    tally.answeredBy(server);
    return true;
  };
  return tally.request(way, ask, pick.below(20) === 0 ? pick(1, 3, 10, 300) : undefined);
}

/** `loadout mcp serve`, with several calls at once. */
function overStdio(home, tally) {
  const child = home.spawn(["mcp", "serve"], { stdio: ["pipe", "pipe", "ignore"] });
  const waiting = new Map();
  let lastId = 0;
  const write = (fields) => child.stdin.write(`${JSON.stringify(rpc(fields))}\n`);
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (child.killed) return;
    const message = JSON.parse(line);
    if (message.method) return;
    waiting.get(message.id)?.(message);
    if (!waiting.delete(message.id)) tally.breach("gateway, stdio: an answer to no open request", line);
  });
  const ask = (method, params, signal) =>
    new Promise((done, fail) => {
      const id = ++lastId;
      waiting.set(id, done);
      write({ id, method, params });
      signal.addEventListener("abort", () => {
        if (waiting.has(id)) write({ method: "notifications/cancelled", params: { requestId: id } });
        fail(signal.reason);
      });
    });
  const ready = ask("initialize", HELLO, AbortSignal.timeout(DEADLINE_MS)).then(() =>
    write({ method: "notifications/initialized" }),
  );
  return {
    child,
    write,
    ready,
    send: (params, signal) => ready.then(() => signal.throwIfAborted() ?? ask("tools/call", params, signal)),
  };
}

function answerIn({ text }, id) {
  const answers = eventsIn(text).filter((message) => !message.method);
  need(answers.length === 1 && answers[0].id === id, "not exactly one answer", text);
  return answers[0];
}

/** Sessions of the older protocol, of which half are just left. So are the first, until the daemon has all that it keeps. */
function sessionClient(home, tally) {
  let sessions = 0;
  async function step(pick) {
    const signal = AbortSignal.timeout(DEADLINE_MS);
    const opened = await home.send("/mcp", rpc({ id: 0, method: "initialize", params: HELLO }), {
      headers: ACCEPT,
      signal,
    });
    const headers = { ...ACCEPT, "mcp-session-id": opened.headers["mcp-session-id"] };
    await home.send("/mcp", rpc({ method: "notifications/initialized" }), { headers, signal });
    const send = (id) => async (params, signal) =>
      answerIn(await home.send("/mcp", rpc({ id, method: "tools/call", params }), { headers, signal }), id);
    await Promise.all([1, 2].map((id) => call(tally, "gateway, HTTP with sessions", pick, send(id))));
    if (++sessions > KEPT_SESSIONS && pick(true, false))
      await home.send("/mcp", undefined, { method: "DELETE", headers });
  }
  return { step, perSecond: 5 };
}

export function gatewayClients(home, tally) {
  const lasting = [overStdio(home, tally), overStdio(home, tally)].map(({ child, send }) => ({
    step: (pick) => call(tally, "gateway, stdio", pick, send),
    close: () => (child.stdin.end(), child.exited),
    perSecond: 8,
  }));
  const sendAlone = async ({ name, arguments: args }, signal) =>
    answerIn(await home.callTool(name, args, { signal }), 1);
  const sessionless = { step: (pick) => call(tally, "gateway, HTTP without sessions", pick, sendAlone), perSecond: 6 };

  /** It has a server of its own, and is killed in the middle of a call. */
  async function comeAndGo(pick) {
    const { child, ready, send, write } = overStdio(home, tally);
    await ready;
    await call(tally, "gateway, stdio", pick, send, "own");
    write({ id: "last", method: "tools/call", params: { name: "own__wait", arguments: {} } });
    await call(tally, "gateway, stdio", pick, send, "steady");
    tally.fault("a client is killed");
    child.kill("SIGKILL");
  }
  return [...lasting, sessionClient(home, tally), sessionless, { step: comeAndGo, perSecond: 0.1 }];
}
