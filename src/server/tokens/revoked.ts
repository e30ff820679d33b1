import { watchChangeTimes } from "../../system/change-times.ts";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { readTokens, revokedIds, tokensFile } from "./file.ts";

/**
 * Gives the ids of the tokens that this machine's file says are revoked, in the same set until the file changes. A token
 * that it does not have may be another machine's, and a file that cannot be read says nothing new.
 */
export function watchRevoked(host: Host): () => ReadonlySet<string> {
  let revoked = new Set<string>();
  let hasChanged = () => true;
  return () => {
    if (!hasChanged()) return revoked;
    const [path, readAt] = [tokensFile(host), Date.now()];
    revoked = attempt([], path, () => new Set(readTokens(host).flatMap(revokedIds))) ?? revoked;
    hasChanged = watchChangeTimes([path], readAt);
    return revoked;
  };
}
