import { spawn } from "node:child_process";
import { projectOf } from "./paths.ts";
import type { HookJob, Outcome, Payload } from "./types.ts";

const DEFAULT_TIMEOUT_MS = 600_000;
const PIPE_GRACE_MS = 500;

export function runCommand({ command, timeout }: HookJob, payload: Payload): Promise<Outcome> {
  const project = projectOf(payload);
  const child = spawn(command, { shell: true, cwd: project, env: { ...process.env, CLAUDE_PROJECT_DIR: project } });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => (output.stdout += chunk));
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => (output.stderr += chunk));
  // A hook need not read its input.
  child.stdin.on("error", () => {});
  child.stdin.end(JSON.stringify(payload));
  return new Promise((done, fail) => {
    let timer = setTimeout(() => child.kill("SIGKILL"), timeout ?? DEFAULT_TIMEOUT_MS);
    const end = (code: number | null) => {
      clearTimeout(timer);
      child.stdout.destroy();
      child.stderr.destroy();
      done({ code, ...output });
    };
    child.on("error", fail).on("close", end);
    // What the hook leaves running may keep its pipes open.
    child.on("exit", (code) => {
      clearTimeout(timer);
      timer = setTimeout(end, PIPE_GRACE_MS, code);
    });
  });
}
