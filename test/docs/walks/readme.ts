import { expect } from "vitest";
import { claudeSessions, server } from "../../cost/history.ts";
import { publish } from "../../sources/support.ts";
import { json, skill } from "../../support/items.ts";
import { HUB, REPLY, type Walk } from "../reader.ts";
import { DIGEST, TOOLS } from "./fixtures.ts";

export const readme: Walk = async (reader) => {
  const { m } = reader;
  m.write({
    ...TOOLS,
    ...claudeSessions(m, { count: 1 }),
    "~/.claude/skills/pdf/SKILL.md": skill("pdf"),
    "~/.claude.json": json({ mcpServers: { handbook: server("handbook") } }),
    "~/.rulesync/rules/style.md": "Write short sentences.\n",
    ".claude/commands/fix.md": "Fix $ARGUMENTS.\n",
    "big.json": json({ text: "A line of the log.\n".repeat(2000) }),
  });
  m.git("init -q");
  publish(m, "owner/repo", { "SKILL.md": skill("changelog", "Write the release notes.") });
  const provider = await reader.provider();
  reader.substitute({
    // On a terminal, `add` asks.
    "add owner/repo": "add owner/repo --yes",
    "NAME -- COMMAND": `gauges -- node ${server("handbook").args.join(" ")}`,
    "render NAME": "render digest",
    "--model M": "--model deepseek/deepseek-chat",
  });

  await reader.type("loadout ui", /http:\/\/127\.0\.0\.1:\d+\/\?link=/);
  await reader.type("loadout cost", /Claude Code .* tokens on every request[^]*skill\/pdf/);
  await reader.type("loadout optimize", /off:mcp\/handbook[^]*Nothing was changed/);
  expect(m.has(HUB)).toBe(false);

  const before = m.snapshot("~/.codex");
  await reader.type("loadout adopt", "Adopted 2 items");
  await reader.type("loadout diff", "+How to pdf.");
  expect(m.snapshot("~/.codex")).toEqual(before);
  await reader.type("loadout sync", /Codex +1 skill, 1 MCP server added/);
  expect(m.config("~/.codex/config.toml").mcp_servers.handbook.command).toBe("node");
  await reader.type("loadout undo", "Took back the sync");
  expect(m.snapshot("~/.codex")).toEqual(before);

  await reader.type("loadout adopt --from rulesync", "rule/style");
  await reader.type("loadout add", "skill/changelog");
  await reader.type("loadout mcp add", "Added mcp/gauges");
  await reader.type("loadout search", /^skill\/changelog/);
  await reader.type("loadout lint", "Checked 5 items");

  await reader.type("loadout provider add", "Added api/deepseek", { input: "key-of-the-reader\n" });
  m.edit(`${HUB}/api/deepseek.yaml`, "https://api.deepseek.com", provider.url);
  await reader.type("loadout provider use", /Claude Code +proxy +deepseek\/deepseek-chat/);
  await reader.type("loadout usage", "50,000");

  reader.inHub({ ...DIGEST, "prompts/digest.yaml": "digest: { parameters: [text], context_window: 500 }\n" });
  await reader.type("loadout new skill", "Made skill/count");
  await reader.type("loadout skill call", '"words": 2');
  await reader.type("loadout prompt render", "left out");
  await reader.type("loadout agent run", REPLY);
  expect(provider.last.headers.authorization).toBe("Bearer key-of-the-reader");

  await reader.type("loadout adopt --project", "command/fix");
};
