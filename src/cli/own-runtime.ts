import type { Runtime } from "../runtime/runtime.ts";
import type { Context } from "./commands/context.ts";

/** Does `work` on a runtime in this process, and leaves nothing running. */
export async function withOwnRuntime<T>(
  { host, flags, terminal }: Context,
  work: (runtime: Runtime) => Promise<T>,
): Promise<T> {
  const { standalone } = await import("../runtime/standalone.ts");
  const narrowing = { global: flags.global, project: flags.project, config: flags.config };
  const { runtime, close } = standalone(host, narrowing, (line) => terminal.message([terminal.text(line)]));
  try {
    return await work(runtime);
  } finally {
    await close();
  }
}
