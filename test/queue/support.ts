import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { createParser } from "eventsource-parser";
import { describe, expect } from "vitest";
import { inFolder, skill, UNBOXED } from "../callables/support.ts";
import { expectGone, until } from "../gateway/support.ts";
import { Upstream } from "../proxy/upstream.ts";
import { type Files, Machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { type RedisServer, startRedis } from "../support/redis.ts";

export const TOKEN = "token-of-this-test";

export type StoreName = "embedded" | "redis";

export function overBothStores(suite: (store: StoreName) => void): void {
  describe("the embedded store", () => {
    suite("embedded");
  });
  describeWith(["redis-server"], "Redis", () => suite("redis"));
}

/** It notes each execution, and with a `gate` waits until that file is there. */
const WORK = `import json, time
run = queued_run()
with open(self.config["folder"] + "/executions", "a") as file:
    file.write(json.dumps({**run, "pid": os.getpid()}) + "\\n")
if given.get("kill"):
    os.kill(os.getppid(), 9)
while "gate" in given and not os.path.exists(self.config["folder"] + "/" + given["gate"]):
    time.sleep(0.03)
if given.get("fail"):
    raise ValueError("no luck")
return {**run, "text": given.get("text", "") * given.get("times", 1)}`;

interface Started {
  child: ChildProcess;
  pid: number;
  said: any;
  log: () => string;
  /** Gives the exit code. */
  stop(signal: NodeJS.Signals): Promise<number | null>;
}

/** A client of one daemon, which checks each reply against the OpenAPI document. */
export class Client {
  static #document: any;

  constructor(
    readonly url: string,
    readonly token = TOKEN,
  ) {}

  send(route: string, body?: unknown, headers?: object): Promise<Response> {
    const [method, path] = route.split(" ");
    return fetch(this.url + path, {
      method,
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${this.token}`, ...headers },
    });
  }

  async json(route: string, status = 200, body?: unknown, headers?: object): Promise<any> {
    const response = await this.send(route, body, headers);
    const reply = await response.json();
    expect(response.status, JSON.stringify(reply)).toBe(status);
    const { paths, components } = (Client.#document ??= await (await this.send("GET /api/openapi.json")).json());
    const [method, path] = route.replace(/run_\w+/, "{id}").split(/[ ?]/);
    const { responses } = paths[path][method.toLowerCase()];
    const { schema } = (status < 300 ? responses[status] : responses.default).content["application/json"];
    const check = new CfWorkerJsonSchemaValidator().getValidator({ ...schema, components });
    expect(check(reply).errorMessage).toBeUndefined();
    return reply;
  }

  post = async (body: object): Promise<string> => (await this.json("POST /api/runs", 202, body)).id;
  work = (input: object, more?: object) => this.post({ skill: "work", input, ...more });
  read = (id: string) => this.json(`GET /api/runs/${id}`);
  cancel = (id: string) => this.json(`POST /api/runs/${id}/cancel`);

  /** Once the stream has closed. Each has its id as `number`. */
  async events(id: string, headers?: object): Promise<any[]> {
    const events: any[] = [];
    const parser = createParser({
      onEvent({ id: number, event, data }) {
        events.push({ ...JSON.parse(data), number: Number(number) });
        expect(events.at(-1).type).toBe(event);
      },
    });
    parser.feed(await (await this.send(`GET /api/runs/${id}/events`, undefined, headers)).text());
    return events;
  }

  /** The run at its end, which has to be the only one in its events. */
  async ended(id: string): Promise<any> {
    const events = await this.events(id);
    const run = await this.read(id);
    expect(events.filter(({ type }) => type === "end")).toEqual([{ type: "end", number: events.length, ...run }]);
    return run;
  }

  types = async (id: string) => (await this.events(id)).map(({ type }) => type);
}

/** Daemons and workers, each group on machines of its own with the same hub. */
export class Cluster {
  readonly front = new Machine();
  readonly back = new Machine();
  readonly provider = new Upstream();
  redis?: RedisServer;
  readonly #machines = [this.front, this.back];
  readonly #children: ChildProcess[] = [];

  async open(store: StoreName, settings = {}): Promise<void> {
    if (store === "redis") this.redis = await startRedis(settings);
    const { url } = await this.provider.listen();
    const keys = {
      config: { folder: this.front.root },
      concurrency: 8,
      input: { properties: { text: { type: "string" } } },
    };
    const hub: Files = {
      ...skill("work", JSON.stringify(keys), WORK),
      ...inFolder("~/.loadout", {
        "loadout.yaml": UNBOXED,
        "api/mock.yaml": `mock: { type: openai-compatible, base_url: "${url}", api_key: "\${MOCK_KEY}", max_retries: 0 }`,
        "skills/which/skill.yaml": "{ type: node, module: which }",
        "skills/which/which.mjs":
          'import { queuedRun, Skill } from "loadout/skill"; export default class extends Skill { execute = queuedRun }',
      }),
    };
    this.front.write({ ...hub, [`${this.front.root}/executions`]: "" });
    this.back.write(hub);
    this.front.env.MOCK_KEY = "key-of-the-daemon";
    this.back.env.MOCK_KEY = "key-of-the-worker";
  }

  async #start(m: Machine, words: string, more = {}): Promise<Started> {
    const env = { LOADOUT_TOKEN: TOKEN, LOADOUT_REDIS_URL: this.redis?.url ?? "", ...more };
    const { child, done } = m.start(`${words} --json`, { env });
    this.#children.push(child);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) child[name].on("data", (text) => (output[name] += text));
    await until(() => expect(output.stdout, output.stderr).toMatch(/\n}\n$/));
    const stop = async (signal: NodeJS.Signals) => (child.kill(signal), (await done).code);
    return { child, pid: child.pid!, said: JSON.parse(output.stdout), log: () => output.stderr, stop };
  }

  async daemon(m = this.front, flags = ""): Promise<Started & { api: Client }> {
    const started = await this.#start(m, `start --port 0 --no-health ${flags}`.trim());
    return { ...started, api: new Client(started.said.url) };
  }

  /** With no hub at all. */
  bareDaemon() {
    this.#machines.push(new Machine());
    return this.daemon(this.#machines.at(-1));
  }

  worker = (flags = "", env = {}) => this.#start(this.back, `worker ${flags}`.trim(), env);

  executions(id?: string): { id: string; attempt: number; pid: number }[] {
    const lines = this.front.read(`${this.front.root}/executions`).split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((one) => one.id === (id ?? one.id));
  }

  /** Waits for that execution of a run to begin, and gives its process. */
  async executing(id: string, attempt = 1): Promise<number> {
    await until(() => expect(this.executions(id).map((one) => one.attempt)).toContain(attempt));
    return this.executions(id).find((one) => one.attempt === attempt)!.pid;
  }

  openGate = (name: string) => this.front.write({ [`${this.front.root}/${name}`]: "" });

  /** No skill's process may outlive this. */
  async close(): Promise<void> {
    await Promise.all(this.#children.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    await Promise.all([this.redis?.remove(), this.provider.close()]);
    await expectGone(this.executions().map(({ pid }) => pid));
    for (const m of this.#machines) m.dispose();
  }
}
