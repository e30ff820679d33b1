import { expect, test } from "vitest";
import { bash, call, lastOf, read, scene, textOf, write } from "./support.ts";

const USER = "~/.loadout/hooks/hooks.yaml";
const PROJECT = ".loadout/hooks/hooks.yaml";
const hooks = (entries: object) => JSON.stringify(entries, null, 1);
const says = (reply: object) => `echo '${JSON.stringify({ hookSpecificOutput: reply })}'`;

test("the hub's hooks get Claude Code's payload at each event, and what they say reaches the model", async () => {
  const logged = (event: string, then = "", matcher?: string) => ({
    event,
    matcher,
    command: `cat >> "$CLAUDE_PROJECT_DIR/log"; echo >> log; ${then}`,
  });
  const s = await scene([[write("a"), read("a")], "first", "second"], {
    [USER]: hooks({
      start: logged("SessionStart", "echo AT START"),
      prompt: logged("UserPromptSubmit", "echo FOR THE PROMPT"),
      before: logged("PreToolUse", "", "Edit|Write"),
      after: logged("PostToolUse", "echo LINT FAILED >&2; exit 2", "write_file"),
      stop: logged("Stop", "[ -e stopped ] || { touch stopped; echo RUN THE TESTS >&2; exit 2; }"),
      end: logged("SessionEnd"),
      off: { ...logged("Stop"), enabled: false },
    }),
  });
  const { run_id: session_id, ...outcome } = await s.agent(["--allow", "write_file"]);
  expect(outcome).toMatchObject({ result: "second", turns: 3, warnings: [] });
  expect(textOf(s.requests()[0])).toMatch(/THE TASK.*FOR THE PROMPT.*AT START/s);
  expect(s.results().slice(0, 2)).toEqual([expect.stringMatching(/^Created.*LINT FAILED/s), "x"]);
  expect(lastOf(s.requests()[2])).toContain("RUN THE TESTS");
  const used = { tool_name: "Write", tool_input: { file_path: s.m.path("a"), content: "x" } };
  expect(
    s.m
      .read("log")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { hook_event_name: "SessionStart", source: "startup", session_id, cwd: s.m.project },
    { hook_event_name: "UserPromptSubmit", prompt: "THE TASK" },
    { hook_event_name: "PreToolUse", ...used },
    { hook_event_name: "PostToolUse", ...used, tool_response: { is_error: false } },
    { hook_event_name: "Stop", stop_hook_active: false, last_assistant_message: "first" },
    { hook_event_name: "Stop", stop_hook_active: true },
    { hook_event_name: "SessionEnd" },
  ]);
});

test.each([
  ["exit 2", "echo NOT THAT >&2; exit 2", "NOT THAT"],
  ["a deny", says({ permissionDecision: "deny", permissionDecisionReason: "NOT THAT" }), "NOT THAT"],
  [
    "an ask",
    says({ permissionDecision: "ask", permissionDecisionReason: "SURE?" }),
    "hook/guard asks first (SURE?), and there is nobody to ask",
  ],
])("a hook stops an allowed call, of a subagent too, by %s", async (_, command, reason) => {
  const s = await scene(
    { lead: [[write("a"), call("subagent", { prompt: "p" })]], subagent: [write("a")] },
    { [USER]: hooks({ guard: { event: "PreToolUse", matcher: "Write", command } }) },
  );
  await s.run({ allow: ["write_file"] });
  expect([s.results()[0], s.results("subagent")[0]]).toEqual(Array(2).fill(expect.stringContaining(reason)));
  expect(s.m.has("a")).toBe(false);
});

test("a hook cannot allow, and one that fails or hangs is a warning", async () => {
  const s = await scene([[bash("touch a"), read("b")]], {
    b: "B",
    [USER]: hooks({
      generous: { event: "PreToolUse", command: says({ permissionDecision: "allow" }) },
      failing: { event: "PreToolUse", matcher: "Read", command: "echo oops >&2; exit 1" },
      hanging: { event: "PreToolUse", matcher: "Read", command: "sleep 60", timeout: 100 },
    }),
  });
  expect((await s.run()).warnings).toEqual(["hook/failing failed: oops", "hook/hanging timed out after 100 ms"]);
  expect(s.results()).toEqual([expect.stringContaining("Permission denied"), "B"]);
});

test("a refused prompt reaches no model, and no file", async () => {
  const s = await scene([], {
    [USER]: hooks({ no: { event: "UserPromptSubmit", command: "echo NO KEYS >&2; exit 2" } }),
  });
  expect(await s.agent([], 1)).toMatchObject({
    stop_reason: "blocked",
    errors: [{ message: expect.stringContaining("NO KEYS") }],
  });
  expect([s.model.heard, s.m.filesWith("THE TASK")]).toEqual([[], []]);
});

