import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Grant, TokenScope } from "../../system/grant.ts";

const POLL_MS = 20;

export type RouteKind = "proxy" | "mcp" | "api" | "metrics" | "health" | "page" | "other";

/** One HTTP request, from its head until its response has closed. */
export interface Flight {
  request: IncomingMessage;
  response: ServerResponse;
  kind: RouteKind;
  /** It may come from another machine, so only an explicit token counts. */
  isOutside: boolean;
  /** By `performance.now()`. */
  startedAt: number;
  grant?: Grant;
  /** What its token was let through for. */
  scope?: TokenScope;
  /** A stream of notices, which only its caller would ever end. */
  isEndless?: boolean;
}

/** The requests that are under way. */
export class Flights {
  readonly #open = new Set<Flight>();
  readonly #onEnded: (flight: Flight) => void;

  constructor(onEnded: (flight: Flight) => void) {
    this.#onEnded = onEnded;
  }

  add(flight: Flight): void {
    this.#open.add(flight);
    flight.response.on("close", () => {
      this.#open.delete(flight);
      this.#onEnded(flight);
    });
  }

  get all(): Flight[] {
    return [...this.#open];
  }

  /** Resolves when none is left that would end by itself, or when `mayWait` says no. A refused one is not waited for. */
  async landed(mayWait: () => boolean): Promise<void> {
    while (mayWait() && this.all.some(({ scope, isEndless }) => scope && !isEndless)) await sleep(POLL_MS);
  }
}
