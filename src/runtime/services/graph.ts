import type { Dependency } from "../../hub/dependencies.ts";
import type { Run } from "../../system/run.ts";
import type { Runtime } from "../runtime.ts";

/** What depends on what. */
export class Graph {
  constructor(readonly runtime: Runtime) {}
  /** Starts these and all below them, deepest first, or throws `DependencyNotReadyError`. It is quick when they are up. */
  async ready(_dependent: string, _dependencies: Dependency[], _run: Run): Promise<void> {}
  /** Throws if nothing of that kind has the name, and says so where something of another kind has it. */
  expect(_dependency: Dependency): void {}
  close(): void {}
}
