import { readdirSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { FailedRun } from "../measure.mjs";
import { describeProcess, totalMemory } from "../process-memory.mjs";
import { FIVE, loadoutName, mcpHubName } from "./servers.mjs";
import { onStage } from "./stage.mjs";

const CLIENTS = 3;
const SETTLE_MS = 5000;

/** Every process in the benchmark's network, which also finds a daemon that has left its parent. */
function processes() {
  const network = readlinkSync("/proc/self/ns/net");
  return readdirSync("/proc").flatMap((pid) => {
    try {
      if (!/^\d+$/.test(pid) || readlinkSync(`/proc/${pid}/ns/net`) !== network) return [];
      return [describeProcess(pid)];
    } catch {
      // It has ended, or is someone else's.
      return [];
    }
  });
}

/** Most probes lack their arguments, so an error is an answer too. Counting the processes shows that each ran. */
const probe = (client, name) => client.callTool({ name, arguments: {} }).catch(() => {});

async function useAllThrough(client, nameOf) {
  await client.listTools();
  for (const [server, { probe: tool }] of Object.entries(FIVE)) await probe(client, nameOf(server, tool));
}

const WAYS = {
  async direct(stage) {
    for (let count = 0; count < CLIENTS; count += 1) {
      for (const server of Object.values(FIVE)) {
        const client = await stage.connectTo(server);
        await client.listTools();
        await probe(client, server.probe);
      }
    }
  },
  async loadout(stage) {
    stage.useLoadout(FIVE, { expose: "gateway", share: "user" });
    for (let count = 0; count < CLIENTS; count += 1) await useAllThrough(await stage.connectToLoadout(), loadoutName);
  },
  async "mcp-hub"(stage) {
    const url = await stage.useMcpHub(FIVE);
    for (let count = 0; count < CLIENTS; count += 1) await useAllThrough(await stage.connectOverSse(url), mcpHubName);
  },
};

/** MB of all that runs for three clients, each of which has used each of the five servers. */
export const memoryOf = (way) =>
  onStage(async (stage) => {
    const before = new Set(processes().map(({ pid }) => pid));
    await WAYS[way](stage);
    await sleep(SETTLE_MS);
    const started = processes().filter(({ pid }) => !before.has(pid));
    for (const [name, { script }] of Object.entries(FIVE)) {
      const copies = started.filter(({ args }) => args[1] === script).length;
      // chrome-devtools-mcp writes its name over its arguments.
      const titled = started.filter(({ args }) => args[0] === FIVE[name].name).length;
      const wanted = way === "direct" ? CLIENTS : 1;
      if (copies + titled !== wanted) throw new FailedRun(`${name} runs ${copies + titled} times, and not ${wanted}`);
    }
    return totalMemory(started);
  });
