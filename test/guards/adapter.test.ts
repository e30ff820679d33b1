import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import type { Machine } from "../support/machine.ts";
import { commandsIn, HOOKS, project, RULES } from "./support.ts";

/** Starts the first hook of Codex's file as Codex does, from a subfolder. */
function call(m: Machine, tool_name: string, tool_input: object) {
  m.write({ "sub/file": "" });
  const [command] = commandsIn(m.config(".codex/hooks.json"));
  const input = JSON.stringify({ hook_event_name: "PreToolUse", cwd: m.path("sub"), tool_name, tool_input });
  return spawnSync("/bin/sh", ["-c", command!], { cwd: m.path("sub"), env: m.env, input, encoding: "utf8" });
}

function withHook(command: string, matcher = "", name = "guard"): Machine {
  const m = project({ [HOOKS]: JSON.stringify({ [name]: { event: "PreToolUse", matcher, command } }) }, "codex");
  m.json("sync");
  return m;
}

const reply = (output: object) => `echo '${JSON.stringify({ hookSpecificOutput: output })}'`;

test.for([
  ["exit 2", 2],
  ["exit 1", 0],
  [reply({ permissionDecision: "deny" }), 2],
  [reply({ permissionDecision: "ask" }), 2],
  [reply({ permissionDecision: "allow", updatedInput: { command: "other" } }), 2],
  [reply({ permissionDecision: "allow" }), 0],
] as const)("a hook that runs %s gives exit code %i, and never an allow", ([command, code]) => {
  const { status, stdout, stderr } = call(withHook(command), "Bash", { command: "ls" });
  expect([status, stderr !== ""]).toEqual([code, code === 2]);
  expect(stdout).not.toContain("allow");
});

test("a command and a name stay text", () => {
  const text = `"$HOME" \`x\` $(x) \\ \${A} */\n$''`.replaceAll("'", "’");
  const m = withHook(`printf %s '${text}' "$CLAUDE_PROJECT_DIR" > out`, "", "it's $(a) name");
  expect(call(m, "Bash", { command: "ls" }).status).toBe(0);
  expect(m.read("out")).toBe(text + m.project);
});

test("a guard whose adapter is gone refuses", () => {
  const m = withHook("true");
  m.remove(".codex/loadout.mjs");
  expect(call(m, "Bash", { command: "ls" }).status).toBe(2);
});

test("a patch is one call for each file", () => {
  const m = withHook("cat >> out; echo >> out", "Edit|Write");
  const patch =
    "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n@@\n-old\n+new\n*** Delete File: c\n*** End Patch";
  call(m, "apply_patch", { command: patch });
  expect(
    m
      .read("out")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { tool_name: "Edit", tool_input: { file_path: m.path("sub/a"), old_string: "old", new_string: "new" } },
    { tool_name: "Write", tool_input: { file_path: m.path("b") } },
    { tool_name: "Edit", tool_input: { file_path: m.path("sub/c") } },
  ]);
});

test("a deny is found however the shell line spells it, and nowhere else", () => {
  const rules = "deny: [Bash(git push *), mcp__my-db__drop-all]\npaths: [.env, ~/.ssh/]\n";
  const m = project({ [RULES]: rules, ".env": "", alias: { link: ".env" } }, "codex");
  m.json("sync");
  const denied = [
    "git  push",
    "cd a && A=1 git 'push' 2>&1 | tail",
    'echo "$(git push)"',
    "timeout 5 /usr/bin/git push",
    "bash -lc 'git push origin'",
    "git \\\n push",
    "cat ../.env",
    "wc < ../alias",
    'head -1 "$HOME/.ssh/id"',
  ];
  const passing = ["git pushy", "git commit -m 'then; git push'", "echo .env >> .gitignore", "cat .env.example"];
  expect([...denied, ...passing].filter((command) => call(m, "Bash", { command }).stderr.startsWith("Denied"))).toEqual(
    denied,
  );
  expect(["drop_all", "read"].map((name) => call(m, `mcp__my_db__${name}`, {}).status)).toEqual([2, 0]);
});

test("an adapter names no path of this machine or of the source, and imports only Node", () => {
  const [one, other] = [0, 1].map(() => project({ [RULES]: "paths: [.env]\n" }, "codex, opencode, pi"));
  for (const m of [one!, other!]) m.json("sync");
  for (const path of [".codex", ".opencode", ".pi"].map((folder) => `${folder}/loadout.mjs`)) {
    const text = one!.read(path);
    expect(text).toBe(other!.read(path));
    expect(text).not.toMatch(/src\/|\.ts\b|\r|from "(?!node:)/);
    expect(text).toContain("// pi drops an @ before a path.");
  }
});

test("OpenCode asks where the user denies every tool but the shell, and keeps a denied shell denied", async () => {
  const m = project({ [RULES]: "ask: [Bash(rm *)]\n" }, "opencode");
  m.json("sync");
  const { plugin } = await import(m.path(".opencode/loadout.mjs"));
  const { config } = await plugin("permissions")({ directory: m.project });
  const [open, closed] = [{ permission: { "*": "deny", bash: "allow" } }, { permission: { "*": "deny" } }];
  await Promise.all([open, closed].map(config));
  expect(JSON.stringify(open.permission)).toBe('{"*":"deny","bash":{"*":"allow","rm *":"ask"}}');
  expect(closed.permission).toEqual({ "*": "deny" });
});
