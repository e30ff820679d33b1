import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { programOf, runClient } from "../clients/driver.ts";
import { MCP_SERVER, proofOf } from "../clients/scenario.ts";
import { agent, skill, token } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const HUB = {
  "~/.loadout/skills/pdf/SKILL.md":
    "---\r\nname: pdf\r\ndescription: SKILL_MARK, for PDF files.\r\n---\r\nRead it.\r\n",
  "~/.loadout/skills/pdf/run.sh": { text: "#!/bin/sh\n", mode: 0o755 },
  "~/.loadout/skills/pdf/logo.bin": Buffer.from([0, 255, 13, 10]),
  "~/.loadout/rules/pdf.md": "---\ndescription: RULE_MARK, on style.\n---\nUse tabs.\n",
  "~/.loadout/agents/team/reviewer.md":
    "---\ndescription: AGENT_MARK reviews.\ntools: Read\noverrides:\n  codex: { model: x }\n---\nReview.\n",
  "~/.loadout/commands/git/commit.md": "---\ndescription: Commit\n---\nCOMMAND_MARK $ARGUMENTS\n",
  "~/.loadout/hooks/a.yaml": "greet:\n  event: SessionStart\n  command: echo HOOK_MARK\n  timeout: 9500\n",
  "~/.loadout/mcp/a.yaml": `fixture:\n  command: node\n  args: [${JSON.stringify(MCP_SERVER)}]\n  env: { FIXTURE_TOKEN: "\${secret:fixture-key}" }\n`,
};

test("a plugin holds skills byte for byte, and no secret", () => {
  const m = machine({
    ...HUB,
    "~/.loadout/mcp/b.yaml": `web:\n  url: https://example.com/mcp\n  auth: bearer ${token()}\n`,
    "~/.loadout/skills/leak/SKILL.md": skill("leak"),
    "~/.loadout/skills/leak/notes.txt": token(),
    "~/.loadout/agents/leak.md": agent("leak", "", token()),
  });
  m.run("secret set fixture-key", { input: "stored-value" });
  const expected = m.snapshot("~/.loadout/skills/pdf");
  m.write({ "~/.loadout/skills/pdf/.env": "A=private-value" });
  const report = m.json("export --format plugin --out My_Kit", 1);
  expect(report.errors.map(({ path }: any) => path)).toEqual(
    ["skills/leak/notes.txt", "agents/leak.md"].map((path) => m.path(`~/.loadout/${path}`)),
  );
  expect(report.losses).toMatchObject([{ item: "rule/pdf", target: "plugin", field: "activation" }]);
  expect(m.snapshot("My_Kit/skills/pdf")).toEqual(expected);
  expect(m.read("My_Kit/skills/pdf-2/SKILL.md")).toContain("Use tabs.");
  for (const secret of [token(), "stored-value", "private-value"]) expect(m.filesWith(secret, "My_Kit")).toEqual([]);
  expect(JSON.stringify(report)).not.toContain(token());
  expect(m.config("My_Kit/.mcp.json").mcpServers).toMatchObject({
    fixture: { env: { FIXTURE_TOKEN: "${FIXTURE_KEY}" } },
    web: { type: "http", headers: { Authorization: "Bearer ${WEB_AUTHORIZATION}" } },
  });
  expect(m.config("My_Kit/hooks/hooks.json")).toEqual({
    hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo HOOK_MARK", timeout: 10 }] }] },
  });
  expect(m.config("My_Kit/.claude-plugin/marketplace.json").plugins).toMatchObject([{ name: "my-kit", source: "./" }]);
});

test("--force replaces a plugin's items, and keeps what its author added", () => {
  const m = machine({ ...HUB, "other/skills/mine/SKILL.md": skill("mine") });
  m.json("export --format plugin --name kit");
  m.write({ "kit/README.md": "Mine", "kit/hooks/run.sh": "" });
  m.edit("kit/.claude-plugin/plugin.json", "{", '{"version": "2.0.0",');
  const before = m.snapshot("kit");
  expect(m.json("export skill/pdf --format plugin --out kit", 1).errors[0].hint).toContain("--force");
  expect(m.snapshot("kit")).toEqual(before);
  m.json("export skill/pdf --format plugin --out kit --force");
  expect(
    ["README.md", "hooks/run.sh", "skills/pdf", "skills/pdf-2", ".mcp.json"].map((path) => m.has(`kit/${path}`)),
  ).toEqual([true, true, true, false, false]);
  expect(m.config("kit/.claude-plugin/plugin.json")).toMatchObject({ name: "kit", version: "2.0.0" });
  m.json("export skill/pdf --format plugin --out other --force");
  expect(m.has("other/skills/mine/SKILL.md")).toBe(true);
  expect(m.run("export --format plugin --out ~/.loadout --force").code).toBe(2);
});

describeWith([programOf("claude-code")], "the real Claude Code", () => {
  test("validates the plugin, installs it from its own marketplace, and uses every kind", async () => {
    const m = machine(HUB);
    m.json("export --format plugin --out ~/kit");
    const env = { ...m.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
    const kit = m.path("~/kit");
    for (const args of [
      ["validate", kit],
      ["validate", `${kit}/.claude-plugin/plugin.json`],
      ["marketplace", "add", kit],
      ["install", "kit@kit"],
    ]) {
      const { status, stdout, stderr } = spawnSync(programOf("claude-code"), ["plugin", ...args], {
        cwd: m.project,
        env,
        encoding: "utf8",
      });
      expect(status, stdout + stderr).toBe(0);
    }
    const command = { name: "kit:git:commit", args: "now" };
    const turn = await runClient("claude-code", {
      home: m.home,
      cwd: m.project,
      command,
      env: { FIXTURE_KEY: "from-env" },
    });
    for (const mark of ["SKILL_MARK", "RULE_MARK", "AGENT_MARK", "COMMAND_MARK now", "HOOK_MARK", proofOf("from-env")])
      expect(turn.text.includes(mark), mark).toBe(true);
  });
});
