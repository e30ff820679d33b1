import { expect } from "vitest";
import { age, geminiSessions } from "../../cost/history.ts";
import { lockOf, publish, serve, versioned } from "../../sources/support.ts";
import { json, skill } from "../../support/items.ts";
import { HUB, type Walk } from "../reader.ts";
import { serverWith, skillFile, TOOLS } from "./fixtures.ts";

const sources: Walk = async (reader) => {
  const { m } = reader;
  m.write({ ...TOOLS, "team-kit/rules/style.md": "Write short sentences.\n" });
  publish(m, "anthropics/skills", { "skills/pdf/SKILL.md": versioned("pdf", "1.1.0") });
  await reader.type("loadout add anthropics/skills --list", /skill\/pdf +1\.1\.0/);
  // Without a terminal there is nobody to confirm.
  await reader.type("loadout add anthropics/skills", /skill\/pdf[^]*--yes/, { code: 1 });
  await reader.type("loadout add ./team-kit", "rule/style");
  await reader.run("loadout add anthropics/skills@main --yes");
  await reader.type("loadout sync", /Claude Code +1 skill, 1 rule added/);

  reader.substitute({ "https://github.com/": "" });
  const shown = JSON.parse(reader.block("json"));
  const { commit, hash, ...alike } = shown.items["skill/pdf"];
  expect(lockOf(m).version).toBe(shown.version);
  expect(lockOf(m).items["skill/pdf"]).toEqual({
    ...alike,
    source: "https://github.com/anthropics/skills.git",
    commit: expect.stringMatching(`^\\w{${commit.length}}$`),
    hash: expect.stringContaining(hash.replace("…", "")),
  });
};

const movingIn: Walk = async (reader) => {
  const { m } = reader;
  const claudeEnv = (url: string, key: string) => ({
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: key, ANTHROPIC_MODEL: "big" },
  });
  const claude = [{ name: "Other", settingsConfig: claudeEnv("http://127.0.0.1:9/other", "key-of-the-other") }];
  m.write({
    "~/.rulesync/skills/pdf/SKILL.md": skill("pdf"),
    "~/.claude/settings.json": json(claudeEnv("https://api.acme.test", "key-of-acme")),
    "~/.cc-switch/config.json": json({ version: 2, claude: { providers: { ...claude } } }),
  });
  await reader.type("loadout adopt --from rulesync", "skill/pdf");
  await reader.type("loadout sync", /Claude Code +1 skill added/);
  await reader.type("loadout adopt", "loadout provider use acme/big");
  await reader.type("loadout adopt --from cc-switch", "api/other");
  await reader.type("loadout provider use", /Claude Code +direct +acme\/big/);
  expect(m.filesWith("key-of-", HUB)).toEqual([]);
};

const switching: Walk = async (reader) => {
  const { m } = reader;
  const entry = { name: "io.github.acme/postgres", description: "Queries a database", version: "1.0.0" };
  const remotes = [{ type: "streamable-http", url: "http://127.0.0.1:9/mcp" }];
  const registry = await serve({ "/v0.1/servers": json({ servers: [{ server: { ...entry, remotes } }] }) });
  m.env.LOADOUT_MCP_REGISTRY = registry.url;
  reader.inHub({
    "loadout.yaml": "targets: [claude-code, codex, cursor]\n",
    "mcp/servers.yaml": "github: { command: github-server }\n",
    ...skillFile("pdf", "trigger: [release notes]"),
    ...skillFile("sql", "tags: [backend]", "查询数据库"),
    ...skillFile("css", "tags: [frontend]"),
  });
  await reader.type("loadout search release", /^skill\/pdf .*\n$/);
  await reader.type("loadout search 数据库", /^skill\/sql .*\n$/);
  await reader.type("loadout search --remote", "loadout add mcp:io.github.acme/postgres");
  await reader.type("loadout disable skill/pdf", /skill\/css +user +off\nskill\/pdf +user +off/);
  await reader.type("loadout enable", /skill\/pdf +user +on/);
  await reader.type("loadout disable mcp/github", /mcp\/github .*cursor/i);
  await reader.type("loadout sync", /Claude Code +2 skills, 1 MCP server added/);
  expect(m.has("~/.cursor/mcp.json")).toBe(false);
};

const checking: Walk = async (reader) => {
  reader.m.write(TOOLS);
  for (const kind of ["skill", "mcp", "rule", "agent", "command", "prompt", "api", "hook"])
    await reader.type(`loadout new ${kind}`, `Made ${kind}/`);
  expect(await reader.run("loadout lint")).toMatch(/Checked 8 items for 2 tools: (?!.*error)/);
};

const exporting: Walk = async (reader) => {
  const { m } = reader;
  reader.inHub({
    ...skillFile("pdf", "tags: [docs]"),
    ...skillFile("web-search", ""),
    "commands/review.md": "---\ndescription: Review\n---\n\nReview it.\n",
  });
  reader.save("skills/web-search/skill.yaml");
  await reader.type("loadout export --format anthropic", /^$/);
  expect(JSON.parse(m.read("tools.json"))).toMatchObject([
    { name: "pdf" },
    { name: "web-search", input_schema: { required: ["query"] } },
  ]);
  await reader.type("loadout export --format python", "Exported 1 skill");
  expect(await reader.run(`python3 -c 'import skills; print(skills.pdf(request="scan"))'`)).toContain("How to pdf.");
  await reader.type("loadout export skill/pdf", "Exported 1 skill, 1 command");
  expect(m.config("my-kit/.claude-plugin/marketplace.json")).toMatchObject({
    name: "my-kit",
    plugins: [{ name: "my-kit" }],
  });
};

const optimize: Walk = async (reader) => {
  const { m } = reader;
  const wordy = "Reads and writes one part of the workspace, with all that belongs to it. ".repeat(70);
  const servers = (name: string) => serverWith(m, name, { read: wordy, write: wordy, search: wordy });
  const settings = "~/.gemini/settings.json";
  m.write({ [settings]: json({ mcpServers: { github: servers("github"), notion: servers("notion") } }) });
  age(m);
  m.write(geminiSessions(m, { calls: () => [["mcp_github_read"]] }));
  const before = m.read(settings);
  await reader.type("loadout optimize", /skill:mcp\/notion[^]*drop-tools:mcp\/github/);
  await reader.type("loadout optimize mcp/notion --dry-run", "skill:mcp/notion");
  expect(m.read(settings)).toBe(before);
  await reader.type("loadout optimize --yes", "skill:mcp/notion");
  expect(m.config(settings).mcpServers.notion).toBeUndefined();
  const between = m.read(settings);
  await reader.type("loadout optimize drop-tools", "drop-tools:mcp/github");
  expect(m.config(settings).mcpServers.github.excludeTools.toSorted()).toEqual(["search", "write"]);
  await reader.type("loadout undo", "Took back the optimize");
  expect(m.read(settings)).toBe(between);
};

const window: Walk = async (reader) => {
  // There is no display here, so each prints its link.
  await reader.type("loadout ui", "?link=");
  await reader.type("loadout ui --tray", "?link=");
  await reader.type("loadout ui --uninstall", "Nothing was changed.");
};

export const items = {
  "docs/sources.md": sources,
  "docs/moving-in.md": movingIn,
  "docs/switching.md": switching,
  "docs/checking.md": checking,
  "docs/export.md": exporting,
  "docs/optimize.md": optimize,
  "docs/window.md": window,
};
