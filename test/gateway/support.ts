import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { test as base, expect, vi } from "vitest";
import { AT_FILE_END } from "../support/file-end.ts";
import { CLI, type Files, Machine, type RunOptions, STATE } from "../support/machine.ts";

export const SCRIPTED = fileURLToPath(new URL("servers/scripted.mjs", import.meta.url));
export const CONFORMANCE = fileURLToPath(new URL("servers/conformance.mjs", import.meta.url));

export const RECORD = `${STATE}/daemon/daemon.json`;

export const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

/** A killed process that nobody has waited for is gone too. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export const expectGone = (pids: number[]) => until(() => expect(pids.filter(isAlive)).toEqual([]));

export const toolsNamed = (...names: string[]) =>
  JSON.stringify(names.map((name) => ({ name, inputSchema: { type: "object" } })));

export const textOf = (result: any) => result.content[0].text;

/** A client of `mcp serve` that speaks plain JSON-RPC, so that a test sees exactly what is sent. */
export class RawClient {
  readonly child;
  readonly heard: any[] = [];
  readonly batches: any[][] = [];
  greeting: any;
  stderr = "";
  /** Answers the gateway's requests. */
  answer: (request: any) => unknown = () => ({});
  readonly #replies = new Map<number, (message: any) => void>();
  lastId = 0;

  constructor(m: Machine, words: string[], { cwd = ".", env }: RunOptions) {
    this.child = spawn(process.execPath, [CLI, ...words], { cwd: m.path(cwd), env: { ...m.env, ...env } });
    this.child.stderr.on("data", (chunk) => (this.stderr += chunk));
    this.child.stdin.on("error", () => {});
    createInterface({ input: this.child.stdout }).on("line", async (line) => {
      const message = JSON.parse(line);
      if (Array.isArray(message)) return this.batches.push(message);
      if (!message.method) return this.#replies.get(message.id)?.(message);
      this.heard.push(message);
      if (message.id !== undefined) this.send({ id: message.id, result: await this.answer(message) });
    });
  }

  send(message: object): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** Gives the whole response. */
  request(method: string, params?: object): Promise<any> {
    this.send({ id: ++this.lastId, method, params });
    return new Promise((done) => this.#replies.set(this.lastId, done));
  }

  async result(method: string, params?: object): Promise<any> {
    const { result, error } = await this.request(method, params);
    expect(error).toBeUndefined();
    return result;
  }

  call = (name: string, args: object = {}, more?: object) =>
    this.result("tools/call", { name, arguments: args, ...more });
  /** For a tool that answers with JSON. */
  value = async (name: string, args?: object) => JSON.parse(textOf(await this.call(name, args)));
  names = async (): Promise<string[]> => (await this.result("tools/list")).tools.map(({ name }) => name);
  notices = (method: string) =>
    this.heard.filter((one) => one.method === `notifications/${method}`).map(({ params }) => params);

  async close(): Promise<void> {
    this.child.kill();
    if (this.child.exitCode === null && this.child.signalCode === null) await once(this.child, "exit");
  }
}

interface ClientOptions extends RunOptions {
  words?: string;
  capabilities?: object;
  name?: string;
}

/** A machine with scripted servers, whose clients end with the test. */
export class GatewayMachine extends Machine {
  readonly #clients: RawClient[] = [];
  readonly #cleanUps: (() => unknown)[] = [];
  readonly #events = join(this.root, "events");

