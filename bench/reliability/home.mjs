// For the soak and the limits. Linux only, since a process's figures come from /proc.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "../../scripts/root.mjs";
import { environmentOf, makeSandbox } from "../measure.mjs";
import { loadout } from "../programs.mjs";
import { writeFiles } from "../skills.mjs";

export const MB = 1024 * 1024;
const SCRIPTED = join(ROOT, "test/gateway/servers/scripted.mjs");
const PATIENCE_MS = 60_000;

export async function until(what, isSo, patienceMs = PATIENCE_MS) {
  for (const end = Date.now() + patienceMs; !(await isSo()); await sleep(50))
    if (Date.now() > end) throw new Error(`waited in vain until ${what}`);
}

const open = new Set();
for (const signal of ["SIGINT", "SIGTERM"])
  process.once(signal, () => void Promise.all([...open].map((home) => home.close())).then(() => process.exit(1)));

/** A throwaway home with the built CLI, and whatever is started in it. */
export class Home {
  sandbox = makeSandbox();
  env = { ...environmentOf(this.sandbox.home), LOADOUT_KEYCHAIN: "off" };
  #endings = [];
  #wrapper;

  /** `wrapper` is a command that each process is started through. */
  constructor(wrapper = []) {
    this.#wrapper = wrapper;
    open.add(this);
  }

  path = (...parts) => join(this.sandbox.home, ...parts);
  state = (...parts) => this.path(".local/state/loadout", ...parts);

  /** Texts or JSON data, by their paths from the home folder. */
  write(files) {
    const isData = (body) => typeof body !== "string";
    writeFiles(
      this.sandbox.home,
      Object.entries(files).map(([path, body]) => ({ path, body: isData(body) ? JSON.stringify(body) : body })),
    );
  }

  spawn(args, { nodeFlags = [], stdio = "pipe" } = {}) {
    const [program, ...rest] = [...this.#wrapper, process.execPath, ...nodeFlags, loadout().script, ...args];
    const child = spawn(program, rest, { cwd: this.sandbox.project, env: this.env, stdio });
    child.stdin?.on("error", () => {});
    const exited = once(child, "exit");
    this.#endings.push(() => (child.kill("SIGKILL"), exited));
    return Object.assign(child, { exited });
  }

  /** An HTTP server on loopback. Gives its address. */
  async serve(listener) {
    const server = createServer({ keepAliveTimeout: 120_000 }, listener);
    await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
    this.#endings.push(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  async startDaemon({ nodeFlags, args = [] }) {
    const stdio = ["ignore", "pipe", "ignore"];
    this.daemon = this.spawn(["start", "--port", "0", "--no-health", "--json", ...args], { nodeFlags, stdio });
    const [first] = await Promise.race([once(this.daemon.stdout, "data"), this.daemon.exited]);
    const { url, hostUrl, tokenFile } = JSON.parse(first) ?? {};
    if (!url) throw new Error(`the daemon did not start: ${first}`);
    [this.url, this.teamUrl, this.token] = [url, hostUrl, readFileSync(tokenFile, "utf8").trim()];
  }

  /** To the daemon. A body that is no text is sent as JSON. */
  async send(path, body, { headers, method = body === undefined ? "GET" : "POST", ...options } = {}) {
    const all = { authorization: `Bearer ${this.token}`, "content-type": "application/json", ...headers };
    const sent = request(this.url + path, { method, headers: all, ...options }).on("error", () => {});
    sent.end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
    const [response] = await once(sent, "response");
    return { status: response.statusCode, headers: response.headers, text: await textOf(response) };
  }

  /** A tool's call over HTTP in the protocol's 2026-07-28 revision, which needs no session. */
  callTool(name, args, { id = 1, ...options } = {}) {
    const meta = { protocolVersion: "2026-07-28", clientCapabilities: {}, clientInfo: { name: "bench", version: "1" } };
    const _meta = Object.fromEntries(
      Object.entries(meta).map(([key, value]) => [`io.modelcontextprotocol/${key}`, value]),
    );
    const headers = {
      ...ACCEPT,
      "mcp-protocol-version": meta.protocolVersion,
      "mcp-method": "tools/call",
      "mcp-name": name,
    };
    const params = { name, arguments: args, _meta };
    return this.send("/mcp", { jsonrpc: "2.0", id, method: "tools/call", params }, { headers, ...options });
  }

  atClose = (end) => this.#endings.push(end);

  async close() {
    open.delete(this);
    for (const end of this.#endings.toReversed()) await end();
    rmSync(this.sandbox.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

export const ACCEPT = { accept: "application/json, text/event-stream" };

export const toolsNamed = (...names) => names.map((name) => ({ name, inputSchema: { type: "object" } }));

/** The tests' server that misbehaves on request, as an entry of the hub. */
export const scriptedServer = (env, more) => ({
  command: process.execPath,
  args: [SCRIPTED],
  env: { TOOLS: JSON.stringify(toolsNamed("echo", "wait", "crash", "freeze", "fail", "answer", "huge")), ...env },
  expose: "gateway",
  ...more,
});
