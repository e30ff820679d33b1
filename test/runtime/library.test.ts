import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { expectGone, until } from "../gateway/support.ts";
import { machine } from "../support/machine.ts";
import { LONG_LOG, sampleHub } from "./hub.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const loadout = createRequire(import.meta.url)("loadout");
const INSTALLED = { "node_modules/loadout": { link: ROOT } };

test("the exports are these, and have to stay", () => {
  const errors =
    "API Config DependencyNotReady InvalidInput Limit Loadout MCP MissingDependency MissingParameter NotFound PermissionDenied Skill SkillTimeout Template TokenLimitExceeded";
  const names = [...errors.split(" ").map((name) => `${name}Error`), "countTokens", "openRuntime"];
  expect(Object.keys(loadout).sort()).toEqual(names.sort());
});

test("a runtime calls skills and renders prompts, and throws the exported errors", async () => {
  const m = machine(sampleHub());
  const runtime = loadout.openRuntime({ cwd: m.project, env: m.env });
  onTestFinished(() => runtime.close());
  expect(await runtime.callSkill("echo", { text: "a" })).toMatchObject({ result: { text: "a" }, version: "1" });
  expect((await runtime.listSkills()).skills.map(({ name }) => name)).toEqual(["ask", "broken", "echo", "slow"]);
  const { messages, tokens } = await runtime.renderPrompt("brief", { text: LONG_LOG }, { model: "gpt-4o" });
  expect(tokens).toBeLessThanOrEqual(320);
  expect(await loadout.countTokens({ model: "gpt-4o", messages })).toMatchObject({ tokens, estimated: false });

  const error = await runtime.renderPrompt("brief").catch((thrown) => thrown);
  expect(error).toBeInstanceOf(loadout.MissingParameterError);
  expect(error).toMatchObject({
    name: "MissingParameterError",
    data: { parameter: "text", trace_id: expect.any(String) },
  });
  await expect(runtime.callSkill("echo", {}, { inject: ["x"] })).rejects.toThrow(loadout.InvalidInputError);
  await expect(loadout.countTokens({ messages: "a" })).rejects.toThrow(loadout.InvalidInputError);
  expect(() => loadout.openRuntime({ config: m.path("none"), env: m.env })).toThrow(loadout.ConfigError);

  const stop = new AbortController();
  const call = runtime.callSkill("slow", { mark: m.path("pid") }, { signal: stop.signal });
  await until(() => expect(m.read("pid")).toMatch(/\d/));
  stop.abort(new RangeError("enough"));
  await expect(call).rejects.toThrow(RangeError);
  await expectGone([Number(m.read("pid"))]);
  await runtime.close();
  await expect(runtime.callSkill("echo")).rejects.toThrow("closed");
});

test("a module imports it, and its types hold", () => {
  const program = `import { openRuntime, SkillError } from "loadout";
    const runtime = openRuntime();
    const failed = await runtime.callSkill("broken").catch((error) => error instanceof SkillError);
    console.log(failed, (await runtime.callSkill("echo", { text: "a" })).version);
    await runtime.close();`;
  const m = machine({
    ...sampleHub(),
    ...INSTALLED,
    "main.mjs": program,
    "main.mts": `${program}\n// @ts-expect-error\nawait runtime.renderPrompt("brief", {}, { window: "large" });`,
  });
  const run = (...args: string[]) =>
    spawnSync(process.execPath, args, { cwd: m.project, env: m.env, encoding: "utf8" });
  expect(run("main.mjs")).toMatchObject({ status: 0, stdout: "true 1\n", stderr: "" });
  const flags = "--strict --noEmit --module nodenext --target es2022".split(" ");
  expect(run(`${ROOT}/node_modules/typescript/bin/tsc`, "main.mts", ...flags)).toMatchObject({ status: 0, stdout: "" });
});
