import { dayOf, startOfDay } from "../../cost/spend/dimensions.ts";
import { daemonFile } from "../../system/daemon-record.ts";
import { explain, LoadoutError } from "../../system/errors.ts";
import type { TokenScope } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { readStored, writePrivate } from "../../system/stored.ts";
import { cached, isFields } from "../../system/values.ts";

const VERSION = 1;
export const DAYS_COUNTED = 30;
/** Less than a command takes to start, so `token list` sees the request that just came. */
const BATCH_MS = 50;
/** Under a steady flow of requests. */
const BETWEEN_WRITES_MS = 1000;

type Counts = Partial<Record<TokenScope, number>>;

interface Use {
  /** An ISO time. */
  last: string;
  /** By local day. */
  days: Record<string, Counts>;
}

const isUse = (use: unknown) => isFields(use) && isFields(use.days) && Object.values(use.days).every(isFields);
const firstDay = () => dayOf(startOfDay(dayOf(Date.now()), 1 - DAYS_COUNTED));

export const usesFile = (host: Host) => daemonFile(host, "token-uses.json");

export function readUses(host: Host): Map<string, Use> {
  const path = usesFile(host);
  const stored = readStored<{ uses: Record<string, Use> }>(
    path,
    VERSION,
    ({ uses }) => isFields(uses) && Object.values(uses).every(isUse),
  );
  const first = firstDay();
  const uses = new Map(Object.entries(stored?.uses ?? {}));
  for (const { days } of uses.values()) for (const day of Object.keys(days)) if (day < first) delete days[day];
  return uses;
}

function addTo(total: Counts, more: Counts): Counts {
  for (const [scope, count] of Object.entries(more) as [TokenScope, number][])
    total[scope] = (total[scope] ?? 0) + count;
  return total;
}

export const requestsIn = (use: Use | undefined) => Object.values(use?.days ?? {}).reduce(addTo, {});

/** Counts the named tokens' requests. A state folder has one daemon, so nobody else writes the file. */
export class UseCounter {
  readonly #host: Host;
  readonly #log: (line: string) => void;
  readonly #waiting = new Map<string, Counts>();
  #timer: NodeJS.Timeout | undefined;
  #writtenAt = -Infinity;
  #hasFailed = false;

  constructor(host: Host, log: (line: string) => void) {
    this.#host = host;
    this.#log = log;
  }

  add(name: string, scope: TokenScope): void {
    const counts = cached(this.#waiting, name, (): Counts => ({}));
    counts[scope] = (counts[scope] ?? 0) + 1;
    this.#timer ??= setTimeout(
      () => this.flush(),
      Math.max(BATCH_MS, this.#writtenAt + BETWEEN_WRITES_MS - performance.now()),
    );
  }

  flush(): void {
    if (this.#waiting.size === 0) return;
    clearTimeout(this.#timer);
    [this.#timer, this.#writtenAt] = [undefined, performance.now()];
    try {
      const uses = readUses(this.#host);
      for (const [name, counts] of this.#waiting) {
        const use = cached(uses, name, (): Use => ({ last: "", days: {} }));
        use.last = new Date().toISOString();
        addTo((use.days[dayOf(Date.now())] ??= {}), counts);
      }
      const text = JSON.stringify({ version: VERSION, uses: Object.fromEntries(uses) });
      writePrivate(usesFile(this.#host), text, false);
      this.#hasFailed = false;
    } catch (error) {
      if (!this.#hasFailed)
        this.#log(
          `the tokens' requests are not counted: ${error instanceof LoadoutError ? explain(error) : String(error)}`,
        );
      this.#hasFailed = true;
    }
    this.#waiting.clear();
  }
}
