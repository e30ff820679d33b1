import { expect, test } from "vitest";
import { ALL_TOOLS, hub, json, token } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { CLAUDE, commandsIn, entry, GUARD, HOOKS, lossesOf, project, RULES } from "./support.ts";

const COPILOT = ".github/hooks/loadout-guard.json";
const outsideHub = { skip: [".loadout"] };

test("each tool gets its own event name, matcher and unit of time", () => {
  const m = project({ [HOOKS]: GUARD });
  const report = m.json("sync");
  const label = "Loadout hook guard";
  const adapted = (folder: string) => `node ${folder}/loadout.mjs hook PreToolUse 'Bash' './guard.sh' || exit 2`;
  expect(m.config(CLAUDE).hooks).toEqual({
    PreToolUse: [
      { matcher: "Bash", hooks: [{ type: "command", command: "./guard.sh", timeout: 5, statusMessage: label }] },
    ],
  });
  expect(m.config(".gemini/settings.json").hooks).toEqual({
    BeforeTool: [
      {
        matcher: "run_shell_command",
        hooks: [{ type: "command", command: adapted(".gemini"), timeout: 4500, name: label }],
      },
    ],
  });
  expect(m.config(".qwen/settings.json").hooks).toEqual({
    PreToolUse: [
      {
        matcher: "run_shell_command",
        hooks: [{ type: "command", command: adapted(".qwen"), timeout: 5, name: label }],
      },
    ],
  });
  expect(lossesOf(report)).toEqual(["codex approval", "cursor hook", "github-copilot hook"]);
  expect(report.warnings).toMatchObject([
    { path: m.path(".codex/hooks.json"), hint: expect.stringContaining("/hooks") },
  ]);
  // Both run Claude Code's copy.
  expect([COPILOT, ".cursor"].filter(m.has)).toEqual([]);
  expect(m.json("sync").changes).toEqual([]);
  expect(m.json("status").targets.find(({ id }: any) => id === "copilot-cli").items).toEqual(["hook/guard"]);
});

test("Cursor gets its own copy where Claude Code has none, and keeps its version for other hooks", () => {
  const m = project({ [HOOKS]: GUARD }, "cursor");
  m.json("sync");
  const command = "node .cursor/loadout.mjs hook PreToolUse 'Bash' './guard.sh' || exit 2";
  const ours = { command, matcher: "Shell", timeout: 5 };
  expect(m.config(".cursor/hooks.json")).toEqual({ version: 1, hooks: { preToolUse: [ours] } });
  m.write({ ".cursor/hooks.json": json({ version: 1, hooks: { preToolUse: [ours, { command: "mine" }] } }) });
  m.remove(HOOKS);
  m.json("sync");
  expect(m.config(".cursor/hooks.json")).toEqual({ version: 1, hooks: { preToolUse: [{ command: "mine" }] } });
});

test.for([".", "~"])("a foreign hook on the same event survives, and removal restores the bytes (%s)", (top) => {
  const theirs = (event: string) => `{\r\n\t"hooks": {"${event}": [${JSON.stringify(entry("Bash", "theirs"))}]}\r\n}`;
  const dir = top === "." ? ".loadout" : "~/.loadout";
  const m = machine({
    [`${top}/${CLAUDE}`]: theirs("PreToolUse"),
    [`${top}/.gemini/settings.json`]: `// mine\r\n${theirs("BeforeTool")}`,
    ...hub(dir, ALL_TOOLS, {
      "hooks/hooks.yaml": `${GUARD}edits: {event: PostToolUse, matcher: Edit, command: fmt}\n`,
      "permissions.yaml": "allow: [Bash(ls *)]\nask: [Bash(rm *)]\ndeny: [Bash(git push *)]\npaths: [.env]\n",
    }),
  });
  const snapshot = () => m.snapshot(top, { skip: [dir, "~/.local"] });
  const before = snapshot();
  m.json("sync");
  expect(m.json("sync").changes).toEqual([]);
  expect(commandsIn(m.config(`${top}/${CLAUDE}`))).toEqual(["theirs", "./guard.sh"]);
  m.json("undo");
  expect(snapshot()).toEqual(before);

  m.json("sync");
  const synced = snapshot();
  m.remove(`${dir}/hooks`);
  m.remove(`${dir}/permissions.yaml`);
  m.json("sync");
  expect(snapshot()).toEqual(before);
  m.json("undo");
  expect(snapshot()).toEqual(synced);
});

