import type { Problem } from "../../../system/errors.ts";
import type { Content } from "../content.ts";
import type { Part } from "../lock.ts";

/** One thing that a source holds. */
export interface Offer {
  kind: Part;
  /** What the source calls it. */
  name: string;
  /** Its folder or file in the source and, for a server or a hook, which entry of that file it is. */
  path: string;
  key?: string;
  description: string;
  version?: string;
  /** The plugins that it belongs to. */
  plugins: string[];
  /** For a server or a hook: the folder that `${CLAUDE_PLUGIN_ROOT}` stands for, if the source has it. */
  root?: string;
  /** In the hub's vocabulary. Whatever did not arrive as it was goes to `notes`, by its path in the source. */
  read(notes: Problem[]): Content;
}

/** What looking through a source could not use, by its path in the source. */
export interface Troubles {
  errors: Problem[];
  warnings: Problem[];
}

/** A name that every tool and file system takes as it is. */
export const isPlainName = (name: string) => /^[a-z0-9](?:[a-z0-9._-]{0,62}[a-z0-9])?$/.test(name);
