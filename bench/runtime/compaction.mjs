import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { encodeChat } from "gpt-tokenizer/model/gpt-4o";
import { median } from "../figures.mjs";
import { printTable } from "../print.mjs";
import { verdict } from "../targets.mjs";
import { onHub } from "./hub.mjs";
import { LINES, textFor } from "./texts.mjs";

const MB = 1024 * 1024;
const MOST_GROWTH = 12;
const RUNS = 1000;
const RATE = 0.3;

const SKILL = `import { getApiClient, renderMessages, Skill } from "loadout/skill";
export default class extends Skill {
  async execute({ text }) {
    const messages = await renderMessages("brief", { text });
    return (await getApiClient("mock").chat.completions.create({ messages })).choices[0].message.content;
  }
}`;

/** A hub whose provider counts each request with the reference tokenizer, and refuses what passes the window. */
async function onStage(window, use) {
  const seen = { requests: 0, overflows: 0 };
  const server = createServer(async (request, response) => {
    const { messages, max_tokens, max_completion_tokens: reply = max_tokens ?? 0 } = await json(request);
    const isOver = encodeChat(messages).length + reply > window;
    seen.requests += 1;
    seen.overflows += Number(isOver);
    const message = { role: "assistant", content: messages.at(-1).content.slice(0, reply || 40) };
    const error = { message: `This model's maximum context length is ${window} tokens` };
    response.writeHead(isOver ? 400 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(isOver ? { error } : { choices: [{ message, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const files = {
    "loadout.yaml": `runtime: { context_window_limit: ${window} }`,
    "api/mock.yaml": `mock: { type: openai-compatible, base_url: "http://127.0.0.1:${server.address().port}" }`,
    "prompts/brief.yaml": "brief: { task: brief.j2, parameters: [text], model: mock/gpt-4o }",
    "prompts/brief.j2": "Read this:\n{{ text }}\nWhat stands out?",
    "skills/brief/skill.yaml": "dependencies: [api://mock]\nretries: 0",
    "skills/brief/main.mjs": SKILL,
  };
  try {
    return await onHub(files, (runtime) => use(runtime, seen));
  } finally {
    server.close().closeAllConnections();
  }
}

async function timeOf(runtime, strategy, text) {
  const startedAt = performance.now();
  const { messages, compactions, window } = await runtime.renderPrompt("brief", { text });
  const took = performance.now() - startedAt;
  if (compactions[0]?.strategy !== strategy || encodeChat(messages).length > window * 0.8)
    throw new Error(`${strategy} did not do its job: ${JSON.stringify(compactions)}`);
  return took;
}

/** A whole `renderPrompt`, with the classifier's own choice. The first round only warms up. */
export async function growthRows(rounds) {
  const window = 8192;
  const figures = await onStage(window, async (runtime) => {
    const found = [];
    for (const strategy of Object.keys(LINES)) {
      const [small, large] = [[], []];
      for (let round = 0; round <= rounds; round++) {
        small.push(await timeOf(runtime, strategy, textFor(strategy, MB, 2 * round)));
        large.push(await timeOf(runtime, strategy, textFor(strategy, 10 * MB, 2 * round + 1)));
      }
      found.push([strategy, median(small.slice(1)), median(large.slice(1))]);
    }
    return found;
  });
  printTable(
    `Rendering one value into a window of ${window} tokens of o200k: ms, median of ${rounds}`,
    ["Strategy", "1 MB", "10 MB"],
    figures.map(([strategy, ...times]) => [strategy, ...times.map(Math.round)]),
  );
  return figures.map(([strategy, small, large]) => [
    `Compacting 10 MB against 1 MB, ${strategy}`,
    `at most ${MOST_GROWTH} x`,
    `${(large / small).toFixed(2)} x`,
    verdict(large / small <= MOST_GROWTH),
  ]);
}

/** Each run is a skill that renders a text of its own, too long for the window, and sends it to the model. */
export function failureRows() {
  return onStage(1024, async (runtime, seen) => {
    let [finished, injected] = [0, 0];
    for (let seed = 0; seed < RUNS; seed++) {
      const text = textFor("summarize", 4000 + 10 * seed, seed);
      const called = await runtime
        .callSkill("brief", { text }, { inject: [`summarize:${RATE}`], seed })
        .catch((error) => console.log(`Run ${seed} failed: ${error.message}`));
      if (called?.result) finished += 1;
      if (called?.warnings.some((warning) => warning.includes("injected"))) injected += 1;
    }
    const title = `${RUNS} runs with summarize:${RATE}`;
    const isNearRate = Math.abs(injected / RUNS - RATE) < 0.05;
    return [
      [`${title}, fell back`, `about ${RUNS * RATE}`, injected, verdict(isNearRate)],
      [`${title}, finished`, "all", finished, verdict(finished === RUNS)],
      [`${title}, overflows`, "none", `${seen.overflows} in ${seen.requests} requests`, verdict(seen.overflows === 0)],
    ];
  });
}
