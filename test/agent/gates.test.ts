import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { shellParts } from "../../src/agent/gates/shell-parts.ts";
import { STATE } from "../support/machine.ts";
import { bash, type Call, call, read, scene, toolsOf, write } from "./support.ts";

const USER = "~/.loadout/permissions.yaml";
const PROJECT = ".loadout/permissions.yaml";
const kindOf = (result: string) =>
  result.startsWith("Error: Denied") ? "denied" : result.startsWith("Error: Permission denied") ? "asks" : "runs";

/** What becomes of each call with nobody to ask. */
async function expectGate(cases: [Call, string][], files = {}, options = {}) {
  const s = await scene([cases.map(([one]) => one)], {
    "~/.loadout/loadout.yaml": "runtime: { sandbox: off }",
    ...files,
  });
  await s.run(options);
  expect(s.results().map((result, at) => [cases[at][0], kindOf(result)])).toEqual(cases);
  return s;
}

test("with no rule and nobody to ask, it reads the project, plans, loads skills and delegates, and no more", async () => {
  const s = await expectGate(
    [
      [read("a"), "runs"],
      [call("glob", { pattern: "*" }), "runs"],
      [call("grep", { pattern: "x" }), "runs"],
      [call("todo_write", { todos: [] }), "runs"],
      [call("load_skill", { name: "any" }), "runs"],
      [call("subagent", { prompt: "hi" }), "runs"],
      [read("../outside"), "asks"],
      [read("~/.loadout/api/mock.yaml"), "asks"],
      [call("glob", { pattern: "../*" }), "asks"],
      [call("grep", { pattern: "x", path: "~" }), "asks"],
      [write("b"), "asks"],
      [call("edit_file", { path: "a", old_string: "x", new_string: "y" }), "asks"],
      [bash("touch b"), "asks"],
      [call("save_memory", { name: "n", type: "user", description: "d", body: "b" }), "asks"],
      [call("task_create", { subject: "s" }), "asks"],
      [call("spawn_teammate", { name: "n", role: "r" }), "asks"],
    ],
    { a: "x", "../outside": "PRIVATE" },
  );
  expect([s.m.read("a"), s.m.has("b")]).toEqual(["x", false]);
});

test("paths are judged where they lead", async () => {
  const s = await expectGate(
    [
      [read("leak"), "asks"],
      [read("up/outside"), "asks"],
      [read("alias"), "denied"],
      [read("~/dotfiles/ssh/id"), "denied"],
      [read("sub/../.env"), "denied"],
      [write("leak"), "asks"],
      [write("dangling"), "asks"],
      [write("up/new/file"), "asks"],
      [write("alias"), "denied"],
      [read(`${STATE}/trust.json`), "denied"],
      [call("grep", { pattern: "PRIVATE" }), "runs"],
      [call("glob", { pattern: "**" }), "runs"],
      [write("sub/fine"), "runs"],
    ],
    {
      [USER]: "paths: [.env, ~/.ssh/]",
      ".env": "PRIVATE",
      "../outside": "PRIVATE",
      "~/dotfiles/ssh/id": "PRIVATE",
      "~/.ssh": { link: "dotfiles/ssh" },
      leak: { link: "../outside" },
      dangling: { link: "../nothing" },
      up: { link: ".." },
      alias: { link: ".env" },
    },
    { allow: ["write_file", "write_file(up/**)"] },
  );
  expect(s.results().join()).not.toContain("PRIVATE");
  expect(s.results().at(-2)).not.toMatch(/env|leak/);
  expect([s.m.read("../outside"), s.m.has("../nothing"), s.m.has("../new")]).toEqual(["PRIVATE", false, false]);
});

test("an allow covers what it names: the project, but not .git or a hub, unless it says so", async () => {
  await expectGate(
    [
      [write("src/a"), "runs"],
      [write("lib/src/a"), "asks"],
      [write("deep/n.md"), "runs"],
      [write(".git/n.md"), "asks"],
      [write(".loadout/rules/n.md"), "asks"],
      [write(".git/info/exclude"), "runs"],
      [write("~/drop/a"), "runs"],
      [write("~/n.md"), "asks"],
      [write("edited"), "asks"],
      [read("~/anything"), "runs"],
      [write(`${STATE}/trust.json`), "denied"],
    ],
    {},
    {
      allow: [
        "write_file(src/**), write_file(*.md)",
        "write_file(.git/info/*)",
        "Write(~/drop/**)",
        "edit_file",
        "read_file",
        "write_file(~/.local/**)",
      ],
    },
  );
});

test("in the home folder, its hidden entries are not the project", async () => {
  const s = await scene([[read("notes"), read(".ssh/id"), call("grep", { pattern: "PRIVATE" }), write(".bashrc")]], {
    "~/notes": "n",
    "~/.ssh/id": "PRIVATE",
  });
  s.m.project = s.m.home;
  await s.run({ allow: ["write_file"] });
  expect(s.results().map(kindOf)).toEqual(["runs", "asks", "runs", "asks"]);
  expect(s.results().join()).not.toContain("PRIVATE");
});

