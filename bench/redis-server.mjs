import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real `redis-server` on loopback, for tests and benchmarks. It keeps its port from one start to the next. */
export class RedisServer {
  port = 0;
  #folder = mkdtempSync(join(tmpdir(), "loadout-redis-"));
  #settings;
  #child;
  #killAtExit = () => this.#child?.kill("SIGKILL");

  /** Settings are those of redis.conf. It stores nothing unless they say so, as `{ appendonly: "yes" }` does. */
  constructor(settings = {}) {
    this.#settings = { bind: "127.0.0.1", dir: this.#folder, save: "", ...settings };
    process.once("exit", this.#killAtExit);
  }

  get url() {
    const { requirepass } = this.#settings;
    return `redis://${requirepass ? `:${encodeURIComponent(requirepass)}@` : ""}127.0.0.1:${this.port}`;
  }

  /** Resolves once it takes commands. */
  async start() {
    if (this.#child) return this;
    this.port ||= await freePort();
    const args = Object.entries({ port: this.port, ...this.#settings }).flatMap(([key, value]) => [
      `--${key}`,
      `${value}`,
    ]);
    const child = (this.#child = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] }));
    await new Promise((resolve, reject) => {
      let log = "";
      child.stdout.on("data", (text) => (log += text).includes("Ready to accept connections") && resolve());
      child.on("error", reject);
      child.on("exit", () => {
        this.#child = undefined;
        reject(new Error(`redis-server ended:\n${log}`));
      });
    });
    return this;
  }

  /** An orderly shutdown. */
  stop() {
    return this.#end("SIGTERM");
  }

  kill() {
    return this.#end("SIGKILL");
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  /** It hangs, with its connections open. */
  pause() {
    this.#child.kill("SIGSTOP");
  }

  resume() {
    this.#child?.kill("SIGCONT");
  }

  /** Ends it for good, and removes its folder. */
  async remove() {
    await this.kill();
    process.off("exit", this.#killAtExit);
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #end(signal) {
    if (!this.#child) return;
    const ended = once(this.#child, "exit");
    this.#child.kill(signal);
    this.resume();
    await ended;
  }
}

export const startRedis = (settings = {}) => new RedisServer(settings).start();