  /** An entry for the scripted server. */
  scripted(name: string, { env, ...keys }: any = {}) {
    return {
      command: process.execPath,
      args: [SCRIPTED],
      expose: "gateway",
      ...keys,
      env: { NAME: name, EVENTS: this.#events, ...env },
    };
  }

  /** Writes a hub's servers. One with no `url` or `command` is scripted. */
  servers(servers: Record<string, any>, hub = "~/.loadout"): this {
    const entries = Object.entries(servers).map(([name, keys]) => [
      name,
      keys.url || keys.command ? keys : this.scripted(name, keys),
    ]);
    this.write({ [`${hub}/mcp/servers.yaml`]: JSON.stringify(Object.fromEntries(entries)) });
    return this;
  }

  events(event: string, server?: string): any[] {
    const lines = existsSync(this.#events) ? readFileSync(this.#events, "utf8").split("\n").slice(0, -1) : [];
    return lines
      .map((line) => JSON.parse(line))
      .filter((one) => one.event === event && (server ?? one.server) === one.server);
  }

  pids = (server?: string): number[] => this.events("start", server).map(({ pid }) => pid);
  called = (server?: string): string[] => this.events("tools/call", server).map(({ params }) => params.name);

  get daemon(): { pid: number; port: number; socket: string } {
    return JSON.parse(this.read(RECORD));
  }

  /** One that has not been greeted yet. */
  raw({ words = "mcp serve", ...options }: ClientOptions = {}): RawClient {
    this.#clients.push(new RawClient(this, words.split(" "), options));
    return this.#clients.at(-1)!;
  }

  async client(options: ClientOptions = {}): Promise<RawClient> {
    const { capabilities = {}, name = "test" } = options;
    const client = this.raw(options);
    client.greeting = await client.result("initialize", {
      protocolVersion: "2025-11-25",
      capabilities,
      clientInfo: { name, version: "1" },
    });
    client.send({ method: "notifications/initialized" });
    // The daemon tells a client nothing before it has read that.
    await client.result("ping");
    return client;
  }

  /** Like `run`, for when this process has to serve meanwhile. */
  later = (args: string, options?: RunOptions) => this.start(args, options).done;

  /** The output of a run that has to succeed. */
  async output(args: string, options?: RunOptions): Promise<string> {
    const { code, output } = await this.later(args, options);
    expect(code, output).toBe(0);
    return output;
  }

  /** In place of `onTestFinished`, which cannot tell concurrent tests apart. */
  atEnd(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  async closeClients(): Promise<void> {
    await Promise.all([...this.#clients.map((client) => client.close()), ...this.#cleanUps.map((one) => one())]);
  }

  async end(): Promise<void> {
    const pid = this.has(RECORD) && this.daemon.pid;
    // Its guards end the servers, which is quicker than letting their calls end.
    if (pid && isAlive(pid)) process.kill(pid, "SIGKILL");
    await expectGone([pid || [], this.pids()].flat());
    this.dispose();
  }
}

/** The first is the home of the daemon that they all use. It reads each caller's own hubs and state. */
const sharing: GatewayMachine[] = [];
AT_FILE_END.push(async () => {
  for (const m of sharing.splice(0)) await m.end();
});

function sharedRecord(): string {
  if (sharing.length === 0) sharing[sharing.push(new GatewayMachine()) - 1].json("mcp tools");
  return sharing[0].read(RECORD);
}

type Make = (servers?: Record<string, any>, files?: Files) => GatewayMachine;

async function provide(use: (make: Make) => Promise<void>, isShared: boolean): Promise<void> {
  const made: GatewayMachine[] = [];
  await use((servers = {}, files = {}) => {
    const m = new GatewayMachine({ ...files, ...(isShared && { [RECORD]: sharedRecord() }) }).servers(servers);
    if (isShared) sharing.push(m);
    made.push(m);
    return m;
  });
  for (const m of made) {
    await m.closeClients();
    if (!isShared) await m.end();
  }
}

/**
 * Starting a daemon costs more than most tests, so the machines that `gateway` makes share one for each test file.
 * `ownDaemon` is for a test that stops the daemon or reads its log.
 */
/* oxlint-disable no-empty-pattern -- Vitest reads a fixture's needs from this pattern. */
export const test = base.extend<{ gateway: Make; ownDaemon: Make }>({
  gateway: ({}, use) => provide(use, true),
  ownDaemon: ({}, use) => provide(use, false),
});
