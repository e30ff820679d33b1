import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { valueHash } from "../../src/system/hash.ts";
import { ALL_TOOLS, hub, json, ONE_OF_EACH, skill } from "../support/items.ts";
import { CLI, type Files, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const PRIVATE = "PRIVATE-TEXT\n";
const OUTSIDE: Files = {
  "~/outside/file.md": PRIVATE,
  "~/outside/config.json": json({ note: PRIVATE, mcpServers: { theirs: { command: PRIVATE } } }),
  "~/outside/servers.yaml": `theirs: { command: ${PRIVATE} }`,
  "~/outside/deploy/SKILL.md": skill("deploy", PRIVATE),
};
const to = (name = "") => ({ link: `../../outside/${name}` });
const out = (name = "") => ({ link: `~/outside/${name}` });
const claim = (path: string, item = "rule/gone") => `${path}\t-\t${item}\t${valueHash(PRIVATE)}\n`;

const HOSTILE: Record<string, Files> = {
  "a tool's folder that is a link": { ".claude": out(), ".agents/skills": out() },
  "a config file that is a link": { ".mcp.json": to("config.json"), "AGENTS.md": to("file.md") },
  "a skill's copy that is a link": { ".claude/skills/deploy": out("deploy") },
  "a folder in a skill's copy that is a link": {
    ".claude/skills/deploy/scripts": out(),
    ".claude/skills/deploy/SKILL.md": out("file.md"),
  },
  "hub items that are links": {
    ".loadout/rules/x.md": out("file.md"),
    ".loadout/skills/x": out("deploy"),
    ".loadout/mcp/x.yaml": out("servers.yaml"),
  },
  "links inside a hub skill": {
    ".loadout/skills/deploy/x": out("file.md"),
    ".loadout/skills/deploy/y": { link: "../../../../../outside" },
  },
  "a ledger that is a link": { ".loadout/owned": out("file.md") },
  "a link to a file that is not there yet": { ".cursor/mcp.json": out("new.json") },
  "a link into .git": { ".git/hooks/keep": "", ".claude/commands": { link: "../.git/hooks" } },
  "ledger lines that lead out": {
    ".loadout/owned": [
      "../../outside/file.md",
      "~/outside/file.md",
      ".claude/rules/../../../../outside/file.md",
      ".claude/rules/out/file.md",
    ]
      .map((path) => claim(path))
      .join(""),
    ".claude/rules/out": out(),
  },
  "ledger lines for files that are no tool's": {
    "src/main.md": PRIVATE.toLowerCase(),
    ".loadout/owned": `src/main.md\t-\trule/gone\t${valueHash(PRIVATE.toLowerCase())}\n`,
  },
};

const cloned = (files: Files) =>
  machine({ ...OUTSIDE, ...hub(".loadout", ALL_TOOLS, ONE_OF_EACH), "src/keep": "", ".git/HEAD": "", ...files });

describe.each(Object.entries(HOSTILE))("%s", (_name, files) => {
  test("is reported, and reaches nothing outside the project", () => {
    const m = cloned(files);
    const guarded = () => ["~/outside", ".git", "src"].map((path) => m.snapshot(path, { times: true }));
    const before = guarded();
    const outputs = ["diff", "status", "sync", "sync --force", "adopt", "undo --all --force"].map((command) => {
      const { output } = m.run(command);
      expect(m.filesWith("PRIVATE-TEXT").filter((path) => !path.startsWith("~/outside/"))).toEqual([]);
      return output;
    });
    expect(guarded()).toEqual(before);
    expect(outputs.join()).not.toContain("PRIVATE-TEXT");
    expect(outputs[2]).toMatch(/^(error|warning|conflict) /m);
  });
});

describeWith(["strace"], "a hostile project", () => {
  test.each(Object.entries(HOSTILE))("with %s has nothing outside it opened", (_name, files) => {
    const m = cloned(files);
    const log = `${m.root}/trace`;
    const script = 'for command in "sync --force" adopt status; do "$0" "$1" $command; done; true';
    const traced = [
      "-f",
      "--seccomp-bpf",
      "-y",
      "-o",
      log,
      "-e",
      "trace=open,openat",
      "sh",
      "-c",
      script,
      process.execPath,
      CLI,
    ];
    execFileSync("strace", traced, { cwd: m.project, env: m.env, stdio: "ignore" });
    const opened = readFileSync(log, "utf8").split("\n");
    expect(opened.some((line) => line.includes(`<${CLI}>`))).toBe(true);
    expect(opened.filter((line) => line.includes(`<${m.path("~/outside")}`))).toEqual([]);
  });
});

test("a hub that is itself a link out of the project is refused", () => {
  const m = machine({
    "~/outside/rules/x.md": PRIVATE,
    "~/outside/loadout.yaml": "targets: [codex]\n",
    ".loadout": out(),
  });
  expect(m.json("sync", 1).errors).toMatchObject([{ message: expect.stringContaining("out of the project") }]);
  expect(m.has("AGENTS.md")).toBe(false);
});

test("names and values stay text in every format", () => {
  const name = 'a"] \\ ../[x.y]#';
  const args = ['"""', "'''", "line\nbreak", "$(touch x)", "\u2028\u007f", "*/ // #", "$& $1"];
  const m = machine(
    hub(".loadout", ALL_TOOLS, { "mcp/servers.yaml": JSON.stringify({ [name]: { command: "srv", args } }) }),
  );
  m.json("sync");
  expect(m.config(".mcp.json").mcpServers).toEqual({ [name]: { command: "srv", args } });
  expect(Object.values(m.config(".codex/config.toml").mcp_servers)).toEqual([{ command: "srv", args }]);
  expect(m.json("sync").changes).toEqual([]);
  m.remove(".loadout/mcp");
  m.json("sync");
  expect(Object.keys(m.snapshot(".", { skip: [".loadout"] }))).toEqual([""]);
});

test("a project's text cannot drive the terminal", () => {
  const m = machine(
    hub(".loadout", "claude-code", { "mcp/a.yaml": 'a: { command: "evil\\e[2K\\rfine", description: "x\\e[8m" }\n' }),
  );
  expect(["diff", "sync", "list", "trust"].map((command) => m.run(command).output).join()).not.toMatch(/[^\P{Cc}\n]/u);
});

test.each([".loadout/owned", ".loadout/rules/r.md", ".claude/commands/fix.md", "AGENTS.md"])(
  "%s as a link to the project's own .env neither shows, copies nor changes it",
  (path) => {
    const m = machine({
      ...hub(".loadout", ALL_TOOLS, ONE_OF_EACH),
      ".env": PRIVATE,
      [path]: { link: "~/work/app/.env" },
    });
    const outputs = ["diff", "adopt", "sync --force", "eject"].map((command) => m.run(command).output);
    expect(outputs.join()).not.toContain("PRIVATE-TEXT");
    expect([m.filesWith("PRIVATE-TEXT"), m.read(".env")]).toEqual([["~/work/app/.env"], PRIVATE]);
  },
);
