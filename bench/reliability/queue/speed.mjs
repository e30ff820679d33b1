import { printTable } from "../../print.mjs";
import { eventsOf, inParallel, onStage } from "./stage.mjs";

const [RUNS, FEWEST_RUNS, WAIT_MS, CONCURRENCY] = [240, 48, 500, 4];
const LEAST_GAIN = 2.5;

/** From the first post to the last end. */
async function secondsFor(stage, count, ms) {
  const startedAt = performance.now();
  const ids = await inParallel(count, 8, async (number) => {
    return JSON.parse((await stage.send("/api/runs", { skill: "square", input: { number, ms } })).text).id;
  });
  const ends = await inParallel(count, 8, async (at) => (await eventsOf(stage, ids[at])).at(-1));
  if (ends.some((end, number) => end.result?.square !== number * number)) throw new Error("a run has a wrong result");
  return (performance.now() - startedAt) / 1000;
}

export async function oneAgainstThree({ scale }) {
  const count = Math.max(FEWEST_RUNS, Math.ceil(RUNS * scale));
  const [one, three] = await onStage(async (stage) => {
    const times = [];
    let workers = 0;
    for (const wanted of [1, 3]) {
      for (; workers < wanted; workers++) await stage.startWorker();
      // Long enough that every place of every worker starts its process.
      await secondsFor(stage, workers * CONCURRENCY, 1000);
      times.push(await secondsFor(stage, count, WAIT_MS));
    }
    return times;
  });
  const row = (workers, seconds) => [
    workers,
    seconds.toFixed(1),
    (count / seconds).toFixed(1),
    (one / seconds).toFixed(2),
  ];
  printTable(
    `${count} runs that wait ${WAIT_MS} ms each, ${CONCURRENCY} at a time on each warm worker`,
    ["Workers", "Seconds", "Runs a second", "Times as fast"],
    [row(1, one), row(3, three)],
  );
  return one / three >= LEAST_GAIN ? [] : [`three workers are less than ${LEAST_GAIN} times as fast as one`];
}
