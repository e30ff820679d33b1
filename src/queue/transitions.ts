import { randomUUID } from "node:crypto";
import { sumBy } from "../system/values.ts";
import { type Change, type Ending, hasEnded, type RunEvent, type RunRecord, type RunStore } from "./types.ts";

// A run's life, as pure functions of its record. Each gives nothing where it has been done or no longer applies, so it
// can be tried again after a write whose reply was lost.

export type Transition = (run: RunRecord) => Change | undefined;
export type Holder = NonNullable<RunRecord["holder"]>;

export const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));
const timeOf = (ms: number | undefined) => (ms === undefined ? null : new Date(ms).toISOString());

/** A run as the API shows it. One that has ended has its `Ending` on top. */
export const viewOf = (run: RunRecord) => ({
  id: run.id,
  kind: run.skill === undefined ? ("agent" as const) : ("skill" as const),
  skill: run.skill,
  token: run.token ?? null,
  status: run.status,
  cancel_requested: run.isCancelling === true,
  attempts: run.attempts,
  max_attempts: run.maxAttempts,
  worker: run.holder?.worker ?? null,
  created_at: timeOf(run.createdAt)!,
  started_at: timeOf(run.startedAt),
  ended_at: timeOf(run.endedAt),
});

export function changed(run: RunRecord, fields: Partial<RunRecord>, events: RunEvent[] = []): Change {
  const counted = { events: run.events + events.length, bytes: run.bytes + sumBy(events, bytesOf) };
  return { run: { ...run, ...fields, ...counted, revision: randomUUID() }, events };
}

function ended(run: RunRecord, ending: Ending): Change {
  const fields = { status: ending.status, endedAt: Date.now() };
  return changed(run, fields, [{ type: "end", ...viewOf({ ...run, ...fields }), ...ending }]);
}

/** For a run whose attempt has gone without a result: its end, unless it may have another. */
function givenUp(run: RunRecord, why: string): Change | undefined {
  if (run.isCancelling) return ended(run, { status: "cancelled" });
  if (run.attempts < run.maxAttempts) return undefined;
  const message = `${why}, in attempt ${run.attempts} of ${run.maxAttempts}`;
  const hint = "Some or all of its work may have been done. Check that before you post it again.";
  return ended(run, { status: "failed", error: { type: "SkillError", message, hint, data: { interrupted: true } } });
}

export const isHeldBy = (run: RunRecord | undefined, { id }: Holder): run is RunRecord =>
  run?.status === "running" && run.holder?.id === id;

/** Starts an attempt. A running run is taken only at the revision at which its holder was found `silent`. */
export const begin =
  (holder: Holder, silent?: string): Transition =>
  (run) => {
    if (hasEnded(run) || (run.status === "running" && run.revision !== silent)) return undefined;
    const reason = run.status === "running" ? `its worker ${run.holder!.worker} was lost` : undefined;
    const attempt = run.attempts + 1;
    const fields = { status: "running" as const, attempts: attempt, holder, startedAt: run.startedAt ?? Date.now() };
    const events = [{ type: "attempt", attempt, worker: holder.worker }];
    if (reason === undefined) return changed(run, fields, events);
    return givenUp(run, reason) ?? changed(run, fields, [{ type: "interrupted", reason }, ...events]);
  };

/** With no events, it only shows that the holder lives. */
export const report =
  (holder: Holder, batches: number, events: RunEvent[]): Transition =>
  (run) =>
    isHeldBy(run, holder) && run.holder!.batches < batches
      ? changed(run, { holder: { ...holder, batches } }, events)
      : undefined;

export const finish =
  (holder: Holder, ending: Ending): Transition =>
  (run) =>
    isHeldBy(run, holder) ? ended(run, ending) : undefined;

/** The holder has stopped its work before the end: for a cancel, or since it is leaving. */
export const letGo =
  (holder: Holder, account: object): Transition =>
  (run) => {
    if (!isHeldBy(run, holder)) return undefined;
    if (run.isCancelling) return ended(run, { ...account, status: "cancelled" });
    const reason = `its worker ${holder.worker} was stopped`;
    return givenUp(run, reason) ?? changed(run, { status: "queued" }, [{ type: "interrupted", reason }]);
  };

/** A running run is cancelled only once its holder has stopped the work. */
export const cancel: Transition = (run) => {
  if (hasEnded(run) || run.isCancelling) return undefined;
  if (run.status === "running") return changed(run, { isCancelling: true });
  return ended({ ...run, isCancelling: true }, { status: "cancelled" });
};

/** Gives the run as it then stands, or nothing if it is gone. `known` saves a read where it is still current. */
export async function apply(store: RunStore, known: RunRecord, transition: Transition): Promise<RunRecord | undefined> {
  for (let run: RunRecord | undefined = known; run; run = await store.read(known.id)) {
    const change = transition(run);
    if (!change) return run;
    if (await store.swap(run, change)) return change.run;
  }
  return undefined;
}
