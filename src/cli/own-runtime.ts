import { narrowingOf } from "../hub/locate.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Context } from "./commands/context.ts";

/** Does `work` on a runtime in this process, and leaves nothing running. */
export async function withOwnRuntime<T>(
  { host, flags, terminal }: Context,
  work: (runtime: Runtime) => Promise<T>,
): Promise<T> {
  const { standalone } = await import("../runtime/standalone.ts");
  const { runtime, close } = standalone(host, narrowingOf(flags), (line) => terminal.message([terminal.text(line)]));
  try {
    return await work(runtime);
  } finally {
    await close();
  }
}
