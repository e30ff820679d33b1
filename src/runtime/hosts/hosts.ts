import type { Host } from "../../system/host.ts";
import type { Run } from "../../system/run.ts";
import type { Execution, HostSpec, Loaded, SkillHosts } from "./types.ts";

export class Hosts implements SkillHosts {
  readonly size = 0;
  async load(_host: Host, _spec: HostSpec, _run: Run): Promise<Loaded> {
    throw new Error("to be built");
  }
  async execute(_host: Host, _spec: HostSpec, _execution: Execution): Promise<unknown> {
    throw new Error("to be built");
  }
  retire(_spec: HostSpec): void {}
  async close(_graceMs: number): Promise<void> {}
}
