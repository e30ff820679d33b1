import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A run that did not do the job, so that its time means nothing. */
export class FailedRun extends Error {}

const PEAK_MEMORY = fileURLToPath(new URL("peak-memory.cjs", import.meta.url));
const TIMEOUT_MS = 600_000;

// bash counts in milliseconds and includes child processes. Started inside `unshare`, it leaves that cost out.
const TIMED = ["bash", "-c", 'TIMEFORMAT="\ntimes %3R %3U %3S"; time "$@"', "bash"];

/** The command that cuts off the network, or undefined where the system has none. Only root can use the first. */
export const OFFLINE = [
  ["unshare", "-n"],
  ["unshare", "-r", "-n"],
].find(([program, ...args]) => spawnSync(program, [...args, "true"]).status === 0);

/** An empty home and an empty project. */
export function makeSandbox() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "loadout-bench-")));
  const sandbox = { root, home: join(root, "home"), project: join(root, "project") };
  for (const folder of [sandbox.home, sandbox.project]) mkdirSync(folder);
  return sandbox;
}

/** Calls `use` with a new sandbox, and removes that afterwards. */
export function inSandbox(use) {
  const sandbox = makeSandbox();
  try {
    return use(sandbox);
  } finally {
    rmSync(sandbox.root, { recursive: true, force: true });
  }
}

export const environmentOf = (home) => ({
  PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  HOME: home,
  DO_NOT_TRACK: "1",
  DISABLE_TELEMETRY: "1",
  NO_COLOR: "1",
  CI: "1",
});

/** Runs this Node with `args`. Times are in milliseconds; `memory` is the peak resident size in MB, if asked for. */
export function measure({ home, project }, args, { memory = false, offline = OFFLINE } = {}) {
  const node = [process.execPath, ...(memory ? ["--require", PEAK_MEMORY] : [])];
  const [program, ...rest] = [...(offline ?? []), ...TIMED, ...node, ...args];
  const { status, signal, error, stdout, stderr } = spawnSync(program, rest, {
    cwd: project,
    env: environmentOf(home),
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: TIMEOUT_MS,
  });
  if (error) throw new FailedRun(error.message);
  if (status !== 0) {
    const said = /^.*error.*$/im.exec(stderr + stdout)?.[0] ?? stderr.trim().split("\n")[0];
    throw new FailedRun(`${signal ?? `exit code ${status}`}: ${said.trim().slice(0, 200)}`);
  }
  const times = /^times (\S+) (\S+) (\S+)$/m.exec(stderr);
  const [wall, user, system] = times.slice(1).map((seconds) => Math.round(seconds * 1000));
  const peaks = [...stderr.matchAll(/^peak-kb (\d+)$/gm)].map((match) => (match[1] * 1024) / 1e6);
  if (memory && peaks.length === 0) throw new FailedRun("it did not report its memory");
  return { wall, cpu: user + system, memory: memory ? Math.max(...peaks) : undefined, stdout };
}
