import { project } from "../../../api/access.ts";
import type { Scope } from "../../../api/client.ts";
import { store } from "../../../store.ts";

export interface Draft {
  text: string;
  /** The hash of the file that the edit began from. */
  base: string;
}

/** Unsaved texts. They outlive the editor, so that a look at another screen loses nothing. */
export const drafts = store<Record<string, Draft | undefined>>({});

export const draftKey = (scope: Scope, file: string) => JSON.stringify([scope === "project" && project.get(), file]);

export const setDraft = (key: string, draft: Draft | undefined) => drafts.set({ ...drafts.get(), [key]: draft });

addEventListener("beforeunload", (event) => {
  if (Object.values(drafts.get()).some(Boolean)) event.preventDefault();
});
