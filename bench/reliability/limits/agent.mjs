import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { streamOf } from "../../agent/stage.mjs";
import { MB } from "../home.mjs";
import { sparse } from "./files.mjs";
import { LIMITS, naming, times } from "./stage.mjs";

const TASK = "Pass the limit.";

/** Runs the agent, whose model makes these calls and then stops. Gives what it was told of them. It has to end well. */
async function told(stage, calls) {
  let results;
  const url = await stage.serve(async (request, response) => {
    const { messages } = JSON.parse(await textOf(request));
    const answers = messages.filter(({ role }) => role === "tool");
    if (answers.length > 0) results ??= answers.map(({ content }) => content).join("\n");
    const isFirst = answers.length === 0 && JSON.stringify(messages).includes(TASK);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(streamOf(isFirst ? calls : "Done."));
  });
  stage.write({
    ".loadout/loadout.yaml": { runtime: { sandbox: "off" } },
    ".loadout/api/mock.yaml": { mock: { type: "openai-compatible", base_url: url } },
  });
  await stage.cli(["agent", "run", TASK, "--model", "mock/m", "--yes", "--tasks", "list", "--idle-timeout", "2000"]);
  return results;
}

const run = (limit, input, says, calls, setUp) => ({
  limit,
  input,
  says,
  setUp,
  exceed: (stage) => told(stage, calls),
});

function projectState(stage, ...parts) {
  const projects = stage.state("agent/projects");
  return join(projects, readdirSync(projects)[0], ...parts);
}

const memory = (name) => ["save_memory", { name, type: "project", description: "A fact", body: "It is so." }];
const task = ["task_create", { subject: "A task" }];
const FILE = naming(LIMITS.agentFileBytes, "MB");

export const AGENT_TRIALS = [
  run("agentFileBytes", "a file of 2 GB", FILE, [["read_file", { path: "big" }]], (stage) =>
    sparse(stage, "../project/big"),
  ),
  run("agentFileBytes", "a command's endless output", FILE, [["bash", { command: "yes" }]]),
  run(
    "agentImageBytes",
    "an image of 20 MB",
    naming(LIMITS.agentImageBytes, "MB"),
    [["read_file", { path: "a.png" }]],
    (stage) =>
      writeFileSync(
        stage.path("../project/a.png"),
        Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1")], 20 * MB),
      ),
  ),
  run(
    "agentJobs",
    "one job too many",
    naming(LIMITS.agentJobs, "jobs"),
    times(LIMITS.agentJobs + 1, () => ["bash", { command: "sleep 60", background: true }]),
  ),
  run(
    "teammates",
    "one too many",
    naming(LIMITS.teammates, "teammates"),
    times(LIMITS.teammates + 1, (index) => ["spawn_teammate", { name: `mate${index}`, role: "Waits" }]),
  ),
  run("tasks", "one too many", naming(LIMITS.tasks, "tasks"), [task], async (stage) => {
    await told(stage, [task]);
    const path = projectState(stage, "tasks/list.jsonl");
    writeFileSync(path, readFileSync(path, "utf8").repeat(LIMITS.tasks));
  }),
  run("memories", "one too many", naming(LIMITS.memories, "memories"), [memory("last")], async (stage) => {
    await told(stage, [memory("first")]);
    times(LIMITS.memories - 1, (index) => writeFileSync(projectState(stage, `memory/${index}.md`), "It is so.\n"));
  }),
];
