import { type ChildProcessWithoutNullStreams, spawn as spawnPlain } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";

/** Every descendant inherits this variable, by which Linux shows even those that left the process group. */
export const TREE_MARK = "LOADOUT_PROCESS_TREE";

/** Whether the process with these variables is in one of this process's trees. */
export const isDescendant = (env: Record<string, string | undefined>) =>
  env[TREE_MARK]?.startsWith(`${process.pid}-`) === true;

const EXIT_PATIENCE_MS = 1000;

// A shell that waits for its input to end, which it also does when this process is killed. It then ends the tree.
// An orphan that init has yet to collect still takes signals, and is not waited for.
const GUARD = `
read -r group; read -r _
marked() { grep -lsF "$1" /proc/[0-9]*/environ | cut -d/ -f3; }
signal() { kill -"$1" "-$group"; sent=$?; for pid in $(marked "$2"); do kill -"$1" "$pid" && sent=0; done; return $sent; }
lives() {
  [ -e /proc/self/stat ] || { signal 0 "$1"; return; }
  grep -qsE "[)] [^Z] [0-9]+ $group " /proc/[0-9]*/stat || [ -n "$(marked "$1")" ]
}
signal TERM "$1" || exit 0
for wait in 0.01 0.04 0.1 0.15 0.2 0.25 0.25 0.25 0.25; do lives "$1" || break; sleep $wait; done
signal KILL "$1"`;

export interface ProcessTree {
  child: ChildProcessWithoutNullStreams;
  /** Closes its input, then terminates and at last kills it and whatever it started. */
  end: () => Promise<void>;
  /** Kills its process group with no grace. `end` has to follow, for whatever left the group. */
  kill: () => void;
}

const ending = (child: { once(event: "exit" | "error", listener: () => void): unknown }) =>
  new Promise<void>((done) => {
    child.once("exit", done);
    child.once("error", done);
  });

function guardFor(mark: string) {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const args = ["-c", GUARD, "loadout-guard", `${TREE_MARK}=${mark}`];
  const guard = spawnPlain("/bin/sh", args, { cwd: "/", env, detached: true, stdio: ["pipe", "ignore", "ignore"] });
  guard.stdin.on("error", () => {});
  return { input: guard.stdin, ended: ending(guard) };
}

/** Starts a process that neither outlives this one nor leaves children behind. */
export function startTree(
  command: string,
  args: string[],
  /** `more` are the descriptors from 3 on. */
  options: { cwd: string; env: NodeJS.ProcessEnv; more?: ("pipe" | "ipc" | "ignore")[] },
): ProcessTree {
  // On Windows Node puts a child that is not detached into a job, which ends with this process.
  const isWindows = process.platform === "win32";
  const mark = `${process.pid}-${randomUUID()}`;
  const guard = isWindows ? undefined : guardFor(mark);
  let child: ChildProcessWithoutNullStreams;
  try {
    // On Windows `npx` is a batch file, which Node's own `spawn` cannot start.
    child = spawn(command, args, {
      cwd: options.cwd,
      env: { ...options.env, [TREE_MARK]: mark },
      stdio: ["pipe", "pipe", "pipe", ...(options.more ?? [])],
      detached: !isWindows,
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
  } catch (error) {
    guard?.input.end();
    throw error;
  }
  guard?.input.write(`${child.pid ?? ""}\n`);
  const exited = ending(child);
  const finish = async () => {
    child.stdin.end();
    await Promise.race([exited, sleep(EXIT_PATIENCE_MS, undefined, { ref: false })]);
    guard?.input.end();
    const isRunning = child.pid !== undefined && child.exitCode === null && child.signalCode === null;
    if (isWindows && isRunning)
      await ending(spawnPlain("taskkill", ["/pid", String(child.pid), "/t", "/f"], { stdio: "ignore" }));
    await guard?.ended;
    // The guard may have been killed by someone else.
    child.kill("SIGKILL");
  };
  const kill = () => {
    const hasExited = child.exitCode !== null || child.signalCode !== null;
    try {
      if (child.pid !== undefined && !hasExited && !isWindows) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has just gone.
    }
  };
  let finished: Promise<void> | undefined;
  return { child, kill, end: () => (finished ??= finish()) };
}
