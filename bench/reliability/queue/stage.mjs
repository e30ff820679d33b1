import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { environmentOf, FailedRun, makeSandbox } from "../../measure.mjs";
import { loadout } from "../../programs.mjs";
import { startRedis } from "../../redis-server.mjs";
import { writeFiles } from "../../skills.mjs";

const TOKEN = "a-token-for-the-benchmark";

// It keeps its own count of its executions, in a file that Loadout knows nothing of.
const SKILL = `
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { queuedRun, Skill } from "loadout/skill";

export default class extends Skill {
  async execute({ number, ms }) {
    appendFileSync(this.config.tally, number + "\\n");
    await sleep(ms);
    return { square: number * number, ...queuedRun() };
  }
}`;

/** Whatever works in the sandbox or names it, and the shells that guard the processes of `pids`. */
function processesOf(root, pids) {
  return readdirSync("/proc").filter((pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8");
      if (command.includes(root) || pids.some((owner) => command.includes(`PROCESS_TREE=${owner}-`))) return true;
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(root);
    } catch {
      return false;
    }
  });
}

export async function kill(child, signal = "SIGKILL") {
  if (child.kill(signal)) await once(child, "exit");
}

/** A Redis that flushes every write, a daemon, and a hub with the skill `square`, for as long as `use` runs. */
export async function onStage(use) {
  const { root, home, project } = makeSandbox();
  const tally = join(project, "out", "tally");
  const declaration = { type: "node", module: "square", permissions: { write: ["out"] }, config: { tally } };
  writeFiles(home, [
    { path: ".loadout/skills/square/skill.yaml", body: JSON.stringify(declaration) },
    { path: ".loadout/skills/square/square.mjs", body: SKILL },
  ]);
  writeFiles(project, [{ path: "out/tally", body: "" }]);
  const redis = await startRedis({ appendonly: "yes", appendfsync: "always" });
  const env = { ...environmentOf(home), LOADOUT_TOKEN: TOKEN, LOADOUT_REDIS_URL: redis.url };
  const children = [];
  const agent = new Agent({ keepAlive: true });

  /** Gives the process once it has printed its JSON, which is then its `said`. */
  function cli(...args) {
    const stdio = ["ignore", "pipe", "ignore"];
    const child = spawn(process.execPath, [loadout().script, ...args, "--json"], { cwd: project, env, stdio });
    children.push(child);
    let said = "";
    return new Promise((done, fail) => {
      child.stdout.on("data", (chunk) => (said += chunk).endsWith("\n}\n") && done(Object.assign(child, { said })));
      child.on("exit", () => fail(new FailedRun(`loadout ${args[0]} ended: ${said}`)));
    });
  }

  try {
    const { url } = JSON.parse((await cli("start", "--port", "0", "--no-health")).said);
    return await use({
      startWorker: () => cli("worker"),
      redis,
      executions: () => readFileSync(tally, "utf8").split("\n").filter(Boolean).map(Number),
      /** Those that the daemon and the workers, living or killed, have started. */
      descendants() {
        const pids = children.map(({ pid }) => pid);
        return processesOf(root, pids).filter((pid) => !pids.includes(Number(pid)));
      },
      async end() {
        for (const child of children.toReversed()) await kill(child, "SIGTERM");
      },
      async send(path, body) {
        const options = { agent, method: body ? "POST" : "GET", headers: { authorization: `Bearer ${TOKEN}` } };
        const [response] = await once(request(url + path, options).end(JSON.stringify(body)), "response");
        return { status: response.statusCode, text: await text(response) };
      },
    });
  } finally {
    agent.destroy();
    await Promise.all(children.map((child) => kill(child)));
    await redis.remove();
    rmSync(root, { recursive: true, force: true });
  }
}

/** Calls `work` for each number below `count`, `width` at a time. */
export async function inParallel(count, width, work) {
  const results = [];
  let next = 0;
  const lane = async () => {
    for (let at; (at = next++) < count;) results[at] = await work(at);
  };
  await Promise.all(Array.from({ length: width }, lane));
  return results;
}

/** The data of a run's events, once its stream has ended. */
export async function eventsOf({ send }, id) {
  const lines = (await send(`/api/runs/${id}/events`)).text.split("\n");
  return lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5)));
}
