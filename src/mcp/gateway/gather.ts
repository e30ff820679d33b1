import { LoadoutError, messageOf } from "../../system/errors.ts";
import type { Served } from "../types.ts";
import type { Upstream } from "../upstream/upstream.ts";
import { type Member, upstreamOf } from "./gateway.ts";

/** How long a list waits for a server, counted from that server's start. It then goes out without it. */
export const PATIENCE_MS = 6000;

export interface Gathered<T> {
  found: { member: Member; served: Served; value: T }[];
  missing: { served: Served; error: LoadoutError }[];
}

const LATE = Symbol("late");

async function within<T>(upstream: Upstream, work: Promise<T>, patience: number): Promise<T | typeof LATE> {
  const { startingSince = Date.now(), lastStartMs, lastFailure } = upstream.supervisor;
  // One whose last start hung is not waited for again.
  const hasHung = lastFailure !== undefined && lastStartMs > patience;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<typeof LATE>(
    (done) => (timer = setTimeout(done, hasHung ? 0 : startingSince + patience - Date.now(), LATE)),
  );
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Asks all at once, and keeps their order. `onLate` is called for each answer that comes after the wait. */
export async function gather<T>(
  members: Member[],
  ask: (upstream: Upstream) => Promise<T>,
  { patience = PATIENCE_MS, onLate }: { patience?: number; onLate?: () => void } = {},
): Promise<Gathered<T>> {
  const outcomes = await Promise.allSettled(
    members.map(async (member) => {
      const { served } = member;
      const upstream = upstreamOf(member);
      const work = ask(upstream);
      const value = await within(upstream, work, patience);
      if (value !== LATE) return { member, served, value };
      work.then(onLate, () => {});
      throw (
        upstream.supervisor.lastFailure ?? new LoadoutError("unavailable", `mcp/${served.name} has not answered yet`)
      );
    }),
  );
  const gathered: Gathered<T> = { found: [], missing: [] };
  for (const [at, outcome] of outcomes.entries()) {
    const { served } = members[at]!;
    if (outcome.status === "fulfilled") gathered.found.push(outcome.value);
    else {
      const error: unknown = outcome.reason;
      const message = `mcp/${served.name}: ${messageOf(error)}`;
      gathered.missing.push({
        served,
        error: error instanceof LoadoutError ? error : new LoadoutError("unavailable", message),
      });
    }
  }
  return gathered;
}
