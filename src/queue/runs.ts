import { randomUUID } from "node:crypto";
import { LoadoutError } from "../system/errors.ts";
import { confinedTo, type Grant, maySee } from "../system/grant.ts";
import { exactHash, valueHash } from "../system/hash.ts";
import { inMegabytes, isTooDeep, LIMITS } from "../system/limits.ts";
import { RunError } from "../system/run-errors.ts";
import { omit } from "../system/values.ts";
import { Bell } from "./bell.ts";
import { apply, bytesOf, cancel, changed, viewOf } from "./transitions.ts";
import { hasEnded, type RunEvent, type RunRecord, type RunRequest, type RunStore } from "./types.ts";

/** For a change whose notice was lost. */
const POLL_MS = 2000;
const CANCEL_PATIENCE_MS = 2000;

export type RunView = ReturnType<typeof viewOf>;

/** The same key was sent with another request. */
export class KeyReused extends RunError {
  constructor(id: string) {
    const hint = "Send the same request to get that run, or a new key for a new one.";
    super("InvalidInputError", "this idempotency key was used for another request", { hint, data: { id } });
  }
}

function checkSize(request: RunRequest): number {
  if (isTooDeep(request.work.skill === undefined ? undefined : request.work.input))
    throw new RunError("LimitError", `the input is nested more than ${LIMITS.valueDepth} levels deep`);
  const bytes = bytesOf(request);
  if (bytes <= LIMITS.runRequestBytes) return bytes;
  throw new RunError("LimitError", `the request is larger than the limit of ${inMegabytes(LIMITS.runRequestBytes)}`);
}

function full(): RunError {
  const most = `${LIMITS.queuedRuns} waiting runs or ${inMegabytes(LIMITS.queuedRunBytes)}`;
  const hint = "Post it again later, or start more workers.";
  return new RunError("LimitError", `the queue is at its limit of ${most}`, { hint, transient: true });
}

/** What the routes ask of the queue, over either store. */
export class Runs {
  readonly #store: RunStore;

  constructor(store: RunStore) {
    this.#store = store;
  }

  async #find(grant: Grant, id: string): Promise<RunRecord> {
    const run = await this.#store.read(id);
    if (run && maySee(grant, run.token)) return run;
    throw new RunError("NotFoundError", "there is no such run", { hint: "A run is kept for a day after its end." });
  }

  async #show(run: RunRecord): Promise<RunView> {
    const [end = {}] = hasEnded(run) ? await this.#store.events(run.id, run.events - 1) : [];
    return { ...viewOf(run), ...omit(end, ["type"]) };
  }

  /** `vet` is asked only of a new run, so that a repeated request gets its run whatever has become of the hub. */
  async submit(request: RunRequest, key: string | undefined, vet: () => void) {
    const bytes = checkSize(request);
    const { work, maxAttempts, project, scope } = request;
    const { name: token, id: tokenId } = request.grant;
    const wishHash = valueHash({ work, maxAttempts, project, scope });
    // So making the run is all that it takes to claim the key.
    const id = `run_${exactHash(key === undefined ? randomUUID() : JSON.stringify([token, key]))}`;
    const given = { id, token, tokenId, wishHash, skill: work.skill, maxAttempts, bytes, createdAt: Date.now() };
    const first = changed({ ...given, revision: "", status: "queued", attempts: 0, events: 0 }, {}, [
      { type: "queued" },
    ]);
    for (let known = key === undefined ? undefined : await this.#store.read(id); ; known = await this.#store.read(id)) {
      if (known && known.wishHash !== wishHash) throw new KeyReused(id);
      if (known) return { run: await this.#show(known), isNew: false };
      vet();
      const verdict = await this.#store.create(first, request);
      if (verdict === "full") throw full();
      if (verdict === "made") return { run: viewOf(first.run), isNew: true };
    }
  }

  async read(grant: Grant, id: string): Promise<RunView> {
    return this.#show(await this.#find(grant, id));
  }

  async list(grant: Grant): Promise<RunView[]> {
    return (await this.#store.newest(confinedTo(grant))).map(viewOf);
  }

  /** Waits a moment for a running one to stop. */
  async cancel(grant: Grant, id: string): Promise<RunView> {
    const run = await apply(this.#store, await this.#find(grant, id), cancel);
    if (run && !hasEnded(run))
      for await (const _ of this.#follow(id, run.events, AbortSignal.timeout(CANCEL_PATIENCE_MS)));
    return this.read(grant, id);
  }

  /** Gives how many of these tokens' runs it has cancelled, and waits for none to stop. */
  async cancelAllOf(tokenIds: ReadonlySet<string>): Promise<number> {
    let count = 0;
    // The waiting ones first, or they would start in the room that the running ones leave.
    for (const id of (await this.#store.unfinished()).reverse()) {
      const run = await this.#store.read(id);
      if (!run?.tokenId || !tokenIds.has(run.tokenId) || run.isCancelling) continue;
      if ((await apply(this.#store, run, cancel))?.isCancelling) count += 1;
    }
    return count;
  }

  /** Its events after the first `after`, up to its end. None where those are all. */
  async events(grant: Grant, id: string, after: number, signal: AbortSignal) {
    const run = await this.#find(grant, id);
    return hasEnded(run) && after >= run.events ? undefined : this.#follow(id, Math.min(after, run.events), signal);
  }

  /** Each with its number. A round with nothing new gives an empty list, also while the store is away. */
  async *#follow(id: string, after: number, signal: AbortSignal): AsyncGenerator<[number, RunEvent][]> {
    const bell = new Bell();
    this.#store.changes.on(id, bell.ring);
    try {
      for (let seen = after; !signal.aborted; await bell.wait(POLL_MS, signal)) {
        const events = await this.#news(id, seen);
        if (!events) return;
        yield events.map((event) => [++seen, event]);
        if (events.at(-1)?.type === "end") return;
      }
    } finally {
      this.#store.changes.off(id, bell.ring);
    }
  }

  /** None if no more can come. */
  async #news(id: string, seen: number): Promise<RunEvent[] | undefined> {
    try {
      const run = await this.#store.read(id);
      if (!run) return undefined;
      // A Redis that has lost its last writes counts from an earlier event. The end is owed all the same.
      const from = hasEnded(run) ? Math.min(seen, run.events - 1) : seen;
      return run.events > from ? await this.#store.events(id, from) : [];
    } catch (error) {
      if (error instanceof LoadoutError && error.code === "unavailable") return [];
      throw error;
    }
  }
}
