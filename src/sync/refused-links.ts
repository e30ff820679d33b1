import { join } from "node:path";
import { readStored } from "../system/stored.ts";
import { storeTask } from "./stores.ts";
import type { Task } from "./task.ts";
import type { Store } from "./workspace.ts";

const VERSION = 1;

export const refusedLinksFile = (stateDir: string) => join(stateDir, "no-links.json");

/** The folders in which this machine would not make a link. Remembering them keeps every sync from trying again. */
export const readRefusedLinks = ({ stateDir }: Store): string[] =>
  Object.keys(readStored<{ folders?: object }>(refusedLinksFile(stateDir), VERSION)?.folders ?? {});

export function refusedLinksTask(store: Store, folders: string[]): Task[] {
  if (folders.length === 0) return [];
  return storeTask(
    store,
    refusedLinksFile(store.stateDir),
    VERSION,
    folders.map((folder) => [["folders", folder], "copy"]),
  );
}
