import type { EventEmitter } from "node:events";
import type { AgentOptions } from "../agent/published.ts";
import type { Narrowing } from "../hub/locate.ts";
import type { RunOptions } from "../runtime/runtime.ts";
import type { Grant } from "../system/grant.ts";
import { type ErrorJson, RunError } from "../system/run-errors.ts";
import { DAY_MS } from "../system/units.ts";
import type { Fields } from "../system/values.ts";

export const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"] as const;
export type Status = (typeof STATUSES)[number];

type Options = Pick<RunOptions, "caller" | "inject" | "seed">;

/** What was asked for. Two requests with one idempotency key have to agree in all of it. */
export interface Wish {
  work:
    | { skill: string; input?: Fields; options: Options }
    | {
        skill?: undefined;
        task?: string;
        options: Options & Omit<AgentOptions, "tools" | "hooks" | "ask" | "onEvent">;
      };
  maxAttempts: number;
  /** The request's `?project` and `?scope`. */
  project?: string;
  scope?: string;
}

export interface RunRequest extends Wish {
  grant: Grant;
  traceparent?: string;
  /** Only in the embedded store, since the next daemon may be started in another folder or for another hub. */
  origin?: { cwd: string; narrowing: Narrowing };
}

/** All of a run but its request and its events. Its result is in the last event. */
export interface RunRecord {
  id: string;
  /** New with every write. It is no counter, since a Redis that has lost its last writes would count a number twice. */
  revision: string;
  /** The name of the token that posted it. The owner's has none. */
  token?: string;
  tokenId?: string;
  wishHash: string;
  /** None for the agent. */
  skill?: string;
  status: Status;
  attempts: number;
  maxAttempts: number;
  isCancelling?: true;
  /** The latest attempt. `batches` counts its writes of events, so that a repeated write adds none twice. */
  holder?: { id: string; worker: string; leaseMs?: number; batches: number };
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
  events: number;
  /** Of its request and its events. */
  bytes: number;
}

export type RunEvent = { type: string } & Fields;

/** How a run ended, with what its skill or agent reported. */
export type Ending = { status: Exclude<Status, "queued" | "running">; result?: unknown; error?: ErrorJson } & Fields;

export interface Change {
  run: RunRecord;
  events: RunEvent[];
}

/**
 * A store knows nothing of a run's life, which is in `transitions.ts`. It only refuses a write that is based on an old
 * revision. Where it cannot be reached it throws, and the write may or may not have been done.
 */
export interface RunStore {
  /** Emits a run's id with the new revision. It may miss some. */
  readonly changes: EventEmitter;
  create(change: Change, request: RunRequest): Promise<"made" | "known" | "full">;
  swap(before: RunRecord, change: Change): Promise<boolean>;
  read(id: string): Promise<RunRecord | undefined>;
  /** Of a run that has not ended. */
  request(id: string): Promise<RunRequest | undefined>;
  events(id: string, after: number): Promise<RunEvent[]>;
  /** One token's latest runs or everyone's, the newest first. */
  newest(token: string | undefined): Promise<RunRecord[]>;
  /** The ids of the runs that have not ended, the oldest first. */
  unfinished(): Promise<string[]>;
  /** How many are queued and running now, and how many have ever ended in each way. */
  counts(): Promise<Record<Status, number>>;
  close(): Promise<void>;
}

export const LISTED_RUNS = 100;
/** docs/queue.md states this. */
export const KEPT_MS = DAY_MS;

export const hasEnded = ({ status }: Pick<RunRecord, "status">) => status !== "queued" && status !== "running";

export const unavailable = (message: string, hint?: string) =>
  new RunError("DependencyNotReadyError", message, { hint, transient: true });
