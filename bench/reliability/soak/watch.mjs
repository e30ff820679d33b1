import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { median } from "../../figures.mjs";
import { printTable } from "../../print.mjs";
import { cpuSeconds, describeProcess, processTree } from "../../process-memory.mjs";
import { until } from "../home.mjs";

export const WEIGHING = [
  "--expose-gc",
  "--require",
  fileURLToPath(new URL("../../../test/gateway/servers/weigh.cjs", import.meta.url)),
];

const SAMPLES = 100;
/** In the first two fifths, code is compiled, the heap finds its size, and the table of sessions fills. */
const FIFTHS = 5;
const [FROM, TO] = [2, 4];
const MOST_GROWTH = { "resident MB": 20, "live heap MB": 3, "open files": 30, processes: 6 };
/** A tree gets three seconds to end before it is killed. */
const ORPHAN_MS = 10_000;

/** The processes that descend from this daemon's servers, wherever they hang now. */
function markedBy(daemon) {
  const mark = new RegExp(`LOADOUT_PROCESS_TREE=(${daemon}-[\\w-]+)`);
  return readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => {
      try {
        const [args, env, status] = ["cmdline", "environ", "status"].map((name) =>
          readFileSync(`/proc/${pid}/${name}`, "latin1"),
        );
        const [, tree] = mark.exec(args + env) ?? [];
        const isServer = mark.test(env) && status.includes(`PPid:\t${daemon}\n`);
        return tree ? { pid: Number(pid), tree, isServer } : [];
      } catch {
        return [];
      }
    });
}

export class Watch {
  #daemon;
  #samples = [];
  #aloneSince = new Map();
  #orphans = new Set();
  #servers = new Set();
  #load = 0;

  constructor({ daemon }) {
    this.#daemon = daemon;
  }

  #noteOrphans() {
    const marked = markedBy(this.#daemon.pid);
    const served = new Set(marked.filter(({ isServer }) => isServer).map(({ tree }) => tree));
    for (const tree of served) this.#servers.add(tree);
    for (const { pid, tree } of marked.filter((one) => !served.has(one.tree))) {
      if (!this.#aloneSince.has(tree)) this.#aloneSince.set(tree, Date.now());
      if (Date.now() - this.#aloneSince.get(tree) > ORPHAN_MS) this.#orphans.add(pid);
    }
  }

  async #weigh() {
    this.#daemon.kill("SIGUSR2");
    return Number(await once(this.#daemon.stdout, "data"));
  }

  async during(seconds) {
    const [{ pid }, started] = [this.#daemon, Date.now()];
    for (let taken = 0; taken < SAMPLES; taken++) {
      await sleep(Math.max(0, started + (taken * seconds * 1000) / SAMPLES - Date.now()));
      this.#noteOrphans();
      const sample = {
        "resident MB": describeProcess(pid).rss,
        "open files": readdirSync(`/proc/${pid}/fd`).length,
        processes: processTree(pid).length,
      };
      // Seldom, so that the resident size is mostly what the daemon's own collections leave.
      if (taken % 7 === 0) sample["live heap MB"] = await this.#weigh();
      this.#samples.push(sample);
    }
    this.#load = cpuSeconds(pid) / seconds;
  }

  #medians(name) {
    const fifth = (at) => this.#samples.slice((at * SAMPLES) / FIFTHS, ((at + 1) * SAMPLES) / FIFTHS);
    return Array.from({ length: FIFTHS }, (_, at) => median(fifth(at).flatMap((sample) => sample[name] ?? [])));
  }

  flatness() {
    return Object.entries(MOST_GROWTH).map(([name, allowed]) => {
      const growth = this.#medians(name)[TO] - this.#medians(name)[FROM];
      return {
        name: `growth of ${name}, third fifth to last`,
        measured: growth.toFixed(1),
        allowed,
        holds: growth <= allowed,
      };
    });
  }

  async stop() {
    const { pid, exited } = this.#daemon;
    this.#daemon.kill("SIGTERM");
    const hasStopped = await Promise.race([exited, sleep(60_000, false, { ref: false })]);
    await until("all have ended", () => markedBy(pid).length === 0, ORPHAN_MS).catch(() => {});
    const left = markedBy(pid);
    for (const orphan of left) process.kill(orphan.pid, "SIGKILL");
    const { size } = this.#orphans;
    return [
      {
        name: "orphans during the run",
        measured: `${size}, of ${this.#servers.size} servers seen`,
        allowed: 0,
        holds: size === 0 && this.#servers.size > 0,
      },
      {
        name: "processes left after the stop",
        measured: left.length + (hasStopped ? 0 : 1),
        allowed: 0,
        holds: hasStopped && left.length === 0,
      },
    ];
  }

  print() {
    const rows = Object.keys(MOST_GROWTH).map((name) => [
      name,
      ...this.#medians(name).map((value) => value.toFixed(1)),
    ]);
    printTable(
      `The daemon, which took ${this.#load.toFixed(2)} of a core: median of each fifth`,
      ["Figure", 1, 2, 3, 4, 5],
      rows,
    );
  }
}