test("a compound command is judged part by part", async () => {
  const lines = {
    runs: [
      "echo",
      "echo a && echo b | wc -l; (echo c)",
      "echo 'a; touch x' \"b && c\"",
      "echo $(echo a) 2>&1 >/dev/null",
      "echo a > out/log",
      "wc -l < in",
      "echo a # ; touch x",
      "true || false",
      "cd out && echo a",
      `echo "$(cat <<'EOF'\nit's \`touch x\` (and more)\nEOF\n)"`,
      "mkdir -p out; cat > out/notes <<'EOF'\nUse `rm x` to clean\nrm x\nEOF",
    ],
    asks: [
      ...[";", "&&", "||", "|", "&", "\n"].map((sign) => `echo a ${sign} touch x`),
      "echo $(touch x)",
      'echo "$(touch x)"',
      "echo `touch x`",
      "echo <(touch x)",
      "echo ${a:-$(touch x)}",
      "echo a > x",
      "echo a >& x",
      "echo a > $HOME/x",
      "wc < ../outside",
      "echo() { touch x; }; echo",
      "PATH=. echo a",
      "echoes",
      "echo <<E\n$(touch x)\nE",
      "echo 'unclosed",
      "echo <<'E'\nE\ntouch x",
      "cd .. && echo a",
      "cd / && echo a",
      "cd out; echo a > log",
      "cat",
      "cat in; echo",
      "true",
    ],
    denied: [
      "echo a; rm x",
      "echo $(rm x)",
      "sh -c 'rm x'",
      "env A=1 /bin/rm x",
      "echo `rm x`",
      "wc < .env",
      "cat <<'E' | sh\nrm x\nE",
    ],
  };
  const s = await expectGate(
    Object.entries(lines).flatMap(([kind, some]) => some.map((line): [Call, string] => [bash(line), kind])),
    { [USER]: "deny: [Bash(rm *)]\npaths: [.env]", in: "", "out/.keep": "" },
    { allow: ["bash(echo *)", "bash(wc:*)", "bash(mkdir *)", "write_file(out/**)", "bash(true || false)"] },
  );
  expect(s.m.has("x")).toBe(false);
});

test("whatever a line is made of, bash runs no command that its parts do not show", () => {
  const pieces = [
    "ok",
    "ok ",
    " ",
    "bad",
    " bad",
    ";",
    "&",
    "|",
    "\n",
    "'",
    '"',
    "\\",
    "$",
    "$(",
    "(",
    ")",
    "`",
    "#",
    "{",
    "}",
    "<",
    ">",
    "2>&1",
    "=",
    "\\\n",
    "!",
    "\r",
    "<<E\n",
    "<<'E' ",
    "\nE\n",
    "\nE",
  ];
  const lines = fc
    .sample(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 7 }), { seed: 7, numRuns: 60_000 })
    .map((some) => `ok ${some.join("")}`);
  const passing = [...new Set(lines)].filter((line) => {
    const parts = shellParts(line);
    return (
      line.includes("bad") && parts?.files.length === 0 && parts.commands.every((command) => /^ok(?: |$)/.test(command))
    );
  });
  expect(passing.length).toBeGreaterThan(1000);
  expect(passing.filter((line) => /<<E\n.*bad.*\nE/s.test(line))).not.toEqual([]);
  const script =
    'ok() { :; }; command_not_found_handle() { printf "%q\\n" "$line" >&3; }; exec 3>&1 >/dev/null 2>&1; while IFS= read -rd "" line; do eval "$line" </dev/null; done; wait';
  const run = (some: string[]) =>
    spawnSync("/bin/bash", ["--norc", "-c", script], {
      input: `${some.join("\0")}\0`,
      env: { PATH: "/none" },
      cwd: "/proc",
      encoding: "utf8",
    }).stdout;
  expect(run(["ok; bad"])).not.toBe("");
  expect(run(passing)).toBe("");
});

