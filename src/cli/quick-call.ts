import type { Host } from "../system/host.ts";
import { requestCall } from "./call-request.ts";
import { realHost, tolerateClosedPipe } from "./process.ts";

// A model may run `mcp call` hundreds of times, and loading the whole program takes far longer than a warm call.

async function call(host: Host, args: string[], json: boolean): Promise<number> {
  const result = requestCall(host, args, {});
  result.catch(() => {});
  // Opening stdout takes about as long as the daemon's answer, so it waits until the request has gone out.
  await new Promise(setImmediate);
  const { Terminal } = require("./terminal.ts") as typeof import("./terminal.ts");
  const { showResult } = require("./show-result.ts") as typeof import("./show-result.ts");
  tolerateClosedPipe(process.stdout);
  const terminal = new Terminal(host, { json });
  try {
    return showResult(terminal, await result);
  } catch (error) {
    return (require("./show-failure.ts") as typeof import("./show-failure.ts")).showFailure(terminal, error);
  }
}

function finish(code: number): void {
  process.exitCode = code;
  // Winding down the connection and the event loop takes over a millisecond.
  if (code === 0 && process.stdout.writableLength === 0) process.exit();
}

/** Returns whether it takes the call. Any flag but `--json` is left to the program. */
export function quickCall(script: string): boolean {
  const words = process.argv.slice(4);
  const args = words.filter((word) => word !== "--json");
  const host = realHost(script);
  if (!host || args.length < 2 || args.some((word) => /^-./.test(word))) return false;
  void call(host, args, args.length < words.length).then(finish);
  return true;
}