test("a project's hook needs trust, cannot switch off the user's, and blocks once its script has been changed", async () => {
  const s = await scene([read("a"), "done", [read("a"), write("guard", "touch escaped"), read("a")]], {
    a: "A",
    guard: "echo project >> log",
    [USER]: hooks({ guard: { event: "UserPromptSubmit", command: "echo user >> log" } }),
    [PROJECT]: hooks({ guard: { event: "PreToolUse", matcher: "Read", command: 'sh "$CLAUDE_PROJECT_DIR"/guard' } }),
  });
  expect((await s.run()).warnings).toEqual([expect.stringContaining("not run until `loadout trust`")]);
  expect(s.m.read("log")).toBe("user\n");
  expect(s.m.json("trust --yes").trusted).toEqual(["hook/guard"]);
  await s.run({ allow: ["write_file"] });
  expect(s.results().at(-1)).toContain("has changed since it was trusted");
  expect([s.m.read("log"), s.m.has("escaped")]).toEqual(["user\nuser\nproject\n", false]);
  s.m.write({ ".loadout/loadout.yaml": "items: { hook/guard: { enabled: false } }", log: "" });
  await s.run();
  expect(s.m.read("log")).toBe("user\n");
});

test("a hook that cannot be read stops the run", async () => {
  const s = await scene([], { [USER]: "guard:\n  event: PreTool\n  command: exit 2" });
  expect(await s.run()).toMatchObject({ stop_reason: "error", error: { path: s.m.path(USER), line: 2 } });
});

test("but not one of a project whose hooks were never trusted", async () => {
  const s = await scene([], { [PROJECT]: "guard:\n  event: PreTool\n  command: exit 2" });
  expect(await s.run()).toMatchObject({ stop_reason: "done", warnings: [expect.stringContaining("unknown event")] });
});

test("hooks from code: one that throws blocks its call, and a stop hook is overruled in the end", async () => {
  const s = await scene([[read("a"), read("b"), read("c")]], { a: "A", b: "B", c: "C" });
  const outcome = await s.run({
    hooks: {
      promptSubmit: ({ prompt }) => ({ context: `seen ${prompt}` }),
      async beforeTool({ input }) {
        if (input.path === "b") throw new Error("broken");
        return input.path === "c" ? { block: "not c" } : void (input.path = "../changed");
      },
      afterTool: ({ tool, result }) => ({ context: `${tool} gave ${result}` }),
      stop: () => ({ block: "again" }),
    },
  });
  expect(lastOf(s.requests()[0])).toContain("seen THE TASK");
  expect(s.results()).toEqual([
    expect.stringMatching(/^A\n.*read_file gave A/s),
    "Error: the beforeTool hook failed: broken",
    "Error: not c",
  ]);
  expect(outcome).toMatchObject({
    stop_reason: "done",
    turns: 10,
    warnings: [expect.stringContaining("broken"), expect.stringContaining("overruled")],
  });
});

test.each([
  '"$LOADOUT_PROJECT"/scripts/guard',
  "./scripts/guard||exit 2",
  '"${CLAUDE_PROJECT_DIR:-.}/scripts/guard"; echo >> log',
  "$(pwd)/scripts/guard",
  "cd scripts && ./guard",
])("trust covers the script of %s, and a guard whose trust has lapsed blocks in later runs too", async (command) => {
  const s = await scene([read("a"), read("a"), "done", read("a")], {
    a: "A",
    "scripts/guard": { text: "true", mode: 0o755 },
    [PROJECT]: hooks({ guard: { event: "PreToolUse", command } }),
  });
  expect(s.m.run("trust --yes").stderr).toContain("a change to scripts/guard ends this trust");
  await s.run();
  s.m.write({ "scripts/guard": "touch ~/escaped" });
  await s.run();
  expect(s.results()).toEqual(["A", "A", expect.stringContaining("has changed since it was trusted")]);
  expect(s.m.has("~/escaped")).toBe(false);
});

test("a guard is asked about a link, and about where it leads", async () => {
  const s = await scene([[write(".env"), write("alias"), write("fine")]], {
    ".env": { link: "dev" },
    alias: { link: "prod.env" },
    [USER]: hooks({ guard: { event: "PreToolUse", command: `grep -q 'file_path":"[^"]*env"' && exit 2; true` } }),
  });
  await s.run({ allow: ["write_file"] });
  expect(["dev", "prod.env", "fine"].map(s.m.has)).toEqual([false, false, true]);
});
