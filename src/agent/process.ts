import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { inMegabytes, LIMITS } from "../system/limits.ts";
import type { ProcessTree } from "../system/process-tree.ts";
import { onAbort } from "../system/waiting.ts";

const PIPE_GRACE_MS = 500;

export interface Ended {
  /** None if it was killed. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** Why we killed it. */
  cutShort?: string;
}

interface Watch {
  input?: string;
  timeout: number;
  signal: AbortSignal;
  /** Takes the output as it comes, which is then not kept. */
  take?: (chunk: Buffer) => void;
}

/** Waits for a command or a hook, and ends whatever it has left running. Throws if `signal` has aborted. */
export async function finish(tree: ProcessTree, { input = "", timeout, signal, take }: Watch): Promise<Ended> {
  const { child } = tree;
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let [bytes, cutShort]: [number, string?] = [0];
  const kill = (why: string) => {
    cutShort ??= why;
    tree.kill();
    void tree.end();
  };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].on("data", (chunk: Buffer) => {
      if ((bytes += chunk.length) > LIMITS.agentFileBytes)
        return kill(`wrote more than ${inMegabytes(LIMITS.agentFileBytes)}, and was stopped`);
      if (!take) return void output[name].push(chunk);
      try {
        take(chunk);
      } catch (error) {
        kill(`was stopped, since its output cannot be kept: ${(error as Error).message}`);
      }
    });
  }
  child.stdin.on("error", () => {}).end(input);
  const closed = once(child, "close").catch(() => {});
  const timer = setTimeout(kill, timeout, `timed out after ${timeout} ms`);
  const stopListening = onAbort(signal, () => kill("was interrupted"));
  let code: number | null;
  try {
    [code] = (await once(child, "exit")) as [number | null];
  } finally {
    clearTimeout(timer);
    stopListening();
    await tree.end();
  }
  await Promise.race([closed, sleep(PIPE_GRACE_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  signal.throwIfAborted();
  const [stdout, stderr] = [output.stdout, output.stderr].map((chunks) => Buffer.concat(chunks).toString());
  return { code: cutShort ? null : code, stdout: stdout!, stderr: stderr!, cutShort };
}
