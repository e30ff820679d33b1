import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../figures.mjs";
import { verdict } from "../targets.mjs";
import { requireDone, withModel } from "./stage.mjs";

const TASKS = 200;
const NAMES = ["ada", "bo", "cy", "di"];
/** The model takes up to this long, so that the teammates overtake each other. */
const MOST_DELAY_MS = 10;

/** Each task waits for up to two earlier ones. */
const blockersOf = (id) => [...new Set([id - 7, Math.floor(id / 3)])].filter((blocker) => blocker > 0);

/** The work is a tool's call, so that a task that is done twice shows, whatever the list of tasks says. */
async function workGraph() {
  const done = [];
  const tasks = Array.from({ length: TASKS }, (_, at) => [
    "task_create",
    { subject: `part ${at + 1}`, blockedBy: blockersOf(at + 1) },
  ]);
  const opening = [[...tasks, ...NAMES.map((name) => ["spawn_teammate", { name, role: "builder" }])]];
  const answer = async (bytes) => {
    const { messages } = JSON.parse(bytes);
    if (!messages[0].content.includes("a teammate of")) return opening.pop() ?? "done";
    await sleep(Math.random() * MOST_DELAY_MS);
    const id = Number(/This task is now yours.*\n#(\d+)/.exec(messages.at(-1).content)?.[1]);
    return id
      ? [
          ["build", { id }],
          ["task_update", { id, status: "completed" }],
        ]
      : "done";
  };
  const build = {
    name: "build",
    description: "Builds a part",
    run: ({ id }, { agent }) => void done.push({ id, agent }),
  };
  const startedAt = performance.now();
  await withModel(answer, {}, async (runtime) =>
    requireDone(
      await runtime.runAgent("Build it.", { model: "mock/gpt-4o", tools: [build], allow: ["team", "build"] }),
    ),
  );
  const order = done.map(({ id }) => id);
  return {
    seconds: (performance.now() - startedAt) / 1000,
    distinct: new Set(order).size,
    twice: order.length - new Set(order).size,
    early: order.filter((id, at) => blockersOf(id).some((blocker) => !order.slice(0, at).includes(blocker))).length,
    fewest: Math.min(...NAMES.map((name) => done.filter(({ agent }) => agent === name).length)),
  };
}

export async function teamRows(runs) {
  const samples = [];
  for (let run = 0; run < runs; run += 1) samples.push(await workGraph());
  const all = (key) => samples.map((sample) => sample[key]);
  const [distinct, fewest] = ["distinct", "fewest"].map((key) => Math.min(...all(key)));
  const [twice, early] = ["twice", "early"].map((key) => Math.max(...all(key)));
  const isMet = distinct === TASKS && twice + early === 0;
  if (!isMet) process.exitCode = 1;
  const measured = `${distinct} done, ${twice} twice, ${early} before a blocker; at least ${fewest} each; ${median(all("seconds")).toFixed(1)} s`;
  return [[`Four teammates on ${TASKS} tasks, worst of ${runs}`, "all done, none twice", measured, verdict(isMet)]];
}