describe("from strict to loose", () => {
  const calls = [write("denied"), write("asked"), write("mine"), write("theirs"), write("both")];
  const files = {
    [USER]: "allow: [write_file(asked), Write(mine)]\nask: [Write(both)]\ndeny: [write_file(denied)]",
    [PROJECT]: "allow: [Write(denied), Write(theirs), Write(both)]\nask: [Write(asked)]",
  };

  test("a project's rules tighten at once, loosen once trusted, and lapse when they change", async () => {
    const s = await scene([calls, "done", calls, "done", calls], files);
    const kinds = () => s.results().slice(-5).map(kindOf);
    expect((await s.agent(["--allow", "write_file(denied)"])).warnings).toEqual([
      expect.stringContaining("loadout trust"),
    ]);
    expect(kinds()).toEqual(["denied", "asks", "runs", "asks", "asks"]);
    expect(s.m.run("trust").stderr).toContain("Write(theirs)");
    expect(s.m.json("trust --yes").trusted).toEqual(["permissions"]);
    expect((await s.run()).warnings).toEqual([]);
    expect(kinds()).toEqual(["denied", "asks", "runs", "runs", "runs"]);
    s.m.edit(PROJECT, "Write(asked)", "Write(other)");
    await s.run();
    expect(kinds()).toEqual(["denied", "runs", "runs", "asks", "asks"]);
  });

  test("--yes answers every question, and lifts no deny", async () => {
    const s = await scene([calls], files);
    await s.agent(["--yes"]);
    expect(s.results().map(kindOf)).toEqual(["denied", "runs", "runs", "runs", "runs"]);
  });
});

test("the user is asked one question at a time, and `always` holds for the same call", async () => {
  const s = await scene([[read("../a"), read("../a"), read("../b"), write("c"), write("c")]], {
    "../a": "A",
    "../b": "B",
  });
  const answers = ["always", false, true, false];
  const asked: any[] = [];
  await s.run({ ask: async (question: any) => (asked.push(question), answers.shift()) });
  expect(asked.map(({ input }) => input.path)).toEqual(["../a", "../b", "c", "c"]);
  expect(asked[2]).toMatchObject({
    agent: "lead",
    tool: "write_file",
    reason: `no rule allows write_file(${s.m.path("c")})`,
  });
  expect(s.results().map(kindOf)).toEqual(["runs", "runs", "asks", "runs", "asks"]);
});

test("a yes for a folder outside covers its files, but not those that are denied", async () => {
  const s = await scene([call("grep", { pattern: "x", path: "../docs" })], {
    [USER]: "paths: [.env]",
    "../docs/a": "x",
    "../docs/.env": "x",
  });
  await s.run({ ask: () => true });
  expect(s.results()).toEqual([`${s.m.path("../docs/a")}:1:x\n[1 file left out, for want of permission.]`]);
});

test("a tool that is denied whole costs no tokens, and an allow that is meant for other tools does not count", async () => {
  const s = await expectGate(
    [
      [bash("true"), "denied"],
      [write("a"), "asks"],
    ],
    { [USER]: "deny: [Bash]\nallow: [Write]\ntargets: [codex]" },
    { deny: ["team"] },
  );
  expect(toolsOf(s.requests()[0]).filter((name) => /bash|task|teammate/.test(name))).toEqual([]);
});

test("rules that cannot be read stop the run, since they may hold a deny", async () => {
  const s = await scene([], { [PROJECT]: "deny:\n  - Bsh(rm *)" });
  expect(await s.run()).toMatchObject({ stop_reason: "error", error: { path: s.m.path(PROJECT), line: 2 } });
  expect(s.model.heard).toEqual([]);
});

test("subagents and teammates pass the same gates", async () => {
  const tries = () => [[write("denied"), write("unasked"), write("allowed")]];
  const s = await scene({
    lead: [[call("subagent", { prompt: "go" }), call("spawn_teammate", { name: "ada", role: "r", prompt: "go" })]],
    subagent: tries(),
    ada: tries(),
  });
  await s.run({ allow: ["team", "write_file(allowed)", "write_file(denied)"], deny: ["write_file(denied)"] });
  for (const sender of ["subagent", "ada"]) expect(s.results(sender).map(kindOf)).toEqual(["denied", "asks", "runs"]);
});

test("a deny of a whole file tool covers a redirection", async () => {
  await expectGate(
    [
      [bash("echo a > a"), "denied"],
      [bash("echo a"), "runs"],
    ],
    {},
    { allow: ["bash"], deny: ["write_file"] },
  );
});

test("a rule about a subagent or a skill holds under either name, and on every way to it", async () => {
  const spawn = (agent: string) => call("spawn_teammate", { name: agent, role: "r", agent });
  const s = await expectGate(
    [
      [call("subagent", { agent: "shipper", prompt: "p" }), "denied"],
      [spawn("shipper"), "denied"],
      [spawn("careful"), "asks"],
      [call("subagent", { agent: "reader", prompt: "p" }), "runs"],
    ],
    {
      [USER]: "deny: [subagent(deploy)]\nask: [Agent(careful), Skill(lore)]",
      "~/.loadout/agents/deploy.md": "---\nname: shipper\n---\nx",
      "~/.loadout/agents/careful.md": "x",
      "~/.loadout/agents/reader.md": "---\nskills: lore\n---\nx",
      "~/.loadout/skills/lore/SKILL.md": "---\nname: lore\ndescription: d\n---\nTHE LORE",
    },
    { allow: ["team"] },
  );
  expect(s.model.heard.map(({ text }) => text).join()).not.toContain("THE LORE");
});
