import { expect, test } from "vitest";
import { fails } from "../proxy/upstream.ts";
import { bash, call, read, scene, signal, systemOf, textOf, toolsOf, write } from "./support.ts";

const definition = (header: string, name = "scout") => ({
  [`~/.loadout/agents/${name}.md`]: `---\ndescription: Looks around\n${header}\n---\nSCOUT'S BRIEF\n`,
});
const ask = (agent?: string) => call("subagent", { agent, prompt: "THE PART" });

test("a subagent starts fresh, cannot nest, and only its answer returns", async () => {
  const s = await scene(
    { lead: [ask("scout")], subagent: [[read("a"), ask("scout")], "THE ANSWER"] },
    { ...definition(""), a: "DETAIL" },
  );
  expect(await s.agent()).toMatchObject({ turns: 2, model_calls: 4, usage: { output: 28 } });
  expect(systemOf(s.requests()[0])).toContain("- scout: Looks around");
  const [first] = s.requests("subagent");
  expect(first.messages).toEqual([
    { role: "system", content: expect.stringContaining("SCOUT'S BRIEF") },
    { role: "user", content: "THE PART" },
  ]);
  expect(toolsOf(first).filter((name) => /subagent|teammate|task/.test(name))).toEqual([]);
  expect(s.results("subagent")).toEqual(["DETAIL", expect.stringContaining("subagent is not available to you")]);
  expect(s.results()).toEqual(["THE ANSWER"]);
  expect(textOf(s.requests()[1])).not.toMatch(/DETAIL|BRIEF/);
});

test.each([
  ["tools: Read, Grep, WebFetch", ["read_file", "grep"]],
  ["tools: [read, glob, Task, write_file]\ndisallowedTools: Write", ["read_file", "glob"]],
  ["tools: Read LS MultiEdit", ["read_file", "edit_file", "glob"]],
  ["tools: []", []],
])("its tools are enforced, whatever the run allows: %s", async (header, offered) => {
  const s = await scene({ lead: [ask("scout")], subagent: [[write("x"), bash("touch x")]] }, definition(header));
  await s.run({ allow: ["write_file", "bash"] });
  expect(toolsOf(s.requests("subagent")[0])).toEqual(offered);
  expect(s.results("subagent")).toEqual(Array(2).fill(expect.stringContaining("not available to you")));
  expect(s.m.has("x")).toBe(false);
});

test("a pattern among its tools narrows them, and grants nothing", async () => {
  const calls = [bash("echo a"), bash("echo a; touch x"), bash("echo a > x"), bash("echo secret"), write("x")];
  const s = await scene(
    { lead: [ask("scout")], subagent: [calls] },
    definition("tools: Bash(echo *), Write(y)\ndisallowedTools: Bash(echo secret)"),
  );
  await s.run({ allow: ["bash", "write_file"] });
  expect(toolsOf(s.requests("subagent")[0])).toEqual(["bash", "job", "write_file"]);
  expect(s.results("subagent")).toEqual([
    "a",
    ...Array(4).fill(expect.stringContaining("definition of agent/scout does not allow")),
  ]);
});

test.each([
  ["mock/small", "small"],
  ["fast", "aliased"],
  ["haiku", "tiered"],
  ["bare-name", "bare-name"],
  ["inherit", "gpt-4o"],
  ["opus", "gpt-4o"],
])("model: %s", async (typed, sent) => {
  const settings = "models: { fast: [mock/aliased] }\nmodel: { default: mock/other, haiku: mock/tiered }";
  const s = await scene([ask("scout")], { ...definition(`model: ${typed}`), "~/.loadout/loadout.yaml": settings });
  expect((await s.run()).warnings).toEqual(typed === "opus" ? [expect.stringContaining("asks for opus")] : []);
  expect(s.model.heard.map(({ body }) => body.model)).toEqual(["gpt-4o", sent, "gpt-4o"]);
});

test("one that is unknown, denied, failing or endless is a failed result, and the lead goes on", async () => {
  const s = await scene(
    {
      lead: [[ask("scuot"), ask("banned"), ask(), ask("scout")]],
      subagent: [fails(400, "no such thing"), ...Array(5).fill(read("a"))],
    },
    { ...definition("maxTurns: 2"), ...definition("", "banned") },
  );
  expect(await s.run({ deny: ["subagent(banned)"] })).toMatchObject({ stop_reason: "done" });
  expect(s.results()).toEqual(
    ['Did you mean "scout"', "Denied", "(model_unavailable)", "(max_turns)"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(s.requests("subagent")).toHaveLength(3);
});

test("those that can only read run side by side, with the skills that they name", async () => {
  const second = signal();
  const s = await scene(
    {
      lead: [[ask("scout"), ask("scout")]],
      subagent: [() => second.given.then(() => "late"), () => (second.give(), "early")],
    },
    {
      ...definition("tools: Read\nskills: [maps]"),
      "~/.loadout/skills/maps/SKILL.md": "---\nname: maps\ndescription: d\n---\nMAP LORE",
    },
  );
  await s.run();
  expect(s.results().sort()).toEqual(["early", "late"]);
  expect(systemOf(s.requests("subagent")[0])).toContain("MAP LORE");
});
