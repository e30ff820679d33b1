import { join } from "node:path";
import { parseSlot, Parts } from "../../system/edit/parts.ts";
import { fingerprint, valueHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { isWithin } from "../../system/paths.ts";
import { realStateFolder, writePrivate } from "../../system/stored.ts";
import { decode } from "../../system/text.ts";
import { cached } from "../../system/values.ts";
import { hashInLine } from "../ledger.ts";
import type { Command, HubRecord, Run } from "./history.ts";
import { readPacked } from "./pack.ts";

/** All that these replace is the former value of a switch. */
const ONLY_SWITCHES: Command[] = ["enable", "disable", "use", "mcp tools", "mcp expose"];

/** Where a copy of a file goes that would otherwise be lost with a run. */
export const savedPath = (folder: string, path: string) => join(folder, path.replaceAll(":", ""));
export const savedFolder = (host: Host, time: number, { id }: Run) =>
  join(realStateFolder(host), "saved", `${time}-${id}`);

/** The files and the parts of files that a run replaced, but for those that the ledger knew as copies from the hub. */
function* displacedIn({ tasks, edits }: HubRecord, pack: string): Generator<[path: string, Buffer | string]> {
  const files = new Map<string, Parts>();
  const entries = new Map<string, Record<string, unknown>>();
  const oldParts = (target: string) => {
    const { path = target, before } = edits.find((edit) => edit.target === target) ?? {};
    return new Parts(path, before && "at" in before ? decode(readPacked(pack, before)) : undefined);
  };
  for (const { writes, removed } of tasks) {
    const claimed = new Set(removed.map(hashInLine));
    for (const { target, slot, before } of writes) {
      if (slot !== undefined) {
        const value = cached(files, target, () => oldParts(target)).get(parseSlot(slot));
        if (value !== undefined && !claimed.has(valueHash(value)))
          entries.set(target, Object.assign(entries.get(target) ?? {}, { [slot]: value }));
      } else if (before && "at" in before && !claimed.has(before.hash)) {
        const bytes = readPacked(pack, before);
        if (!claimed.has(fingerprint(bytes).hash)) yield [target, bytes];
      }
    }
  }
  for (const [target, parts] of entries) yield [`${target}.parts.json`, `${JSON.stringify(parts, null, 2)}\n`];
}

/** For a run that is about to leave the history, which may hold the only copy of a hand edit or of a removed item. */
export function saveDisplacedText(host: Host, run: Run, pack: string): void {
  if (ONLY_SWITCHES.includes(run.command)) return;
  const [state, folder] = [realStateFolder(host), savedFolder(host, Date.parse(run.time), run)];
  for (const hub of run.hubs) {
    for (const [path, content] of displacedIn(hub, pack))
      if (!isWithin(state, path)) writePrivate(savedPath(folder, path), content);
  }
}
