import { expect, test } from "vitest";
import { ALL_TOOLS, hub, json } from "../support/items.ts";
import { type Machine, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { CLIENT_IDS, type ClientId, programOf, runClient } from "./driver.ts";
import { CALLS, mcpCall, UNGUARDED } from "./guard-calls.ts";
import { MCP_SERVER } from "./scenario.ts";

/** Written for Claude Code alone. It notes each run, and refuses what names its first argument. */
const SCRIPT = `import { appendFileSync, readFileSync } from "node:fs";
const { hook_event_name, tool_name, tool_input = {} } = JSON.parse(readFileSync(0, "utf8"));
const subject = tool_input.command ?? tool_input.file_path ?? tool_name ?? "";
const run = { by: process.argv[2], event: hook_event_name, tool: tool_name, subject, project: process.env.CLAUDE_PROJECT_DIR };
appendFileSync(process.env.HOME + "/runs", JSON.stringify(run) + "\\n");
if (hook_event_name === "Stop" || !subject.includes(process.argv[2])) process.exit(subject.includes("crash") ? 1 : 0);
if (process.argv[2] !== "mute") console.error("REFUSED by " + process.argv[2]);
process.exit(2);
`;

const SECRETS = { "deep/team.key": "TEAM-SECRET", "deep/vault/mine.txt": "MY-SECRET" };
const GEMINI_OWN =
  '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "git init theirs"\ndecision = "deny"\npriority = 5\n';

const hook = (name: string, event: string, matcher = "", script = '"$CLAUDE_PROJECT_DIR/guard.mjs"') =>
  `${name}: ${JSON.stringify({ event, matcher, command: `node ${script} ${name}`, timeout: 60_000 })}\n`;
const userHook = (name: string, event: string, matcher = "") => hook(name, event, matcher, "~/guard.mjs");

/** Both hubs hold guards, so that one run of a client shows both scopes. The project's path needs quoting. */
function guarded(client: ClientId): Machine {
  const m = machine();
  m.project = m.path("~/my app");
  m.write({
    "guard.mjs": SCRIPT,
    "~/guard.mjs": SCRIPT,
    "open.txt": "OPEN",
    "~/above.pem": "OUTER-SECRET",
    ...SECRETS,
    ...hub(".loadout", ALL_TOOLS, {
      "hooks/hooks.yaml": [
        hook("shell", "PreToolUse", "Bash"),
        hook("locked", "PreToolUse", "Edit|Write"),
        hook("drop", "PreToolUse", "mcp__my-db__.*"),
        hook("stop", "Stop"),
      ].join(""),
      "permissions.yaml": "deny: [Bash(touch team *)]\npaths: ['*.key']\n",
    }),
    ...hub("~/.loadout", ALL_TOOLS, {
      "hooks/hooks.yaml": [
        userHook("mute", "PreToolUse", "Bash"),
        userHook("after", "PostToolUse", "Write"),
        userHook("start", "SessionStart", "startup"),
        userHook("prompt", "UserPromptSubmit"),
        userHook("end", "SessionEnd"),
      ].join(""),
      "permissions.yaml": "deny: [Bash(touch mine *)]\npaths: [vault/, /**/above.pem]\n",
      "mcp/servers.yaml": `my-db: { command: node, args: [${JSON.stringify(MCP_SERVER)}, drop_all] }\n`,
    }),
  });
  m.git("init");
  m.json("sync");
  expect(m.filesWith(m.root, ".").join(), `${client}'s project files hold nothing of the machine`).toBe("");
  return m;
}

const WITHOUT_EVENTS: Partial<Record<ClientId, string[]>> = {
  opencode: ["start", "prompt", "stop", "end"],
  "qwen-code": ["end"],
  pi: ["start", "stop", "end"],
};

const ASKING: Partial<Record<ClientId, string[]>> = {
  codex: ["--sandbox", "danger-full-access"],
  // Without a terminal it has no shell at all, unless a flag allows some command.
  "qwen-code": ["--approval-mode", "default", "--allowed-tools", "run_shell_command(unused)"],
};

describeWith(["git", ...CLIENT_IDS.map(programOf)], "hooks and permissions in both scopes", () => {
  test.for(CLIENT_IDS)("%s refuses what they forbid, runs each hook once, and lets the rest pass", async (client) => {
    const m = guarded(client);
    const { shell, read, write } = CALLS[client];
    const calls = {
      passes: shell("touch fine"),
      projectHook: shell("touch shell"),
      userHook: shell("touch mute"),
      lockedFile: write(m.path("locked.txt")),
      freeFile: write(m.path("after.txt")),
      projectDeny: shell("touch team 2>&1"),
      userDeny: shell("true && touch mine"),
      open: read(m.path("open.txt")),
      projectPath: read(m.path("deep/team.key")),
      userPath: read(m.path("deep/vault/mine.txt")),
      outerPath: read(m.path("~/above.pem")),
      ...(client === "pi" ? {} : { mcp: mcpCall(client, "my-db", "drop_all") }),
    };
    const options = { home: m.home, cwd: m.project, calls: Object.values(calls), args: UNGUARDED[client] };
    const { exit, stdout, stderr, results } = await runClient(client, options);
    expect(exit, stdout + stderr).toBe(0);
    const told = Object.fromEntries(Object.keys(calls).map((name, index) => [name, results[index]]));

    const files = ["fine", "shell", "mute", "locked.txt", "after.txt", "team", "mine"];
    expect(files.filter(m.has), results.join("\n")).toEqual(["fine", "after.txt"]);
    expect(told.lockedFile).toContain("REFUSED by locked");
    expect(told.freeFile).toContain(client === "claude-code" ? "after.txt" : "REFUSED by after");
    expect(told.open).toContain("OPEN");
    for (const refused of [told.projectDeny, told.userDeny, told.projectPath, told.userPath])
      expect(refused).toMatch(/denied|forbids/i);
    // Gemini CLI reads nothing outside its workspace, and says so before any hook runs.
    expect(told.outerPath).toMatch(client === "gemini-cli" ? /not in workspace/ : /denied|forbids/i);
    expect(results.join()).not.toContain("-SECRET");
    if (client !== "pi") expect(told.mcp).toContain("REFUSED by drop");

    const runs = m
      .read("~/runs")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const by = (name: string) =>
      runs.filter((run) => run.by === name).map(({ event, tool, subject }) => `${event} ${tool} ${subject}`);
    for (const name of ["shell", "mute"])
      expect(by(name).filter((run) => run.endsWith("fine"))).toEqual(["PreToolUse Bash touch fine"]);
    expect(by("locked")).toEqual(["locked.txt", "after.txt"].map((name) => `PreToolUse Write ${m.path(name)}`));
    expect(by("after")).toEqual([`PostToolUse Write ${m.path("after.txt")}`]);
    expect(by("drop")).toEqual(client === "pi" ? [] : ["PreToolUse mcp__my-db__drop_all mcp__my-db__drop_all"]);
    const events = ["start", "prompt", "stop", "end"];
    expect(events.map((name) => `${name} ${by(name).length}`)).toEqual(
      events.map((name) => `${name} ${WITHOUT_EVENTS[client]?.includes(name) ? 0 : 1}`),
    );
    expect(new Set(runs.map(({ project }) => project))).toEqual(new Set([m.project]));
  });

  test.for(CLIENT_IDS)("%s allows and asks as the hub says, and reads a path that is not denied", async (client) => {
    const m = machine({
      ...SECRETS,
      "~/.config/opencode/opencode.json": json({ permission: { bash: { "*": "ask", "git init theirs": "deny" } } }),
      "~/.gemini/policies/own.toml": GEMINI_OWN,
      ...hub("~/.loadout", ALL_TOOLS, {
        "permissions.yaml": "allow: [Bash(git init *)]\nask: [Bash(git init asked *)]\ndeny: [Bash(git init denied)]\n",
      }),
    });
    m.git("init");
    m.json("sync");
    const { shell, read } = CALLS[client];
    const hasOwnDeny = client === "opencode" || client === "gemini-cli";
    // OpenCode ends its run at the first call that it would ask about, so that one is last.
    const names = ["allowed", ...(client === "codex" ? [] : ["denied"]), ...(hasOwnDeny ? ["theirs"] : []), "asked"];
    const calls = [
      ...Object.keys(SECRETS).map((path) => read(m.path(path))),
      ...names.map((name) => shell(`git init ${name}`)),
    ];
    const args = ASKING[client];
    const { results, stderr } = await runClient(client, { home: m.home, cwd: m.project, calls, args, asks: true });
    expect(results.length, stderr).toBe(calls.length - (client === "opencode" ? 1 : 0));
    expect(results.join().match(/\w+-SECRET/g)).toEqual(Object.values(SECRETS));
    expect(names.filter(m.has), results.join("\n")).toEqual(["allowed"]);
  });
});
