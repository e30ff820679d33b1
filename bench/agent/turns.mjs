import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../figures.mjs";
import { printTable } from "../print.mjs";
import { textFor } from "../runtime/texts.mjs";
import { verdict } from "../targets.mjs";
import { requireDone, withModel } from "./stage.mjs";

const [EARLY, LATE] = [50, 500];
const AROUND = 10;
const MOST_GROWTH = 2;
const CASES = [
  { title: "Results of 100 bytes, window of 128,000", bytes: 100, window: 128_000 },
  { title: "Results of 2 KB, window of 128,000", bytes: 2000, window: 128_000 },
  { title: "Results of 100 bytes, window of 1,000,000", bytes: 100, window: 1_000_000 },
  { title: "Results of 2 KB, window of 1,000,000", bytes: 2000, window: 1_000_000 },
];

/** The milliseconds of each turn: from the model's reply until the whole of the next request has arrived. */
function timeTurns({ bytes, window }) {
  const times = [];
  let [repliedAt, project] = [];
  const answer = (body, arrivedAt) => {
    if (body.includes("Summarize this transcript")) return "a summary";
    times.push(arrivedAt - repliedAt);
    writeFileSync(join(project, "notes.txt"), textFor("truncate", bytes, times.length));
    repliedAt = performance.now();
    return times.length > LATE + AROUND ? "done" : [["read_file", { path: "notes.txt" }]];
  };
  return withModel(answer, {}, async (runtime, folder) => {
    project = folder;
    requireDone(await runtime.runAgent("Read the notes.", { model: "mock/gpt-4o", window }));
    return times;
  });
}

const around = (times, turn) => median(times.slice(turn - AROUND, turn + AROUND + 1));

export async function turnRows(runs) {
  // Or turn 50 would still be paying for the compiler, and flatter the ratio.
  await timeTurns(CASES[1]);
  const figures = [];
  for (const one of CASES) {
    const samples = [];
    for (let run = 0; run < runs; run += 1) samples.push(await timeTurns(one));
    const [early, late] = [EARLY, LATE].map((turn) => median(samples.map((times) => around(times, turn))));
    const mean = median(samples.map((times) => times.slice(1).reduce((sum, ms) => sum + ms) / (times.length - 1)));
    // The history is cut by half now and then, so turn 500 may be a lucky one.
    const stretches = Array.from({ length: LATE - EARLY }, (_, at) =>
      median(samples.map((times) => around(times, EARLY + at))),
    );
    figures.push({ ...one, early, late, slowest: Math.max(...stretches), mean });
  }
  printTable(
    `The harness's own milliseconds for a turn: median of ${2 * AROUND + 1} turns, then of ${runs} runs`,
    ["Case", `Turn ${EARLY}`, `Turn ${LATE}`, "Slowest between", "Mean of all, with compaction"],
    figures.map(({ title, early, late, slowest, mean }) => [
      title,
      ...[early, late, slowest, mean].map((ms) => ms.toFixed(2)),
    ]),
  );
  return figures.map(({ title, early, late }) => [
    `Turn ${LATE} against turn ${EARLY}. ${title}`,
    `at most ${MOST_GROWTH} x`,
    `${(late / early).toFixed(2)} x`,
    verdict(late / early <= MOST_GROWTH),
  ]);
}
