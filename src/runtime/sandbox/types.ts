import type { ProcessTree } from "../../system/process-tree.ts";
import type { HostSpec } from "../hosts/types.ts";
import type { AllowingProxy } from "./proxy.ts";
import type { View } from "./view.ts";

/** What decides how a process is confined. */
export interface Confinement extends Pick<
  HostSpec,
  "item" | "file" | "type" | "folder" | "hubDir" | "roots" | "project" | "permissions" | "sandbox"
> {
  /** Has the last word on the files. */
  amend?: (view: View) => Promise<void>;
}

/** What is to be started, in a sandbox or without one. */
export interface Program {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** Whether it gets a fourth descriptor. */
  hasChannel: boolean;
}

/** One system's way to confine a process. */
export interface Confiner {
  /** Why it does not work on this machine. */
  fault(): Promise<string | undefined>;
  start(program: Program, view: View, proxy: AllowingProxy | undefined): Promise<ProcessTree>;
}
