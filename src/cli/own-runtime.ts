import type { Runtime } from "../runtime/runtime.ts";
import type { Context } from "./commands/context.ts";

/** Does `work` on a runtime in this process, and leaves nothing running. */
export async function withOwnRuntime<T>({ host, flags }: Context, work: (runtime: Runtime) => Promise<T>): Promise<T> {
  const { standalone } = await import("../runtime/standalone.ts");
  const { runtime, close } = standalone(host, { global: flags.global, project: flags.project, config: flags.config });
  try {
    return await work(runtime);
  } finally {
    await close();
  }
}
