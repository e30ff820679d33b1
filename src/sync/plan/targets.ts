import { sameValue } from "../../system/values.ts";
import { targetLine, type TargetState } from "../ledger.ts";
import type { Workspace } from "../workspace.ts";

export interface Targets {
  /** Every tool that has, or is to have, this hub's items. Where copies go is decided for all of them. */
  all: string[];
  /** Those whose files this run may touch. */
  active: Set<string>;
  isNarrowed: boolean;
  /** The ledger lines that say so. */
  lines: string[];
}

/**
 * Only an edit of the hub's own list takes a tool out of `all`. A tool that is no longer detected, or that
 * `--targets` leaves out, is only left alone.
 */
export function chooseTargets(workspace: Workspace, defaults: () => string[], requested?: string[]): Targets {
  const { hub, ledger } = workspace;
  const listed = hub.settings.targets && workspace.catalogue.inOrder(hub.settings.targets);
  const wereListed = workspace.catalogue.inOrder(
    [...ledger.targets].filter(([, state]) => state === "listed").map(([id]) => id),
  );
  const usual = listed ?? defaults();
  const states = new Map<string, TargetState>();
  for (const [id, state] of ledger.targets) {
    if (!listed) states.set(id, state === "asked" ? state : "default");
    else if (state === "asked" && sameValue(listed, wereListed)) states.set(id, state);
  }
  for (const id of listed ?? []) states.set(id, "listed");
  for (const id of workspace.catalogue.inOrder(requested ?? usual)) {
    if (!usual.includes(id)) states.set(id, "asked");
    else if (!states.has(id)) states.set(id, "default");
  }
  const asked = [...states].filter(([, state]) => state === "asked").map(([id]) => id);
  return {
    all: workspace.catalogue.inOrder([...usual, ...states.keys()]),
    active: new Set(
      workspace.catalogue.inOrder(requested ?? [...usual, ...asked]).filter((id) => !workspace.unusable.includes(id)),
    ),
    isNarrowed: requested !== undefined,
    lines: [...states].map(([id, state]) => targetLine(id, state)),
  };
}
