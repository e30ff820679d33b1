import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { entryAt } from "./disk.ts";
import type { Bounds } from "./download.ts";
import { attempt, errorCode, LoadoutError } from "./errors.ts";
import type { Host } from "./host.ts";
import { inMegabytes } from "./limits.ts";
import { pathsInFolder } from "./looking.ts";
import { ENDING_SIGNALS } from "./signals.ts";
import { omit, sumBy } from "./values.ts";

const WATCH_MS = 200;

/** Inside a git hook these name the user's own repository. */
const REPOSITORY_VARIABLES = ["DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "SHALLOW_FILE"];

const SETTINGS = [
  "core.hooksPath=/dev/null",
  "protocol.ext.allow=never",
  "maintenance.auto=false",
  "gc.auto=0",
  // One pack, whose growth is cheap to watch.
  "fetch.unpackLimit=1",
].flatMap((setting) => ["-c", setting]);

const open = new Set<ScratchRepository>();

function onSignal(signal: NodeJS.Signals): void {
  for (const repository of open) repository.dispose();
  process.kill(process.pid, signal);
}

/** A temporary bare repository, driven by the system's git with the user's settings and credentials. */
export class ScratchRepository {
  readonly #folder = mkdtempSync(join(tmpdir(), "loadout-git-"));
  readonly #host: Host;
  readonly #bounds: Bounds;
  readonly #deadline: number;
  readonly #mayPrompt: boolean;
  #child: ChildProcess | undefined;

  constructor(host: Host, bounds: Bounds, mayPrompt: boolean) {
    this.#host = host;
    this.#bounds = bounds;
    this.#deadline = Date.now() + bounds.seconds * 1000;
    this.#mayPrompt = mayPrompt;
    if (open.size === 0) for (const signal of ENDING_SIGNALS) process.on(signal, onSignal);
    open.add(this);
  }

  /** In a session of its own, neither git nor ssh can reach a terminal to ask on. */
  get #isDetached(): boolean {
    return !this.#mayPrompt && this.#host.platform !== "win32";
  }

  #stop(): void {
    const pid = this.#child?.pid;
    if (pid) attempt([], "", () => process.kill(this.#isDetached ? -pid : pid, "SIGKILL"));
    this.#child?.stderr?.destroy();
    this.#child?.stdout?.destroy();
  }

  #excess(): LoadoutError | undefined {
    const { bytes, seconds } = this.#bounds;
    const packs = pathsInFolder(join(this.#folder, "objects", "pack"));
    if (sumBy(packs, (path) => entryAt(path)?.size ?? 0) > bytes)
      return new LoadoutError("limit", `refused: the repository is larger than the limit of ${inMegabytes(bytes)}`);
    return Date.now() > this.#deadline ? new LoadoutError("limit", `git took more than ${seconds} seconds`) : undefined;
  }

  /** Gives git's output. The code of the error is `unresolved` if git itself failed. */
  run(args: string[], input: string | Buffer = "", mostOutput = Infinity): Promise<Buffer> {
    const inherited = omit(
      this.#host.env,
      REPOSITORY_VARIABLES.map((name) => `GIT_${name}`),
    ) as Host["env"];
    const quiet = this.#mayPrompt ? {} : { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never" };
    const child = (this.#child = spawn("git", [...SETTINGS, `--git-dir=${this.#folder}`, ...args], {
      cwd: this.#folder,
      env: { ...inherited, ...quiet },
      detached: this.#isDetached,
    }));
    const output: Buffer[] = [];
    let size = 0;
    let complaint = "";
    let fault: Error | undefined;
    const abort = (error?: Error) => {
      fault ??= error;
      if (error) this.#stop();
    };
    const watch = setInterval(() => abort(this.#excess()), WATCH_MS);
    child.stdout.on("data", (chunk: Buffer) => {
      output.push(chunk);
      size += chunk.length;
      if (size > mostOutput) abort(new LoadoutError("limit", "refused: the repository lists too many files"));
    });
    child.stderr.on("data", (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-2000)));
    // If git stops reading, its exit code tells why.
    child.stdin.on("error", () => undefined).end(input);
    child.on("error", (error) => {
      const hint = "Install git, or add a folder or an archive.";
      fault = errorCode(error) === "ENOENT" ? new LoadoutError("invalid", "git is not on the PATH", { hint }) : error;
    });
    return new Promise((resolve, reject) =>
      child.on("close", (code) => {
        clearInterval(watch);
        this.#child = undefined;
        fault ??= this.#excess() ?? (code === 0 ? undefined : new LoadoutError("unresolved", complaint.trim()));
        if (fault) reject(fault);
        else resolve(Buffer.concat(output));
      }),
    );
  }

  dispose(): void {
    this.#stop();
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
    open.delete(this);
    if (open.size === 0) for (const signal of ENDING_SIGNALS) process.off(signal, onSignal);
  }
}
