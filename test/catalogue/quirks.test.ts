import { expect, test } from "vitest";
import { agent, hub, json, skill, token } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { EXPECTED_IDS, hubFiles } from "./helpers.ts";

const RULE = hubFiles(["rule"]);
const SERVER = hubFiles(["mcp"]);
const adoptedIn = (report) => report.adopted.map(({ item }) => item).sort();
const reasons = (report) => report.losses.map(({ target, reason }) => `${target}: ${reason}`).join("\n");

test("Goose's built-in extensions are not adopted, and stay", () => {
  const config = `extensions:
  developer: { enabled: true, type: builtin, name: developer }
  db:
    enabled: true
    name: db
    type: stdio
    cmd: db-server
    args: []
`;
  const m = machine({ "~/.config/goose/config.yaml": config, ...hub("~/.loadout", "goose, cursor") });
  expect(adoptedIn(m.json("adopt"))).toEqual(["mcp/db"]);
  m.json("sync");
  expect(m.config("~/.cursor/mcp.json")).toEqual({ mcpServers: { db: { command: "db-server" } } });
  expect(m.read("~/.config/goose/config.yaml")).toBe(config);
});

test("OpenCode 2's nested servers are adopted beside flat ones, and get no second copy", () => {
  const local = (command: string) => ({ type: "local", command: [command] });
  const config = json({
    mcp: { flat: local("a"), servers: { nested: local("b"), off: { ...local("c"), disabled: true } } },
  });
  const m = machine({ "opencode.json": config, ...hub(".loadout", "opencode, cursor") });
  expect(adoptedIn(m.json("adopt"))).toEqual(["mcp/flat", "mcp/nested", "mcp/off"]);
  m.json("sync");
  expect(Object.keys(m.config(".cursor/mcp.json").mcpServers).sort()).toEqual(["flat", "nested"]);
  expect(m.read("opencode.json")).toBe(config);
});

test("adopting follows Zed's and ZCode's own off switches", () => {
  const files = {
    ".zed/settings.json": json({
      context_servers: {
        a: { command: "a", enabled: false },
        b: { command: "b", disabled: true },
        c: { settings: {} },
      },
    }),
    ".zcode/config.json": json({ mcp: { servers: { d: { command: "d", enable: false }, e: { command: "e" } } } }),
  };
  const m = machine({ ...files, ...hub(".loadout", "zed, zcode, cursor") });
  m.json("adopt");
  m.json("sync");
  expect(Object.keys(m.config(".cursor/mcp.json").mcpServers).sort()).toEqual(["b", "e"]);
  expect(m.config(".zcode/config.json").mcp.servers.d).toEqual({ command: "d", enable: false });
  expect(m.config(".zed/settings.json").context_servers.a).toEqual({ command: "a", enabled: false });
});

test("Aider is told to read AGENTS.md, beside the user's own files", () => {
  const config = "model: fast # mine\nread:\n  - CONVENTIONS.md\n";
  const m = machine({ ".aider.conf.yml": config, ...hub(".loadout", "aider", RULE) });
  m.json("sync");
  expect(m.config(".aider.conf.yml").read).toEqual(["CONVENTIONS.md", "AGENTS.md"]);
  m.remove(".loadout/rules");
  m.json("sync");
  expect(m.read(".aider.conf.yml")).toBe(config);
});

test("VT Code has MCP switched on", () => {
  const m = machine(hub("~/.loadout", "vtcode", SERVER));
  m.json("sync");
  expect(m.config("~/.vtcode/vtcode.toml")).toEqual({
    mcp: { enabled: true, providers: [{ name: "files", command: "mcp-marker", args: ["--root"] }] },
  });
});

test.each([
  ["zed", ".rules"],
  ["junie", ".junie/AGENTS.md"],
  ["hermes-agent", ".hermes.md"],
  ["warp", "WARP.md"],
])("%s gets rules in its %s, where that hides AGENTS.md", (id, file) => {
  const m = machine({ [file]: "Mine.\n", ...hub(".loadout", id, RULE) });
  expect(m.json("sync").losses).toEqual([]);
  expect([m.read(file), m.has("AGENTS.md")]).toEqual([expect.stringContaining("rule-marker"), false]);
  m.remove(".loadout/rules");
  m.json("sync");
  expect(m.read(file)).toBe("Mine.\n");
});

test("CodeBuddy gets a rule once when its own file hides AGENTS.md", () => {
  const m = machine({ "CODEBUDDY.md": "Mine.\n", ...hub(".loadout", "codebuddy, codex", RULE) });
  m.json("sync");
  expect(m.filesWith("rule-marker", ".").filter((path) => !path.includes(".loadout"))).toEqual([
    "~/work/app/AGENTS.md",
  ]);
  expect(m.filesWith("AGENTS.md", ".").filter((path) => path.endsWith("CODEBUDDY.md"))).toHaveLength(1);
});

test("CodeBuddy's older server file is not hidden by a new one", () => {
  const m = machine({ "~/.codebuddy/mcp.json": "{}\n", ...hub("~/.loadout", "codebuddy", SERVER) });
  m.json("sync");
  expect([m.has("~/.codebuddy/.mcp.json"), m.read("~/.codebuddy/mcp.json").includes("files")]).toEqual([false, true]);
});

