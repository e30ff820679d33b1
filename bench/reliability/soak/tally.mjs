import { printTable } from "../../print.mjs";

/** An upstream that misbehaves is given up after two seconds, but may first be retried, pinged or restarted. */
export const DEADLINE_MS = 30_000;
/** A breaker rests a model for 15 s, and a frozen server takes two calls and two pings to be found out. */
const LONGEST_OUTAGE_SECONDS = 45;
const MOST_SHOWN = 3;

class Breach extends Error {}

export function need(condition, rule, evidence = "") {
  if (!condition) throw new Breach(rule, { cause: evidence });
}

const count = (map, key) => map.set(key, (map.get(key) ?? 0) + 1).get(key);

/** What became of each request, and what was done to upset them. */
export class Tally {
  #ways = new Map();
  #faults = new Map();
  #breaches = new Map();
  #answeredAt = new Map();
  #failedAt = new Map();
  #longestOutageMs = 0;
  #longestGap = { ms: 0, upstream: "none" };
  #sent = 0;

  fault = (kind) => count(this.#faults, kind);

  #noteSign(upstream) {
    const now = performance.now();
    const last = Math.max(this.#answeredAt.get(upstream) ?? now, this.#failedAt.get(upstream) ?? 0);
    this.#longestOutageMs = Math.max(this.#longestOutageMs, now - last);
    return now;
  }

  /** A provider that fails the breaker's probe has been tried, and rightly gets another rest. */
  failedBy = (upstream) => this.#failedAt.set(upstream, this.#noteSign(upstream));

  answeredBy(upstream) {
    const now = this.#noteSign(upstream);
    const ms = now - (this.#answeredAt.get(upstream) ?? now);
    if (ms > this.#longestGap.ms) this.#longestGap = { ms, upstream };
    this.#answeredAt.set(upstream, now);
  }

  breach(rule, evidence) {
    if (count(this.#breaches, rule) <= MOST_SHOWN) console.log(`BREACH: ${rule}: ${String(evidence).slice(-700)}`);
  }

  /** `ask(mark, signal)` sends a request that holds the mark, judges the reply, and says whether it was an answer. */
  async request(way, ask, leaveAfterMs) {
    const row = this.#ways.get(way) ?? { answers: 0, errors: 0, left: 0, longestMs: 0 };
    this.#ways.set(way, row);
    const [started, signal] = [performance.now(), AbortSignal.timeout(leaveAfterMs ?? DEADLINE_MS)];
    try {
      row[(await ask(`mark-${++this.#sent}-é`, signal)) ? "answers" : "errors"]++;
      row.longestMs = Math.max(row.longestMs, Math.round(performance.now() - started));
    } catch (error) {
      if (error instanceof Breach) this.breach(`${way}: ${error.message}`, error.cause);
      else if (signal.aborted && leaveAfterMs !== undefined) row.left++;
      else this.breach(`${way}: ${signal.aborted ? "no reply in time" : "a broken reply"}`, error.message);
    }
  }

  checks() {
    const breaches = [...this.#breaches.values()].reduce((sum, one) => sum + one, 0);
    const idle = [...this.#ways.values()].filter(({ answers }) => answers === 0).length;
    for (const upstream of this.#answeredAt.keys()) this.answeredBy(upstream);
    const outage = Math.round(this.#longestOutageMs / 1000);
    return [
      {
        name: "seconds for which a server gave no answer, or a provider was not tried",
        measured: outage,
        allowed: LONGEST_OUTAGE_SECONDS,
        holds: outage <= LONGEST_OUTAGE_SECONDS,
      },
      {
        name: "lost, doubled, wrong or unfinished replies",
        measured: `${breaches} of ${this.#sent}`,
        allowed: 0,
        holds: breaches === 0,
      },
      { name: "ways that never gave an answer", measured: idle, allowed: 0, holds: idle === 0 },
    ];
  }

  print(seconds) {
    const rows = [...this.#ways].sort().map(([way, row]) => [way, ...Object.values(row)]);
    const title = `Requests, ${Math.round(this.#sent / seconds)} a second`;
    printTable(title, ["Way", "Answers", "Errors", "Client hung up", "Longest ms"], rows);
    printTable("Faults", ["Fault", "Times"], [...this.#faults].sort());
    const { ms, upstream } = this.#longestGap;
    console.log(`\nThe longest time without an answer was ${Math.round(ms / 1000)} s, from ${upstream}.`);
  }
}
