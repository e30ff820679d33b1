import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../figures.mjs";
import { printTable } from "../print.mjs";
import { onStage, RPM } from "./rate/stage.mjs";

const { scale = 1 } = JSON.parse(process.argv[2] ?? "{}");
const WINDOW_MS = Math.max(3000, 30_000 * scale);
const ROUNDS = Math.max(50, Math.round(2000 * scale));
/** For the burst to be spent, and for the daemons to notice what has happened to Redis. */
const SETTLE_MS = 4000;
const CALLERS = 8;
const TOLERANCE = 0.1;

/** Keeps each daemon busy. `change` comes while they are, and the provider's count is taken once things have settled. */
async function underLoad({ heard }, daemons, change) {
  const answers = [];
  const over = new AbortController();
  const caller = async (ask) => {
    while (!over.signal.aborted) answers.push(await ask("limited"));
  };
  const callers = daemons.flatMap((ask) => Array.from({ length: CALLERS }, () => caller(ask)));
  if (change) await sleep(SETTLE_MS / 2).then(change);
  await sleep(SETTLE_MS);
  const [before, startedAt] = [heard(), performance.now()];
  await sleep(WINDOW_MS);
  const rpm = ((heard() - before) * 60_000) / (performance.now() - startedAt);
  over.abort();
  await Promise.all(callers);
  const failed = answers.filter(({ status }) => status !== 200).length;
  return { rpm, failed, longestMs: answers.reduce((most, { ms }) => Math.max(most, ms), 0) };
}

/** One request at a time, to each of the two in turn, and in both orders. */
async function latencyRow([label, provider], daemons) {
  const samples = [[], []];
  for (let round = -ROUNDS / 5; round < ROUNDS; round++) {
    for (const index of Math.round(round) % 2 === 0 ? [0, 1] : [1, 0]) {
      const { status, ms } = await daemons[index](provider);
      if (status !== 200) throw new Error(`a request to ${provider} got ${status}`);
      if (round >= 0) samples[index].push(ms);
    }
  }
  const [embedded, shared] = samples.map(median);
  return [label, ...[embedded, shared, shared - embedded].map((ms) => ms.toFixed(2))];
}

await onStage(async (stage) => {
  const { apart, sharing, redis } = stage;
  for (const ask of [...apart, ...sharing]) await ask("free");
  const rows = [];
  for (const [label, daemons, limits, change] of [
    ["without Redis (the control)", apart, 2],
    ["with Redis", sharing, 1],
    ["with Redis, and one daemon idle", sharing.slice(1), 1],
    ["Redis killed", sharing, 2, () => redis.kill()],
    ["Redis back, and empty", sharing, 1, () => redis.start()],
    ["Redis hangs", sharing, 2, () => redis.pause()],
    ["Redis goes on", sharing, 1, () => redis.resume()],
  ]) {
    const { rpm, failed, longestMs } = await underLoad(stage, daemons, change);
    const off = rpm / (limits * RPM) - 1;
    const holds = Math.abs(off) <= TOLERANCE && failed === 0;
    if (!holds) process.exitCode = 1;
    const figures = [limits * RPM, Math.round(rpm), `${(off * 100).toFixed(1)}%`, failed, Math.round(longestMs)];
    rows.push([label, ...figures, holds ? "yes" : "NO"]);
  }
  printTable(
    `Two daemons under rate_limit: { rpm: ${RPM} }, with ${CALLERS} callers each, counted by the provider for ${WINDOW_MS / 1000} s`,
    ["Case", "Expected a minute", "Counted", "Off by", "Failed", "Longest request, ms", "Holds"],
    rows,
  );

  const latencies = [];
  for (const kind of [
    ["without rate_limit", "free"],
    ["with one that is never reached", "ample"],
  ])
    latencies.push(await latencyRow(kind, [apart[0], sharing[0]]));
  printTable(`A request's median time in ms, of ${ROUNDS}`, ["Provider", "Embedded", "Redis", "Added"], latencies);
});
