import { callCommand } from "./commands/call.ts";
import { realHost, tolerateClosedPipe } from "./process.ts";
import { showFailure } from "./show-failure.ts";
import { Terminal } from "./terminal.ts";

// A model may run `mcp call` hundreds of times, and loading the whole program takes far longer than a warm call.

/** Returns whether it takes the call. Any flag but `--json` is left to the program. */
export function quickCall(script: string): boolean {
  const words = process.argv.slice(4);
  const args = words.filter((word) => word !== "--json");
  const host = realHost(script);
  if (!host || args.length < 2 || args.some((word) => /^-./.test(word))) return false;
  const flags = { json: args.length < words.length };
  tolerateClosedPipe(process.stdout);
  const terminal = new Terminal(host, flags);
  void callCommand({ host, flags, args, terminal })
    .catch((error: unknown) => showFailure(terminal, error))
    .then((code) => (process.exitCode = code));
  return true;
}
