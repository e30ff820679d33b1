import type { Exposure, ToolFilter } from "../../hub/exposure.ts";
import type { Defined } from "../../hub/items.ts";
import type { Workspace } from "../workspace.ts";
import type { Guards } from "./surroundings.ts";

/** A guard that a server's new `expose` would get round. */
export interface Blocker {
  path: string;
  /** The rule, in the file's own words. */
  rule: string;
  /** What settles it, as the start of a sentence. */
  wayOut: string;
}

/** A server on its way to being exposed otherwise, and what is found that bears on that. */
export interface ExposeChange {
  workspace: Workspace;
  item: Defined;
  how: Exposure;
  /** How it is exposed now, if it is known to be. */
  was?: Exposure;
  /** Whether this run gives one of the hub's guards the new names. */
  rewrites(id: string): boolean;
  /** The tools that get the server. */
  tools: string[];
  /** False if it is exposed so already, and is only checked against rules that came since. */
  isNew: boolean;
  guards: Guards[];
  /** Its tools, if it was ever asked. */
  known: string[];
  blockers: Blocker[];
  /** Rules of the tools' own that the hub has to take over. */
  carried: { path: string; rule: string; filter?: ToolFilter; except?: string }[];
}
