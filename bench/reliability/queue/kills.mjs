import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { printTable } from "../../print.mjs";
import { eventsOf, inParallel, kill, onStage } from "./stage.mjs";

const [RUNS, WORKERS, SKILL_MS] = [10_000, 3, 20];
const POSTS_PER_SECOND = 150;
/** So that a small trial meets some kills too. */
const LEAST_SECONDS = 10;
const KILL_EVERY_MS = 3000;
const OUTAGE_MS = 2000;
/** A run that has not ended this long after the one before counts as lost. */
const PATIENCE_MS = 90_000;

/** As a client should: again with the same key, until it is accepted. */
async function post(stage, number, tally) {
  const body = { skill: "square", input: { number, ms: SKILL_MS }, idempotency_key: `number-${number}` };
  for (;;) {
    const { status, text } = await stage.send("/api/runs", body);
    if (status === 200 || status === 202) return JSON.parse(text).id;
    if (status !== 503 && status !== 429) throw new Error(`a post got ${status}: ${text}`);
    tally.refusals++;
    await sleep(500);
  }
}

async function killWorkers(stage, workers, seed, tally, signal) {
  while (await sleep(KILL_EVERY_MS, true, { signal }).catch(() => false)) {
    const at =
      createHash("sha1")
        .update(`${seed} ${tally.kills++}`)
        .digest()[0] % workers.length;
    await kill(workers[at]);
    workers[at] = await stage.startWorker();
  }
}

/** Takes nothing on Loadout's word but what a client sees. */
function isSound(number, id, events, run) {
  const ends = events.filter(({ type }) => type === "end");
  if (ends.length !== 1 || events.at(-1) !== ends[0]) return false;
  if (JSON.stringify({ type: "end", ...run }) !== JSON.stringify(ends[0])) return false;
  if (run.attempts !== events.filter(({ type }) => type === "attempt").length) return false;
  if (run.status === "failed") return run.error.data?.interrupted === true && run.attempts === run.max_attempts;
  const { square, attempt, id: seen } = run.result ?? {};
  return run.status === "succeeded" && square === number * number && seen === id && attempt === run.attempts;
}

async function trial(stage, count, seed) {
  const tally = { kills: 0, refusals: 0 };
  const workers = await inParallel(WORKERS, WORKERS, stage.startWorker);
  const calm = new AbortController();
  const killing = killWorkers(stage, workers, seed, tally, calm.signal);
  const startedAt = performance.now();
  const gapMs = 1000 * Math.max(1 / POSTS_PER_SECOND, LEAST_SECONDS / count);
  let restart;
  const ids = await inParallel(count, 16, async (number) => {
    await sleep(Math.max(0, startedAt + number * gapMs - performance.now()));
    if (number === count >> 1)
      restart = stage.redis.kill().then(() => sleep(OUTAGE_MS).then(() => stage.redis.start()));
    return post(stage, number, tally);
  });
  const wereSeen = stage.descendants().length > 0;
  await restart;
  const within = (work) => Promise.race([work, sleep(PATIENCE_MS, [], { ref: false })]);
  let hasStalled = false;
  const first = await inParallel(count, 8, async (number) => {
    const events = hasStalled ? [] : await within(eventsOf(stage, ids[number]));
    hasStalled ||= events.length === 0;
    return events;
  });
  const seconds = (performance.now() - startedAt) / 1000;
  calm.abort();
  await killing;
  // A stream closes at its first end. A second would be the last event, and so what the run shows afterwards.
  const runs = await inParallel(count, 8, async (at) => JSON.parse((await stage.send(`/api/runs/${ids[at]}`)).text));
  const executions = Array.from({ length: count }, () => 0);
  for (const number of stage.executions()) executions[number]++;
  await stage.end();
  for (let waited = 0; waited < 10_000 && stage.descendants().length > 0; waited += 200) await sleep(200);
  const howMany = (test) => runs.filter(test).length;
  return {
    ...tally,
    seconds,
    wereSeen,
    accepted: new Set(ids).size,
    sound: howMany((run, at) => isSound(at, ids[at], first[at], run)),
    succeeded: howMany(({ status }) => status === "succeeded"),
    failed: howMany(({ status }) => status === "failed"),
    takenUp: howMany(({ attempts }) => attempts > 1),
    twice: howMany((_, at) => executions[at] > 1),
    unaccounted: howMany(
      ({ attempts, status }, at) => executions[at] > attempts || (!executions[at] && status === "succeeded"),
    ),
    orphans: stage.descendants().length,
  };
}

export async function underKills({ scale, seed }) {
  const count = Math.ceil(RUNS * scale);
  const found = await onStage((stage) => trial(stage, count, seed));
  printTable(
    `${count} runs over ${WORKERS} workers, with a kill -9 of one every ${KILL_EVERY_MS / 1000} s and of Redis once`,
    ["What", "Count"],
    [
      ["workers killed", found.kills],
      ["posts refused while Redis was away, and repeated", found.refusals],
      ["runs accepted", found.accepted],
      ["runs with exactly one recorded result", found.sound],
      ["succeeded, with the right result", found.succeeded],
      ["failed, since every attempt was killed", found.failed],
      ["taken up by another worker", found.takenUp],
      ["executed more than once, by the skill's own count", found.twice],
      ["executions that no attempt accounts for", found.unaccounted],
      ["orphan processes", found.orphans],
      ["seconds until the last end", found.seconds.toFixed(0)],
    ],
  );
  return [
    found.accepted !== count && `${count} keys gave ${found.accepted} runs`,
    found.sound !== count && `${count - found.sound} runs have no result, a wrong one or several`,
    found.unaccounted > 0 && `${found.unaccounted} runs were executed more or less often than they say`,
    found.orphans > 0 && `${found.orphans} processes were left`,
    !found.wereSeen && "the search for orphans does not see the skill's processes even while they work",
    found.kills === 0 && "no worker was killed",
  ].filter(Boolean);
}
