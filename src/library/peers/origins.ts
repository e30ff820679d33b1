import { posix } from "node:path";
import type { Origin } from "../../hub/origin.ts";
import { defined } from "../../system/values.ts";
import { github, withoutCredentials } from "../sources/address.ts";

/** Without a path, a skill is looked for by its name, so an odd one is simply left out. */
const isPlain = (folder: string) =>
  folder === "" || folder.split("/").every((step) => /^(?!\.git$)\.?[\w@-][\w@.-]*$/i.test(step));

/** `owner/repo` is GitHub's. A lock is shared, so a password or token in an address is left out. */
export function gitOrigin(source: string, ref?: string, path?: string): Origin {
  const address = /^[\w.-]+\/[\w.-]+$/.test(source) ? github(source) : source;
  const folder = path === undefined ? undefined : posix.normalize(path).replace(/(?:^|\/)(?:SKILL\.md|\.)?$/i, "");
  return defined({
    type: "git",
    source: withoutCredentials(address),
    ref: ref && ref !== "HEAD" ? ref : undefined,
    path: folder !== undefined && isPlain(folder) ? folder : undefined,
  });
}
