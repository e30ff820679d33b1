import { constants } from "node:os";
import { isatty } from "node:tty";
import spawn from "cross-spawn";
import { errorCode } from "./errors.ts";
import type { Host } from "./host.ts";
import { ENDING_SIGNALS } from "./signals.ts";

const FORWARDED = [...ENDING_SIGNALS, "SIGQUIT"] as const;
/** A terminal sends these to the child itself, and many programs leave on a second Ctrl-C. */
const FROM_KEYS: string[] = ["SIGINT", "SIGQUIT"];

/** Runs a program on this process's own stdio, and returns its exit code as a shell would give it. */
export function runInForeground(
  command: string,
  args: string[],
  options: Pick<Host, "cwd" | "env">,
  unstarted: (code: string | undefined) => Error,
): Promise<number> {
  // Before the child starts, so that no signal ends this process and leaves that one behind.
  for (const signal of FORWARDED)
    process.on(signal, () => (FROM_KEYS.includes(signal) && isatty(0)) || child.kill(signal));
  // On Windows `npx` is a batch file, which Node's own `spawn` cannot start.
  const child = spawn(command, args, { ...options, stdio: "inherit" });
  return new Promise((exit, fail) => {
    child.on("exit", (code, signal) => exit(code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
    // Node's own message would quote the arguments, which may hold secrets.
    child.on("error", (error) => fail(unstarted(errorCode(error))));
  });
}
