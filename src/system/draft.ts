import { readFileSync } from "node:fs";
import { isWithin } from "./paths.ts";

let draft: { path: string; bytes: Buffer } | undefined;

/**
 * Runs `work` as if the file at this real path held these bytes, so that an editor's unsaved text gets the very
 * checks and plan that it will get once it is saved. `work` has to be synchronous, and to write nothing.
 */
export function withDraft<T>(path: string, bytes: Buffer, work: () => T): T {
  draft = { path, bytes };
  try {
    return work();
  } finally {
    draft = undefined;
  }
}

export const holdsDraft = (folder: string) => draft !== undefined && isWithin(folder, draft.path);

/** Of a real path. */
export const readBytes = (path: string) => (draft?.path === path ? draft.bytes : readFileSync(path));
