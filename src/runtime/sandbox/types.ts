import type { ProcessTree } from "../../system/process-tree.ts";
import type { HostSpec } from "../hosts/types.ts";
import type { AllowingProxy } from "./proxy.ts";
import type { View } from "./view.ts";

/** What decides how a process is confined. */
export interface Confinement extends Pick<
  HostSpec,
  "item" | "file" | "folder" | "hubDir" | "roots" | "project" | "permissions" | "sandbox"
> {
  /** Only a skill has one. It gets to read its hub's code and its packages, and cannot change them. */
  type?: HostSpec["type"];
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
