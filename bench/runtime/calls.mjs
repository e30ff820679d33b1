import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { median } from "../figures.mjs";
import { printTable } from "../print.mjs";
import { verdict } from "../targets.mjs";
import { onHub } from "./hub.mjs";

const [WARM_UP, CALLS, BLOCK] = [300, 1000, 100];
const [TIMES, SLACK_MS] = [3, 1];

const PYTHON_LOOP = `import json, sys
for line in sys.stdin:
    print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line)["id"], "result": {"ok": True}}), flush=True)`;
const NODE_LOOP = `require("readline").createInterface({ input: process.stdin }).on("line", (line) =>
  console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, result: { ok: true } })))`;

/** For each type of skill, the least program in its language that answers a line with a line. */
const BARE = {
  python: ["python3", "-c", PYTHON_LOOP],
  node: [process.execPath, "-e", NODE_LOOP],
  subprocess: ["python3", "-c", PYTHON_LOOP],
};
const FILES = {
  "skills/python/skill.yaml": "",
  "skills/python/main.py": `from loadout import Skill
class Main(Skill):
    def execute(self):
        return {"ok": True}`,
  "skills/node/skill.yaml": "",
  "skills/node/main.mjs": `import { Skill } from "loadout/skill";
export default class extends Skill { execute() { return { ok: true }; } }`,
  "skills/subprocess/skill.yaml": "command: [python3, main.py]",
  "skills/subprocess/main.py": PYTHON_LOOP,
};

function startBare([command, ...args]) {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout });
  let id = 0;
  async function call() {
    const params = { input: {}, config: {} };
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method: "execute", params })}\n`);
    return JSON.parse((await once(lines, "line"))[0]);
  }
  return { call, stop: () => child.stdin.end() };
}

/** The p50 of each, from alternating blocks. */
async function timesOf(calls) {
  const samples = calls.map(() => []);
  for (let done = 0; done < WARM_UP + CALLS; done += BLOCK) {
    for (const [at, call] of calls.entries()) {
      for (let left = BLOCK; left > 0; left--) {
        const startedAt = performance.now();
        const { result } = await call();
        samples[at].push(performance.now() - startedAt);
        if (result?.ok !== true) throw new Error(`A no-op answered ${JSON.stringify(result)}.`);
      }
    }
  }
  return samples.map((times) => median(times.slice(WARM_UP)));
}

/** A whole `callSkill` under the default policy: checked, sandboxed where there is a sandbox, and traced. */
export async function callRows() {
  const figures = await onHub(FILES, async (runtime) => {
    const found = [];
    for (const [type, command] of Object.entries(BARE)) {
      const { warnings } = await runtime.callSkill(type, {});
      for (const warning of warnings) console.log(warning);
      const bare = startBare(command);
      found.push([type, ...(await timesOf([bare.call, () => runtime.callSkill(type, {})]).finally(bare.stop))]);
    }
    return found;
  });
  printTable(
    `A warm call that does nothing: ms, p50 of ${CALLS}`,
    ["Type", "Bare stdio", "Skill call"],
    figures.map(([type, ...times]) => [type, ...times.map((ms) => ms.toFixed(3))]),
  );
  return figures.map(([type, bare, skill]) => {
    const most = TIMES * bare + SLACK_MS;
    const added = skill - bare;
    return [`Added to a call, ${type}`, `under ${most.toFixed(2)} ms`, `${added.toFixed(2)} ms`, verdict(added < most)];
  });
}
