import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { text as textOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { importSource } from "../../../scripts/import-source.mjs";
import { cpuSeconds, peakMemory, processTree } from "../../process-memory.mjs";
import { Home, MB } from "../home.mjs";

export const { LIMITS } = await importSource("system/limits.ts");
export const { SOURCE_LIMITS } = await importSource("library/sources/limits.ts");
export const { REPLIES, json, openStream, says } = await importSource("../test/proxy/upstream.ts");
export const STATED = {
  ...LIMITS,
  ...Object.fromEntries(Object.entries(SOURCE_LIMITS).map(([key, value]) => [`sources.${key}`, value])),
};

export const CAP_MB = 1024;
const MOST_CPU_SECONDS = 5;
const DEADLINE_MS = 90_000;
const COST = fileURLToPath(new URL("cost.cjs", import.meta.url));

/** The limit on data, since V8 reserves far more addresses than it uses. It counts only if it is seen to bite. */
function findCap() {
  const cap = ["prlimit", `--data=${CAP_MB * MB}`];
  const canTake = (size) =>
    spawnSync(cap[0], [cap[1], process.execPath, "-e", `Buffer.alloc(${size * MB})`]).status === 0;
  return canTake(CAP_MB / 4) && !canTake(CAP_MB) ? cap : [];
}
export const CAP = findCap();

export function need(condition, what) {
  if (!condition) throw new Error(what);
}

/** A home that adds up what its commands and its daemon cost. */
export class Stage extends Home {
  #cpu = 0;
  #peak = 0;

  /** Gives all that it printed. */
  async cli(args, { exits = 0, input = "" } = {}) {
    const child = this.spawn(args, { nodeFlags: ["--require", COST] });
    child.stdin.end(input);
    const [out, err, [code, signal]] = await Promise.all([textOf(child.stdout), textOf(child.stderr), child.exited]);
    need(code === exits, `${args[0]} ended with ${signal ?? code}: ${(out + err).slice(-300)}`);
    this.#cpu += /^cpu-us (\d+)$/m.exec(err)[1] / 1e6;
    this.#peak = Math.max(this.#peak, (/^VmHWM:\s+(\d+)/m.exec(err)[1] * 1024) / 1e6);
    return out + err;
  }

  /** A daemon with the providers `same` and `chat`. For the model `odd` they do what `odd` does. */
  async startWith({ odd, files, provider, args }) {
    const url = await this.serve(async (request, response) => {
      const text = await textOf(request).catch(() => "");
      const format = request.url.includes("/messages") ? "anthropic" : "openai-compatible";
      const heard = { url: request.url, format, response, body: { stream: text.includes('"stream":true') } };
      (text.includes('"model":"odd"') ? odd : says("hello"))(heard);
    });
    const entry = (type) => ({ type, base_url: url, max_retries: 0 });
    this.write({
      ".loadout/loadout.yaml": { runtime: { sandbox: "off" } },
      ".loadout/api/mock.yaml": {
        same: entry("anthropic"),
        chat: entry("openai-compatible"),
        own: { ...entry("anthropic"), ...provider },
      },
      ...files,
    });
    await this.startDaemon({ args });
  }

  ask = (model, content = "Hello", more = {}) =>
    this.send("/v1/messages", { model, max_tokens: 9, messages: [{ role: "user", content }], ...more });

  #daemons = () => (this.daemon ? processTree(this.daemon.pid).map(({ pid }) => pid) : []);

  /** What `work` costs. The daemon counts alone, unless `withChildren`. */
  async costOf(work, withChildren) {
    const pids = () => this.#daemons().slice(0, withChildren ? undefined : 1);
    const cpu = () => pids().reduce((sum, pid) => sum + cpuSeconds(pid), this.#cpu);
    // This sets the peak back to the present size.
    for (const pid of pids()) writeFileSync(`/proc/${pid}/clear_refs`, "5");
    this.#peak = 0;
    const [before, started] = [cpu(), performance.now()];
    const said = await work();
    const peak = pids().reduce((sum, pid) => sum + peakMemory(pid), this.#peak);
    return { said, seconds: (performance.now() - started) / 1000, cpu: cpu() - before, peak };
  }
}

export async function onStage(wrapper, use) {
  const stage = new Stage(wrapper);
  const late = sleep(DEADLINE_MS, undefined, { ref: false }).then(() => need(false, `no end in ${DEADLINE_MS} ms`));
  try {
    return await Promise.race([use(stage), late]);
  } finally {
    await stage.close();
  }
}

/**
 * `setUp` prepares the input. `exceed` passes the limit and gives the reply, which has to match `says`. `goesOn` shows
 * that the rest still works.
 */
export function runTrial({ setUp, exceed, says: expected, goesOn, mostCpu = MOST_CPU_SECONDS }) {
  let cost = {};
  return onStage(CAP, async (stage) => {
    await setUp?.(stage);
    cost = await stage.costOf(() => exceed(stage));
    need(expected.test(cost.said), `the reply does not match ${expected}: ${cost.said.slice(-300)}`);
    need(cost.cpu <= mostCpu, `it took over ${mostCpu} s of processor time`);
    need(cost.peak <= CAP_MB, `it took over ${CAP_MB} MB`);
    await goesOn?.(stage);
    if (stage.daemon) need((await stage.ask("chat/m")).text.includes("hello"), "the daemon serves no more");
    return cost;
  }).catch((error) => ({ ...cost, fault: error.message }));
}

/** A message names its limit. */
export const naming = (value, unit = "") =>
  new RegExp(`\\b${unit === "MB" ? `${value / MB} MB` : `${value}\\b.*${unit}`}`);

/** Writes for as long as the other side reads. */
export function endlessly(response, piece = "x".repeat(65_536)) {
  const more = () => {
    while (!response.destroyed && response.write(piece));
  };
  response.on("drain", more);
  more();
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;
export const skillPage = (name) =>
  `---\nname: ${name}\ndescription: Does ${name}. Use when it is wanted.\n---\nDo it.\n`;
