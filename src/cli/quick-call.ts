import type { Host } from "../system/host.ts";
import { type Fields, isFields } from "../system/values.ts";
import { requestCall } from "./call-request.ts";
import { realHost, tolerateClosedPipe } from "./process.ts";

// A model may run `mcp call` hundreds of times, and loading the whole program takes far longer than a warm call.

/** The usual output, which needs nothing of a terminal: a success, as JSON or as one text for a pipe. */
function plainOutput(result: Fields, json: boolean): string | undefined {
  const { content, isError } = result;
  if (isError === true) return undefined;
  if (json) return JSON.stringify(result, null, 2);
  const [block, more]: unknown[] = Array.isArray(content) ? content : [];
  const isPlain = more === undefined && !process.stdout.isTTY && isFields(block) && block.type === "text";
  return isPlain && typeof block.text === "string" ? block.text : undefined;
}

async function call(host: Host, args: string[], json: boolean): Promise<number> {
  const terminal = () => new (require("./terminal.ts") as typeof import("./terminal.ts")).Terminal(host, { json });
  try {
    const result = await requestCall(host, args, {});
    const text = plainOutput(result, json);
    if (text === undefined)
      return (require("./show-result.ts") as typeof import("./show-result.ts")).showResult(terminal(), result);
    process.stdout.write(`${text}\n`);
    return 0;
  } catch (error) {
    return (require("./show-failure.ts") as typeof import("./show-failure.ts")).showFailure(terminal(), error);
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
  tolerateClosedPipe(process.stdout);
  void call(host, args, args.length < words.length).then(finish);
  return true;
}
