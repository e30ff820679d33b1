import type { Problem } from "../system/errors.ts";
import { uniqueBy } from "../system/values.ts";
import type { Action, Task } from "./task.ts";

export interface Change {
  action: Action;
  path: string;
  item: string;
  targets: string[];
  command?: string;
}

/** Two texts to show side by side. Secrets in them are already masked. */
export interface Comparison {
  from: string;
  to: string;
  before: string;
  after: string;
}

export interface Conflict {
  path: string;
  item: string;
  reason: string;
  hint: string;
  /** A guard that a server's `expose` would get round. `--force` does not settle it. */
  isGuard?: true;
  /** `foreign` was there before Loadout, and `unwanted` is an edited copy that would go. */
  cause?: "edited" | "foreign" | "unwanted";
  /** The tools that read the copy. */
  targets?: string[];
  /** For adopt: the copies of a new item, one of which has to be picked. */
  choices?: { path: string; targets: string[] }[];
  compare?: () => Comparison[];
  /** It changes with either side, also where the comparison masks the change. */
  stamp?: () => string;
}

export interface Loss {
  item: string;
  target: string;
  field: string;
  reason: string;
}

/** How one tool reaches its model. `own` is its own provider, and `none` says that it cannot be pointed at another. */
export interface Routing {
  target: string;
  route: "direct" | "proxy" | "own" | "none";
  model?: string;
  reason: string;
  /** Through the proxy: whether the tool starts the daemon by itself. */
  wakesProxy?: boolean;
  /** Another model was picked in the tool since, and was left. */
  isOverridden?: true;
}

export function changesOf(tasks: Pick<Task, keyof Change>[]): Change[] {
  return tasks.flatMap(({ action, path, item, targets, command }) =>
    action ? [{ action, path, item, targets, command }] : [],
  );
}

/** One file's fault is met once for each item in it, and is worth one line. */
export const distinctProblems = (problems: Problem[]) =>
  uniqueBy(problems, ({ path, line, message }) => `${path}\0${line}\0${message}`);
