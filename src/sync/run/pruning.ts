import { join } from "node:path";
import { retentionOf } from "../../hub/retention.ts";
import { attempt, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { measured, pastBounds } from "../../system/pruning.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { type Fields, isFields } from "../../system/values.ts";
import { History, type Run } from "./history.ts";
import { saveDisplacedText } from "./rescue.ts";

const VERSION = 1;
/** These stay whatever the bounds are. Only every such run looks at the history, so that the others lose no time. */
const FEWEST_RUNS = 10;
/** A history that grew long before it had bounds is shortened over many runs. */
const MOST_AT_ONCE = 50;

/** By each hub's key: its folder, and the time of its latest run that is gone. */
type Pruned = Record<string, { dir: string; time: string }>;

const prunedFile = ({ folder }: History) => join(folder, "pruned.json");

const isWhole = ({ hubs }: Fields) =>
  isFields(hubs) && Object.values(hubs).every((hub) => isFields(hub) && typeof hub.time === "string");

export const prunedHubs = (history: History): Pruned =>
  readStored<{ hubs: Pruned }>(prunedFile(history), VERSION, isWhole)?.hubs ?? {};

/** For whoever may take it that undo reaches back to before Loadout. */
export function prunedWarnings(host: Host, keys: Iterable<string>): Problem[] {
  const history = new History(host);
  const warnings: Problem[] = [];
  const pruned = attempt(warnings, prunedFile(history), () => prunedHubs(history)) ?? {};
  for (const { dir, time } of [...keys].flatMap((key) => pruned[key] ?? [])) {
    warnings.push({
      path: dir,
      message: `the runs up to ${time.slice(0, 10)} are no longer in the undo history, so what they changed stays`,
      hint: "Text of yours that they replaced is under saved/ in the state folder.",
    });
  }
  return warnings;
}

/** The oldest of these runs that make up whole steps, as far as they can be read. `next` is the first that stays. */
function wholeSteps(history: History, oldestFirst: number[], next: number): Run[] {
  const runs: Run[] = [];
  let whole = 0;
  for (const id of [...oldestFirst, next]) {
    const run = attempt([], "", () => history.read(id));
    if (!run) break;
    if (!run.joins) whole = runs.length;
    if (whole >= MOST_AT_ONCE) break;
    runs.push(run);
  }
  return runs.slice(0, whole);
}

/**
 * Drops the oldest runs, since only those can go without breaking the undo of the rest. It needs the lock, and is for
 * the end of the run with this id. A failure only leaves more.
 */
export function pruneHistory(host: Host, latest: number): void {
  const bounds = latest > FEWEST_RUNS && latest % FEWEST_RUNS === 0 && retentionOf(host, "undo");
  if (!bounds) return;
  const history = new History(host);
  attempt([], history.folder, () => {
    const all = history.ids().map((id) => {
      const [record, pack] = [measured(history.pathOf(id, ".json")), measured(history.pathOf(id, ".bin"))];
      return { id, time: record.time, bytes: record.bytes + pack.bytes };
    });
    const spent = pastBounds(all, bounds, FEWEST_RUNS).map(({ id }) => id);
    const runs = spent.length > 0 ? wholeSteps(history, spent.toReversed(), all.at(-spent.length - 1)!.id) : [];
    if (runs.length === 0) return;
    const hubs = prunedHubs(history);
    for (const run of runs) {
      saveDisplacedText(host, run, history.pathOf(run.id, ".bin"));
      for (const { key, dir } of run.hubs) hubs[key] = { dir, time: run.time };
    }
    writePrivate(prunedFile(history), JSON.stringify({ version: VERSION, hubs }));
    for (const { id } of runs) history.remove(id);
  });
}
