import { project } from "../../../api/access.ts";
import type { Scope } from "../../../api/client.ts";
import { useMachine } from "../../../api/machine.ts";
import { store } from "../../../store.ts";

export interface Draft {
  text: string;
  /** The hash of the file that the edit began from. */
  base: string;
}

/** Unsaved texts. They outlive the editor, so that a look at another screen loses nothing. */
export const drafts = store<Record<string, Draft | undefined>>({});

/** The file's full path, so that it is the same whether its project was picked or is the one that the app began in. */
export function useDraftKey(scope: Scope, file: string): string {
  const [machine, picked] = [useMachine(), project.use()];
  const dir = machine.hubs.find((hub) => hub.scope === scope)?.dir;
  return `${scope === "user" ? dir : `${picked ?? machine.project}/.loadout`}/${file}`;
}

export const setDraft = (key: string, draft: Draft | undefined) => drafts.set({ ...drafts.get(), [key]: draft });

addEventListener("beforeunload", (event) => {
  if (Object.values(drafts.get()).some(Boolean)) event.preventDefault();
});
