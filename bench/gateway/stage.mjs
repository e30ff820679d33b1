import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, SSEClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { environmentOf, FailedRun, makeSandbox, measure } from "../measure.mjs";
import { loadout } from "../programs.mjs";
import { writeFiles } from "../skills.mjs";
import { entriesOf, MCP_HUB, MCPORTER } from "./servers.mjs";

const LOADOUT = loadout().script;
const HUB_ORIGIN = "http://127.0.0.1:7003";
const PATIENCE_MS = 120_000;

/** A sandbox and the programs that run in it. */
class Stage {
  sandbox = makeSandbox();
  endings = [];
  #options = { cwd: this.sandbox.project, env: environmentOf(this.sandbox.home) };

  write(path, value) {
    writeFiles(this.sandbox.home, [{ path, body: JSON.stringify(value) }]);
    return join(this.sandbox.home, path);
  }

  /** The whole benchmark is off the network already, and a daemon has to share its loopback. */
  time = (args) => measure(this.sandbox, args, { offline: [] });
  loadout = (...args) => this.time([LOADOUT, ...args]);

  /** Makes these the user's servers. */
  useLoadout(servers, settings) {
    this.write(".loadout/loadout.yaml", { targets: ["opencode"] });
    this.write(".loadout/mcp/servers.yaml", entriesOf(servers, settings));
    this.endings.push(() => this.loadout("stop"));
  }

  /** Gives the function that runs mcporter, whose daemon keeps these servers warm. */
  useMcporter(servers) {
    const config = this.write("mcporter.json", {
      imports: [],
      mcpServers: entriesOf(servers, { lifecycle: "keep-alive" }),
    });
    const mcporter = (...args) => this.time([MCPORTER.script, "--config", config, ...args]);
    this.endings.push(() => mcporter("daemon", "stop"));
    return mcporter;
  }

  /** Gives mcp-hub's address once it has connected to each server. */
  async useMcpHub(servers) {
    // Without a fresh copy it fetches its marketplace at start.
    const marketplace = { registry: { servers: [{ id: "none" }] }, lastFetchedAt: Date.now(), serverDocumentation: {} };
    this.write(".local/share/mcp-hub/cache/registry.json", marketplace);
    const config = this.write("mcp-hub.json", { mcpServers: entriesOf(servers) });
    const args = [MCP_HUB.script, "--port", new URL(HUB_ORIGIN).port, "--config", config];
    const child = spawn(process.execPath, args, { ...this.#options, stdio: "ignore" });
    const exited = once(child, "exit");
    this.endings.push(() => child.kill() && exited);
    const deadline = Date.now() + PATIENCE_MS;
    while (child.exitCode === null && Date.now() < deadline) {
      const health = await fetch(`${HUB_ORIGIN}/api/health`).then(
        (response) => response.json(),
        () => ({}),
      );
      const connected = health.servers?.filter(({ status }) => status === "connected") ?? [];
      if (health.state === "ready" && connected.length === Object.keys(servers).length) return `${HUB_ORIGIN}/mcp`;
      await sleep(200);
    }
    throw new FailedRun("mcp-hub did not connect to its servers");
  }

  async #connect(transport) {
    const client = new Client({ name: "bench", version: "1" });
    this.endings.push(() => client.close());
    await client.connect(transport);
    return client;
  }

  connectTo({ script, args = [], env }) {
    const { cwd, env: clean } = this.#options;
    const launch = { command: process.execPath, args: [script, ...args], cwd, env: { ...clean, ...env } };
    return this.#connect(new StdioClientTransport({ ...launch, stderr: "ignore" }));
  }

  connectToLoadout = () => this.connectTo({ script: LOADOUT, args: ["mcp", "serve"] });
  connectOverSse = (url) => this.#connect(new SSEClientTransport(new URL(url)));
}

/** Calls `use` with a new stage, and then stops whatever it started. */
export async function onStage(use) {
  const stage = new Stage();
  try {
    return await use(stage);
  } finally {
    for (const end of stage.endings.toReversed()) await (async () => end())().catch(console.error);
    rmSync(stage.sandbox.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