test("the user's equal hook is not doubled, and outlasts the hub's", () => {
  const settings = json({ hooks: { PreToolUse: [entry("Bash", "first", "./guard.sh")] } });
  const m = project({ [HOOKS]: GUARD.replace(/ +timeout.*\n/, ""), [CLAUDE]: settings }, "claude-code, copilot-cli");
  expect(m.json("sync")).toMatchObject({ changes: [], losses: [] });
  m.write({ [HOOKS]: GUARD });
  expect(lossesOf(m.json("sync"), "claude-code")).toEqual(["claude-code hook"]);
  m.remove(HOOKS);
  m.json("sync");
  expect(m.read(CLAUDE)).toBe(settings);
});

test("a handler that was added to our entry stays, with its matcher", () => {
  const m = project({ [HOOKS]: GUARD }, "claude-code");
  m.json("sync");
  const settings = m.config(CLAUDE);
  settings.hooks.PreToolUse[0].hooks.push({ type: "command", command: "mine" });
  m.write({ [CLAUDE]: json(settings) });
  expect(m.json("sync").changes).toEqual([]);
  m.edit(HOOKS, "./guard.sh", "./new.sh");
  m.json("sync");
  expect(commandsIn(m.config(CLAUDE))).toEqual(["./new.sh", "mine"]);
  m.edit(HOOKS, "Bash", "Read");
  m.json("sync");
  expect(m.config(CLAUDE).hooks.PreToolUse).toMatchObject([entry("Bash", "mine"), entry("Read", "./new.sh")]);
  m.remove(HOOKS);
  m.json("sync");
  expect(m.config(CLAUDE).hooks.PreToolUse).toEqual([entry("Bash", "mine")]);
});

test("a hand edit is a conflict until it is forced", () => {
  const m = project({ [HOOKS]: GUARD }, "claude-code, pi");
  m.json("sync");
  const synced = m.snapshot(".");
  m.edit(CLAUDE, "./guard.sh", "./edited.sh");
  m.edit(".pi/loadout.mjs", "const TOOL", "let TOOL");
  expect(m.json("sync", 1).conflicts.map(({ item }: any) => item)).toEqual(["hook/guard", "wiring"]);
  expect(m.run("diff").stdout).toContain("./edited.sh");
  m.json("sync --force");
  expect(m.snapshot(".")).toEqual(synced);
});

test("Copilot CLI never has two live copies, whatever the order of narrowed runs", () => {
  const m = project({ [HOOKS]: GUARD }, "claude-code, copilot-cli");
  const live = () => {
    const handlers = m.has(CLAUDE) ? m.config(CLAUDE).hooks.PreToolUse.flatMap(({ hooks }: any) => hooks) : [];
    return handlers.filter(({ bash }: any) => !bash).length + Number(m.has(COPILOT));
  };
  const syncs = (...runs: string[]) => runs.map((flags) => (m.json(`sync ${flags}`.trim()), live()));
  expect(syncs("--targets copilot-cli", "--targets claude-code", "")).toEqual([1, 1, 1]);
  m.edit(HOOKS, "Bash", "Edit");
  expect(syncs("--targets copilot-cli", "")).toEqual([1, 1]);
  expect(m.has(COPILOT)).toBe(true);
});

test("a hook's own targets hold for Copilot CLI, and are a loss for the others that read Claude Code's file", () => {
  const m = project({ [HOOKS]: GUARD });
  m.edit(".loadout/loadout.yaml", /$/, "items:\n  hook/guard: {targets: [claude-code]}\n");
  expect(lossesOf(m.json("sync"))).toEqual(["cursor targets", "github-copilot targets"]);
  expect(m.config(CLAUDE).hooks.PreToolUse[0].hooks[0]).toMatchObject({ command: "./guard.sh", bash: "exit 0" });
  expect(Object.keys(m.snapshot(".", outsideHub))).toEqual(["", ".claude", CLAUDE]);
});

test("what cannot work in a tool is a loss, and is not written", () => {
  const hooks = "a: {event: PreCompact, command: x}\nb: {event: PreToolUse, matcher: Read, command: x}\n";
  const m = project({ [HOOKS]: hooks }, "codex, cursor, windsurf");
  const report = m.json("sync");
  expect(report.changes).toEqual([]);
  expect(lossesOf(report)).toEqual([
    "codex event",
    "cursor event",
    "windsurf hook",
    "codex matcher",
    "cursor matcher",
    "windsurf hook",
  ]);
});

test.for([
  ["{ // mine\n}", "ignores all of"],
  ['{"disableAllHooks": true}', "switched off"],
])("settings that silence the hook are reported: %s", ([settings, reason]) => {
  const m = project({ [HOOKS]: GUARD, [CLAUDE]: settings! }, "claude-code");
  expect(m.json("sync").losses).toMatchObject([{ field: "settings", reason: expect.stringContaining(reason!) }]);
});