test.each([
  ["windsurf", ".loadout", 12_000],
  ["windsurf", "~/.loadout", 6000],
  ["antigravity", ".loadout", 24_000],
] as const)("%s reports a rule in %s past %i", (id, dir, limit) => {
  const header = dir === ".loadout" ? "---\nglobs: src/**\n---\n\n" : "";
  const lossesAt = (size: number) =>
    reasons(machine(hub(dir, id, { "rules/long.md": `${header}${"a".repeat(size)}\n` })).json("sync"));
  expect(lossesAt(limit - 200)).toBe("");
  expect(lossesAt(limit + 1)).toContain(String(limit));
});

test("a setting that the user has to make is named", () => {
  const m = machine({
    "~/.stakpak/mcp.toml": '[mcpServers.mine]\ncommand = "mine"\n',
    ...hub(".loadout", "hermes-agent, rovodev, trae, stakpak, goose", hubFiles(["skill", "mcp", "command"])),
  });
  const said = reasons(m.json("sync"));
  for (const words of [
    /hermes-agent: .*external_dirs/,
    /rovodev: .*mcpConfigPath/,
    /trae: .*switched on/,
    /stakpak: .*hides/,
    /goose: .*slash_commands/,
  ])
    expect(said).toMatch(words);
});

test("a restriction in a tool's own words is not widened on its way to another", () => {
  const m = machine({
    ".factory/droids/scout.md": agent("scout", "tools: [Read, Execute, TheirOwn]"),
    ...hub(".loadout", "droid, claude-code, augment"),
  });
  m.json("adopt");
  expect(reasons(m.json("sync"))).toMatch(/^augment: the tool cannot enforce this restriction/m);
  expect(m.read(".claude/agents/scout.md")).toContain("\ntools: Read, Bash\n");
  expect(m.read(".augment/agents/scout.md")).toContain("Use only these tools");
});

test("a token found in one tool is copied to no other", () => {
  const m = machine({
    "~/.factory/mcp.json": json({
      mcpServers: {
        local: { command: "srv", env: { GITHUB_TOKEN: token() } },
        remote: { type: "http", url: "https://example.com", headers: { Authorization: `Bearer ${token()}` } },
      },
    }),
    ...hub("~/.loadout", EXPECTED_IDS.join(", ")),
  });
  m.json("adopt");
  m.json("sync");
  expect(m.filesWith(token()).filter((path) => !path.includes(".local/state"))).toEqual(["~/.factory/mcp.json"]);
  expect(m.config("~/.vibe/config.toml").mcp_servers).toMatchObject([
    { name: "local", args: expect.arrayContaining(["exec"]) },
    { name: "remote", args: expect.arrayContaining(["exec"]) },
  ]);
});

test("a project's own skills folder is no sign of a tool", () => {
  const m = machine({
    "skills/a/SKILL.md": skill("a"),
    "data/skills/b/SKILL.md": skill("b"),
    ".claude/skills/c/SKILL.md": skill("c"),
  });
  expect(adoptedIn(m.json("adopt --project"))).toEqual(["skill/c"]);
  expect(m.config(".loadout/loadout.yaml").targets).toEqual(["claude-code"]);
});

test("a command is listed for Goose and Rovo Dev, beside the user's own entries", () => {
  const theirs = "# Mine\nprompts:\n  - name: mine\n    description: My words\n    content_file: prompts/mine.md\n";
  const commands = { "commands/Git/push.md": "---\ndescription: Push it\n---\nPush.\n", "commands/mine.md": "Mine.\n" };
  const m = machine({ "~/.rovodev/prompts.yml": theirs, ...hub("~/.loadout", "goose, rovodev", commands) });
  m.json("sync");
  expect(m.config("~/.rovodev/prompts.yml").prompts).toEqual([
    { name: "mine", description: "My words", content_file: "prompts/mine.md" },
    { name: "Git-push", description: "Push it", content_file: "prompts/Git-push.md" },
  ]);
  expect(m.config("~/.config/goose/config.yaml").slash_commands).toContainEqual({
    command: "git-push",
    recipe_path: m.path("~/.config/goose/recipes/Git-push.yaml"),
  });
  m.remove("~/.loadout/commands");
  m.json("sync");
  expect([m.read("~/.rovodev/prompts.yml"), m.has("~/.config/goose")]).toEqual([theirs, false]);
});

test.each([
  [".cursorrules", "reads .cursorrules in place of AGENTS.md"],
  ["CLAUDE.md", "AGENTS.md hides CLAUDE.md"],
])("Zed reads one context file, so %s beside AGENTS.md is a loss", (file, words) => {
  expect(reasons(machine({ [file]: "Mine.\n", ...hub(".loadout", "zed", RULE) }).json("sync"))).toContain(words);
});

test("a tool that --from names is read, found or not", () => {
  const m = machine({ "~/.agents/AGENTS.md": "Mine.\n" });
  expect(m.json("adopt --from universal").adopted).toMatchObject([{ kind: "rule" }]);
});

test("Aider needs no second entry where its one `read` is AGENTS.md", () => {
  const m = machine({ ".aider.conf.yml": "read: AGENTS.md\n", ...hub(".loadout", "aider", RULE) });
  expect(m.json("sync").changes.map(({ item }) => item)).toEqual(["rule/style"]);
});
