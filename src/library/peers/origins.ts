import { posix } from "node:path";
import { defined } from "../../system/values.ts";
import { isInnerPath, type Origin } from "../sources/lock.ts";

/** `owner/repo` is GitHub's. A lock is shared, so a password or token in an address is left out. */
export function gitOrigin(source: string, ref?: string, path?: string): Origin {
  const address = /^[\w.-]+\/[\w.-]+$/.test(source) ? `https://github.com/${source.replace(/\.git$/, "")}.git` : source;
  const folder = path === undefined ? undefined : posix.normalize(path).replace(/(?:^|\/)(?:SKILL\.md|\.)?$/i, "");
  return defined({
    type: "git",
    source: withoutCredentials(address),
    ref: ref && ref !== "HEAD" ? ref : undefined,
    path: folder !== undefined && isInnerPath(folder) ? folder : undefined,
  });
}

export const withoutCredentials = (address: string) => address.replace(/^(https?:\/\/)[^/]*@/i, "$1");
