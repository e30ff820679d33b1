import { setMaxListeners } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { MB, until } from "../home.mjs";
import { firstRefusal } from "./daemon.mjs";
import { endlessly, LIMITS, naming, need, nested, times } from "./stage.mjs";

export const declared = (more) => ({ command: [process.execPath, "skill.mjs"], retries: 0, timeout: 80_000, ...more });

export const skillFiles = (skills) => ({
  ".loadout/skills/skill.mjs": readFileSync(new URL("skill.mjs", import.meta.url), "utf8"),
  ".loadout/skills/all.yaml": { probe: declared(), ...skills },
});

export const callSkill = (stage, input, name = "probe") => stage.send(`/api/skills/${name}/call`, { input });

const called = (limit, input, says, exceed, skillsFor = () => ({})) => ({
  limit,
  input,
  says,
  async setUp(stage) {
    const web = { type: "http", base_url: await stage.serve((_, response) => endlessly(response)), max_retries: 0 };
    const skills = { probe: declared({ dependencies: ["api://web"] }), ...skillsFor(stage) };
    await stage.startWith({ files: { ...skillFiles(skills), ".loadout/api/web.yaml": { web } } });
  },
  exceed: async (stage) => (await (typeof exceed === "function" ? exceed(stage) : callSkill(stage, exceed))).text,
  goesOn: async (stage) => need((await callSkill(stage, {})).status === 200, "no skill runs"),
});

/** Past these limits nothing is refused: the oldest entries go. */
const overfilled = (repeat, value) => async (stage) => {
  need(
    (await callSkill(stage, { method: "cache.set", params: { value }, repeat })).status === 200,
    "a value was refused",
  );
  const get = (key) => callSkill(stage, { method: "cache.get", params: { key } });
  await until("the oldest entry goes", async () => (await get("k0")).text.includes('"found":false'));
  return { text: (await get(`k${repeat - 1}`)).text.slice(0, 100) };
};

const CHAIN = LIMITS.skillDepth + 2;
const link = (index) =>
  index + 1 < CHAIN
    ? declared({
        dependencies: [`skill://link${index + 1}`],
        config: { method: "skill.call", params: { skill: `link${index + 1}` } },
      })
    : declared();

/** Each process leaves a file, and never answers. */
const stuck = (stage) =>
  declared({ command: ["sh", "-c", 'cd "$0"; : > $$; read a; read b', stage.path("started")], concurrency: 64 });

async function crowd(stage) {
  stage.write({ "started/.keep": "" });
  const leaving = new AbortController();
  setMaxListeners(0, leaving.signal);
  const send = (index) => stage.send(`/api/skills/stuck${index % 2}/call`, {}, { signal: leaving.signal });
  const refusal = await firstRefusal(LIMITS.skillProcesses + LIMITS.queuedSkillCalls + 1, send);
  const started = () => readdirSync(stage.path("started")).length - 1;
  await until("the processes have started", () => started() >= LIMITS.skillProcesses);
  need(started() === LIMITS.skillProcesses, `${started()} processes were started`);
  leaving.abort();
  return refusal;
}

const API = naming(LIMITS.apiMessageBytes, "MB");

export const SKILL_TRIALS = [
  called("apiMessageBytes", "a request of 17 MB", API, {
    method: "api.request",
    params: { api: "web", method: "POST", text: LIMITS.apiMessageBytes + MB },
  }),
  called("apiMessageBytes", "an endless reply", API, { method: "api.request", params: { api: "web" } }),
  called("skillMessageBytes", "a result of 65 MB", naming(LIMITS.skillMessageBytes, "MB"), { rows: 65, width: MB }),
  called(
    "resultDepth",
    "a skill's result, 20,000 levels deep",
    naming(LIMITS.resultDepth, "levels"),
    (stage) => callSkill(stage, {}, "deep"),
    () => ({ deep: declared({ command: ["sh", "-c", `read a; echo '{"id":1,"result":${nested(20_000)}}'`] }) }),
  ),
  called("skillCacheValueBytes", "a value of 17 MB", naming(LIMITS.skillCacheValueBytes, "MB"), {
    method: "cache.set",
    params: { value: LIMITS.skillCacheValueBytes + MB },
  }),
  called("skillCacheBytes", "160 values of 1 MB; the oldest go", /"found":true/, overfilled(160, MB)),
  {
    ...called("skillCacheEntries", "23,000 values; the oldest go", /"found":true/, overfilled(23_000, 1)),
    mostCpu: 30,
  },
  called(
    "skillDepth",
    `a chain of ${CHAIN}`,
    naming(LIMITS.skillDepth, "deep"),
    (stage) => callSkill(stage, {}, "link0"),
    () => Object.fromEntries(times(CHAIN, (index) => [`link${index}`, link(index)])),
  ),
  called(
    "skillProcesses, queuedSkillCalls",
    "one call too many",
    naming(LIMITS.queuedSkillCalls, "waiting"),
    crowd,
    (stage) => ({
      stuck0: stuck(stage),
      stuck1: stuck(stage),
    }),
  ),
];
