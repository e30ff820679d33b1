import { randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { slug } from "../../hub/items.ts";
import { namesIfThere } from "../../system/disk.ts";
import { exactHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { isAlive } from "../../system/lock.ts";
import { namesInFolder } from "../../system/looking.ts";
import { RunError } from "../../system/run-errors.ts";
import { OWNER_ONLY, realStateFolder } from "../../system/stored.ts";
import type { StopReason } from "../ending.ts";
import type { Entry } from "../history.ts";
import { Journal } from "./journal.ts";

/** Each prompt, or each resuming, adds a start and then an end. */
type RunEntry =
  | { task: string }
  | { start: { time: number; project: string; model: string; list?: string; window?: number; token?: string } }
  | { end: { time: number; stop_reason: StopReason; turns: number; trace_id: string } };

const agentFolder = (host: Host) => join(realStateFolder(host), "agent");
/** For what a project's runs have in common. */
export const projectState = (host: Host, project: string) =>
  join(agentFolder(host), "projects", `${slug(basename(project)).slice(0, 40)}-${exactHash(project).slice(0, 8)}`);
export const runsFolder = (host: Host) => join(agentFolder(host), "runs");

/** The time in UTC to the millisecond, so that ids sort by age. */
export const RUN_ID = /^\d{8}-\d{9}-[\da-f]{4}$/;
const newId = () =>
  `${new Date()
    .toISOString()
    .replace(/[-:.Z]/g, "")
    .replace("T", "-")}-${randomBytes(2).toString("hex")}`;

/** A ticket names only a process, and a daemon has many runs. */
const held = new Set<string>();

/** Where one run is kept. Nothing is written until something is added. */
export class RunFolder {
  readonly id: string;
  readonly path: string;
  /** The agent may read what is in here. */
  readonly results: string;
  readonly journal: Journal<RunEntry>;
  readonly #lock: string;
  #saved: number | undefined;
  #isHeld = false;

  constructor(host: Host, id = newId()) {
    this.id = id;
    this.path = join(runsFolder(host), id);
    this.results = join(this.path, "results");
    this.journal = new Journal(join(this.path, "run.jsonl"));
    this.#lock = join(this.path, "lock");
  }

  historyOf = (agent: string) => new Journal<Entry>(join(this.path, "agents", `${agent}.jsonl`));

  get agents(): string[] {
    return namesInFolder(join(this.path, "agents")).map((name) => name.replace(/\.jsonl$/, ""));
  }

  #holder = () => namesIfThere(this.#lock).find((pid) => pid !== String(process.pid) && isAlive(this.#lock, pid));

  get isRunning(): boolean {
    return held.has(this.path) || this.#holder() !== undefined;
  }

  /** Two writers would weave two conversations into one journal. */
  hold(): void {
    const busy = (pid: string | number) =>
      new RunError("LimitError", `the run ${this.id} is still going, in process ${pid}`, { transient: true });
    if (held.has(this.path)) throw busy(process.pid);
    for (const folder of [this.#lock, this.results]) mkdirSync(folder, { recursive: true, mode: OWNER_ONLY.folder });
    writeFileSync(join(this.#lock, String(process.pid)), "", { mode: OWNER_ONLY.file });
    held.add(this.path);
    this.#isHeld = true;
    const other = this.#holder();
    if (other === undefined) return;
    this.release();
    throw busy(other);
  }

  release(): void {
    if (!this.#isHeld) return;
    this.#isHeld = false;
    held.delete(this.path);
    rmSync(join(this.#lock, String(process.pid)), { force: true });
  }

  /** A new file among the results. */
  save(text: string, kind = "result"): string {
    this.#saved ??= namesInFolder(this.results).reduce(
      (most, name) => Math.max(most, Number(/-(\d+)\.txt$/.exec(name)?.[1] ?? 0)),
      0,
    );
    return this.append(`${kind}-${++this.#saved}.txt`, text);
  }

  append(name: string, text: string | Buffer): string {
    const path = join(this.results, name);
    appendFileSync(path, text, { mode: OWNER_ONLY.file });
    return path;
  }
}
