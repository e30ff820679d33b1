import { expect, test } from "vitest";
import { hub, json, ONE_OF_EACH, token } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { brief, type Found, page, withHub } from "./helpers.ts";

const program = (text = "") => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });

test("an empty machine, and one that sync has just written, have no problems", () => {
  const m = machine();
  expect(m.json("doctor")).toEqual([]);
  m.write(
    hub("~/.loadout", "claude-code, codex, opencode, gemini-cli", {
      ...ONE_OF_EACH,
      "mcp/servers.yaml": "files:\n  command: node\n",
    }),
  );
  m.json("sync");
  expect(m.json("doctor --strict")).toEqual([]);
});

test("commands of skills, servers and hooks are looked for, and none is started", () => {
  const m = withHub({
    "skills/a/SKILL.md": page("a", "dependencies:\n  commands: [present, node>=20, absent, plain]"),
    "mcp/servers.yaml":
      "ok:\n  command: present\nno:\n  command: npx -y thing\nhome:\n  command: ~/gone\noff:\n  command: absent\n  enabled: false\n",
    "hooks/hooks.yaml": [
      "fine:\n  event: Stop\n  command: A=1 \"$HOME/bin/present\" --all && echo 'a | b'; exit 0",
      "piped:\n  event: Stop\n  command: present | absent -r .x\n",
    ].join("\n"),
  });
  m.write({ "~/bin/present": program('touch "$HOME/started"'), "~/bin/plain": "not executable" });
  m.env.PATH += `:${m.path("~/bin")}`;
  const before = m.snapshot();
  const findings: Found[] = m.json("doctor", 1);
  expect(brief(findings)).toEqual(
    ["hook/piped:6", "mcp/no:4", "mcp/home:6", "skill/a:5", "skill/a:5"].map((at) => `error missing-command ${at}`),
  );
  expect(findings.map(({ message }) => /"(.*)"/.exec(message)?.[1])).toEqual([
    "absent",
    "npx -y thing",
    "~/gone",
    "absent",
    "plain",
  ]);
  expect(findings[1].hint).toContain("`args`");
  expect(m.snapshot()).toEqual(before);
});

test("unset variables and missing secrets are named, and no value is shown", () => {
  const env = [
    "${SET}",
    "${UNSET}",
    "${OPTIONAL:-x}",
    "${secret:STORED}",
    "${secret:ABSENT}",
    "${file://~/keys.env#HERE}",
    "${file://~/keys.env#GONE}",
  ];
  const m = withHub({
    "mcp/servers.yaml": `db:\n  command: node\n  env:\n${env.map((value, index) => `    V${index}: ${value}\n`).join("")}`,
  });
  m.write({ "~/keys.env": { text: "HERE=value-in-file\n", mode: 0o600 } });
  m.json("secret set STORED", 0, { input: "value-in-store" });
  m.env.SET = "value-in-env";
  const findings = m.json("doctor", 1);
  expect(brief(findings)).toEqual([
    "warning unset-variable mcp/db:5",
    "error missing-secret mcp/db:8",
    "error missing-secret mcp/db:10",
  ]);
  expect(findings[1].hint).toContain("loadout secret set ABSENT");
  expect(JSON.stringify(findings) + m.run("doctor").output).not.toContain("value-in");
});

test("with no hub: literal keys, and what the tools' own servers and skills lack", () => {
  const m = machine({
    "~/.claude.json": json({
      claudeCodeFirstTokenDate: "2030-01-01T00:00:00Z",
      mcpServers: {
        gh: { command: "node", env: { GITHUB_TOKEN: token() } },
        old: { command: "absent", env: { A: "${UNSET}" } },
      },
    }),
    "~/.claude/settings.json": json({ env: { ANTHROPIC_API_KEY: token("b"), MAX_THINKING_TOKENS: "8000" } }),
    "~/.claude/skills/mine/SKILL.md": page("mine", "dependencies: { commands: [absent] }"),
    "~/.codex/config.toml": `[mcp_servers.off]\ncommand = "absent"\nenabled = false\nargs = ["--api-key", "${token("c")}"]\n`,
    ".mcp.json": json({
      mcpServers: { docs: { type: "http", url: "https://example.com", headers: { Authorization: "Bearer ${DOCS}" } } },
    }),
  });
  m.env.DOCS = "set";
  const findings: Found[] = m.json("doctor");
  expect(findings.map(({ rule, path, line }) => `${rule} ${path.slice(m.home.length)}:${line}`)).toEqual([
    "literal-key /.claude.json:7",
    "missing-command /.claude.json:11",
    "unset-variable /.claude.json:13",
    "literal-key /.claude/settings.json:3",
    "missing-command /.claude/skills/mine/SKILL.md:4",
    "literal-key /.codex/config.toml:4",
  ]);
  const { code, output } = m.run("doctor --strict");
  expect(code).toBe(1);
  expect(JSON.stringify(findings) + output).not.toContain("1B2c3D4");
});

test("items seen twice, across folders and scopes, managed or not", () => {
  const m = withHub({ "skills/managed/SKILL.md": page("managed") }, "claude-code, codex");
  m.json("sync");
  m.write({
    ".claude/skills/managed/SKILL.md": page("managed"),
    "~/.agents/skills/twin/SKILL.md": page("twin"),
    "~/.codex/skills/twin/SKILL.md": page("twin"),
    "~/.agents/skills/linked/SKILL.md": page("linked"),
    "~/.codex/skills/linked": { link: "~/.agents/skills/linked" },
    "~/.claude/skills/apart/SKILL.md": page("apart"),
    "~/.codex/skills/apart/SKILL.md": page("apart"),
  });
  expect(m.json("doctor").map(({ severity, message }: Found) => `${severity} ${message}`)).toEqual([
    "warning skill/twin is seen twice by Codex, in ~/.agents/skills/twin and ~/.codex/skills/twin: each is listed",
    "warning skill/managed is seen twice by Claude Code, in ~/.claude/skills/managed and ~/work/app/.claude/skills/managed: the user's skill wins over the project's",
  ]);
  expect(m.json("doctor --global")).toHaveLength(1);
});

test("broken links, a linked SKILL.md and configs that cannot be parsed", () => {
  const m = machine({
    "~/.claude/agents/gone.md": { link: "~/nowhere.md" },
    "~/.claude/skills/gone": { link: "~/nowhere" },
    "~/.codex/skills/linked/SKILL.md": { link: "~/elsewhere.md" },
    "~/elsewhere.md": page("linked"),
    "~/.codex/hooks.json": "{\n  oops\n",
    "~/.codex/config.toml": 'model = "a"\n[mcp_servers.x\n',
    ".mcp.json": '{\n  "mcpServers": {\n    "a": 1 2\n}',
  });
  const findings: Found[] = m.json("doctor", 1);
  expect(
    findings.map(({ severity, rule, path, line }) => `${severity} ${rule} ${path.slice(m.home.length)}:${line}`),
  ).toEqual([
    "warning broken-link /.claude/agents/gone.md:null",
    "warning broken-link /.claude/skills/gone:null",
    "error unreadable /.codex/config.toml:2",
    "error unreadable /.codex/hooks.json:2",
    "warning linked-skill-file /.codex/skills/linked/SKILL.md:null",
    "error unreadable /work/app/.mcp.json:3",
  ]);
});