test("only the hub takes a hook away: not a broken file, --targets or another item's sync", () => {
  const other = "other: {event: PreToolUse, command: x}\n";
  const m = project({ [HOOKS]: GUARD + other }, "claude-code, pi");
  m.json("sync");
  const synced = m.snapshot(".", outsideHub);
  m.write({ [HOOKS]: "guard: [" });
  m.json("sync", 1);
  m.write({ [HOOKS]: other });
  m.json("sync hook/other");
  m.write({ [HOOKS]: GUARD + other, ".loadout/loadout.yaml": "targets: [claude-code]\n" });
  m.json("sync --targets claude-code");
  expect(m.snapshot(".", outsideHub)).toEqual(synced);

  m.json("sync");
  expect(m.has(".pi")).toBe(false);
  m.edit(HOOKS, "  timeout", "  enabled: false\n  timeout");
  m.json("sync");
  expect(commandsIn(m.config(CLAUDE))).toEqual(["x"]);
});

test("after eject the files stay, and a later sync doubles nothing", () => {
  const m = project({ [HOOKS]: GUARD, [RULES]: "paths: [.env]\n" });
  m.json("sync");
  const synced = m.snapshot(".", outsideHub);
  expect(m.json("eject").stillNeedLoadout).toEqual([]);
  expect(m.json("sync").changes).toEqual([]);
  expect(m.snapshot(".", outsideHub)).toEqual(synced);
});

test("a forged ledger line touches nothing but a place for guards", () => {
  const files = {
    "src/loadout-x.js": "code",
    ".pi/extensions/mine.js": "code",
    [CLAUDE]: json({ model: "x", list: ["x"] }),
  };
  const m = project({ ...files, [HOOKS]: "" });
  const lines = [
    "src/loadout-x.js\t-",
    ".pi/extensions/mine.js\t-",
    `${CLAUDE}\t-`,
    `${CLAUDE}\t/model`,
    `${CLAUDE}\t@/list#{"":"x"}`,
    `${CLAUDE}\t@/hooks/Stop#{`,
    `${CLAUDE}\t@/hooks/Stop#null`,
  ].flatMap((line) => ["hook/x", "permissions"].map((item) => `${line}\t${item}\tabc\n`));
  m.write({ ".loadout/owned": lines.join("") });
  const before = m.snapshot(".", outsideHub);
  expect(m.json("sync --force").warnings.length).toBeGreaterThan(0);
  expect(m.snapshot(".", outsideHub)).toEqual(before);
});

test("a command with a literal token reaches no tool, and the hook's last copies stay", () => {
  const m = project({ [HOOKS]: GUARD });
  m.json("sync");
  const before = m.snapshot(".", outsideHub);
  m.write({ [HOOKS]: GUARD.replace("./guard.sh", `./guard.sh ${token()}`) });
  const report = m.json("sync", 1);
  expect(report.errors).toMatchObject([{ message: expect.stringContaining("has a literal token") }]);
  expect(JSON.stringify(report)).not.toContain(token());
  expect(m.snapshot(".", outsideHub)).toEqual(before);
});

test("each new command is printed once, without what may be a password", () => {
  const m = project({ [HOOKS]: "guard: {event: Stop, command: notify --token open-sesame-7}\n" });
  expect(m.run("diff").output).not.toContain("sesame");
  const { output } = m.run("sync");
  expect(output.match(/hook\/guard: notify --token \*{8}$/gm)).toHaveLength(1);
  expect(output).not.toContain("sesame");
  expect(m.run("sync").output).not.toContain("New commands");
});

test("a matcher with the names of Loadout's own agent is written in Claude Code's", () => {
  const m = project({ [HOOKS]: GUARD.replace("Bash", "bash|Bash|write_file") });
  m.json("sync");
  expect(m.config(".claude/settings.json").hooks.PreToolUse[0].matcher).toBe("Bash|Write");
});

test.for([
  ["'Edit('", "not a regular expression"],
  ["write", 'no tool is named "write"'],
  ["run_shell_command", 'no tool is named "run_shell_command"'],
  ["Shell", 'no tool is named "Shell"'],
  ["Edit|apply_patch", 'no tool is named "apply_patch"'],
  ["Bash(git push *)", "only the tool's name"],
])("a matcher that could never match is an error: %s", ([matcher, message]) => {
  const m = project({ [HOOKS]: GUARD.replace("Bash", matcher!) });
  expect(m.json("sync", 1).errors).toMatchObject([{ line: 3, message: expect.stringContaining(message!) }]);
});
