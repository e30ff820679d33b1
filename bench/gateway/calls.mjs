import { median } from "../figures.mjs";
import { FailedRun } from "../measure.mjs";
import { EMPTY_NODE } from "../search.mjs";
import { interleave } from "../trials.mjs";
import { ECHO } from "./servers.mjs";
import { onStage } from "./stage.mjs";

export const [MCP_CALL, MCP_SERVE] = ["loadout mcp call", "loadout mcp serve"];
export const BLOCK = 100;
const WARM_UP = 300;

/** Whole processes, each making one call to a server that a daemon keeps running. */
export const warmCalls = (rounds, withPeers) =>
  onStage((stage) => {
    let count = 0;
    const echoing = (run) => () => {
      const message = `hello-${(count += 1)}`;
      const sample = run(`message=${message}`);
      if (!sample.stdout.includes(`Echo: ${message}`)) throw new FailedRun("the echo did not come back");
      return sample;
    };
    stage.useLoadout(ECHO, { expose: "skill" });
    const mcporter = withPeers && stage.useMcporter(ECHO);
    const trials = {
      [EMPTY_NODE]: () => stage.time(["-e", "0"]),
      [MCP_CALL]: echoing((argument) => stage.loadout("mcp", "call", "everything", "echo", argument)),
      ...(mcporter && { mcporter: echoing((argument) => mcporter("call", "everything.echo", argument)) }),
    };
    interleave(trials, 2);
    return interleave(trials, rounds);
  });

async function timeCalls(client, name, count) {
  const times = [];
  for (let at = 0; at < count; at += 1) {
    const start = performance.now();
    const { content } = await client.callTool({ name, arguments: { message: String(at) } });
    times.push(performance.now() - start);
    if (content[0]?.text !== `Echo: ${at}`) throw new FailedRun(`${name} gave the wrong answer`);
  }
  return times;
}

/** Milliseconds for one call of a connected client. The paths take turns, a block of calls each. */
export const callLatency = (blocks, withPeers) =>
  onStage(async (stage) => {
    stage.useLoadout(ECHO, { expose: "gateway" });
    const paths = [
      { name: "direct", client: await stage.connectTo(ECHO.everything), tool: "echo", times: [] },
      { name: MCP_SERVE, client: await stage.connectToLoadout(), tool: "everything__echo", times: [] },
    ];
    if (withPeers) {
      const client = await stage.connectOverSse(await stage.useMcpHub(ECHO));
      paths.push({ name: "mcp-hub", client, tool: "everything__echo", times: [] });
    }
    for (const { client, tool } of paths) {
      await client.listTools();
      await timeCalls(client, tool, WARM_UP);
    }
    for (let block = 0; block < blocks; block += 1) {
      for (const { client, tool, times } of paths) times.push(...(await timeCalls(client, tool, BLOCK)));
    }
    const p99 = (times) => times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.99) - 1];
    return Object.fromEntries(paths.map(({ name, times }) => [name, { p50: median(times), p99: p99(times) }]));
  });
