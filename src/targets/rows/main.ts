import type { Location, OffSwitch, Tool } from "../tool.ts";
import { AGENTS_MD, PROJECT_SKILLS, USER_SKILLS } from "./row.ts";

// Within a kind, a tool's preferred location comes first.

const at = (path: string, dialect: string, more?: Partial<Location>): Location => ({ path, dialect, ...more });
const servers = (path: string, key: string, dialect: string, more?: Partial<Location>) =>
  at(path, dialect, { key: [key], ...more });
const borrowed = (path: string): Location => ({ path, role: "borrowed" });
const old = { use: "never" } as const;
const fillsPrices = { misreads: "prices" } as const;

function offInSettings(user: string, project: string, switches: Omit<OffSwitch, "path" | "scope">[]): OffSwitch[] {
  return switches.flatMap((setting) => [
    { ...setting, scope: "user", path: user },
    { ...setting, scope: "project", path: project },
  ]);
}

const GEMINI_SWITCHES = [
  { kind: "skill" as const, key: ["skills", "disabled"] },
  { kind: "mcp" as const, key: ["mcp", "excluded"] },
];

const claudeCode: Tool = {
  id: "claude-code",
  name: "Claude Code",
  aliases: ["claude", "claudecode"],
  verified: true,
  root: "~/.claude",
  detect: ["~/.claude.json"],
  rootEnv: "CLAUDE_CONFIG_DIR",
  user: {
    skill: ["$ROOT/skills/*"],
    mcp: [
      servers("~/.claude.json", "mcpServers", "mcp-claude", {
        moved: "$ROOT/.claude.json",
        projectKey: ["projects", "*", "mcpServers"],
      }),
    ],
    rule: [at("$ROOT/rules/**.md", "rule-paths"), { path: "$ROOT/CLAUDE.md", imports: true }],
    agent: [at("$ROOT/agents/**.md", "agent-claude")],
    command: [at("$ROOT/commands/**.md", "cmd-claude")],
  },
  project: {
    skill: [".claude/skills/*"],
    mcp: [servers(".mcp.json", "mcpServers", "mcp-claude")],
    rule: [
      { path: "AGENTS.md", role: "fallback", unless: ["CLAUDE.md", ".claude/CLAUDE.md"], hiddenBy: "CLAUDE.local.md" },
      at(".claude/rules/**.md", "rule-paths"),
      { path: "CLAUDE.md", imports: true, bridge: true, use: "never" },
      { path: ".claude/CLAUDE.md", imports: true, bridge: true },
    ],
    agent: [at(".claude/agents/**.md", "agent-claude")],
    command: [at(".claude/commands/**.md", "cmd-claude")],
  },
  onNameClash: {
    skill: "the user's skill wins over the project's",
    command: "the user's command wins over the project's",
  },
  offSwitches: [
    ...offInSettings("$ROOT/settings.json", ".claude/settings.json", [
      { kind: "skill", key: ["skillOverrides"], offWhen: "off" },
    ]),
    { kind: "mcp", scope: "project", path: ".claude/settings.json", key: ["disabledMcpjsonServers"] },
  ],
  plugins: { path: "$ROOT/plugins/installed_plugins.json", key: ["plugins"] },
};

const codex: Tool = {
  id: "codex",
  name: "Codex",
  aliases: ["codexcli"],
  verified: true,
  root: "~/.codex",
  rootEnv: "CODEX_HOME",
  user: {
    skill: [USER_SKILLS, "$ROOT/skills/*"],
    mcp: [servers("$ROOT/config.toml", "mcp_servers", "mcp-codex")],
    rule: [{ path: "$ROOT/AGENTS.md", hiddenBy: "$ROOT/AGENTS.override.md" }],
    agent: [at("$ROOT/agents/**.toml", "agent-codex")],
    // Custom prompts are deprecated, and `codex exec` does not expand them.
    command: [at("$ROOT/skills/*/SKILL.md", "cmd-codex-skill"), at("$ROOT/prompts/*.md", "cmd-pi", old)],
  },
  project: {
    skill: [PROJECT_SKILLS, ".codex/skills/*"],
    mcp: [servers(".codex/config.toml", "mcp_servers", "mcp-codex")],
    rule: [
      { ...AGENTS_MD, hiddenBy: "AGENTS.override.md", maxBytes: 32_768 },
      {
        path: ".codex/config.toml",
        key: ["developer_instructions"],
        use: "lastResort",
        hides: { path: "$ROOT/config.toml", key: ["developer_instructions"] },
      },
    ],
    agent: [at(".codex/agents/**.toml", "agent-codex")],
    command: [at(".codex/skills/*/SKILL.md", "cmd-codex-skill")],
  },
  repeatsSkills: "twice",
  dropsSkillsWith: ["bom", "no-description"],
  onNameClash: {
    skill: "both the user's and the project's skill are listed",
    mcp: "the two entries are merged key by key, and Codex will not start if one has a command and the other a url",
    command: "the name then calls neither the user's nor the project's command",
  },
  offSwitches: offInSettings("$ROOT/config.toml", ".codex/config.toml", [{ kind: "skill", key: ["skills", "config"] }]),
};

const gemini: Tool = {
  id: "gemini-cli",
  name: "Gemini CLI",
  aliases: ["gemini", "geminicli"],
  verified: true,
  root: "~/.gemini",
  homeEnv: "GEMINI_CLI_HOME",
  user: {
    skill: [USER_SKILLS, "$ROOT/skills/*"],
    mcp: [servers("$ROOT/settings.json", "mcpServers", "mcp-gemini")],
    rule: [{ path: "$ROOT/GEMINI.md", imports: true }],
    agent: [at("$ROOT/agents/*.md", "agent-gemini")],
    command: [at("$ROOT/commands/**.toml", "cmd-gemini")],
  },
  project: {
    skill: [PROJECT_SKILLS, ".gemini/skills/*"],
    mcp: [servers(".gemini/settings.json", "mcpServers", "mcp-gemini")],
    rule: [
      { path: "GEMINI.md", imports: true, bridge: true },
      // Copilot CLI reads GEMINI.md too, but does not follow its imports.
      { path: ".gemini/rules.md", use: "lastResort", needs: { path: "GEMINI.md", value: "@./.gemini/rules.md" } },
    ],
    agent: [at(".gemini/agents/*.md", "agent-gemini")],
    command: [at(".gemini/commands/**.toml", "cmd-gemini")],
  },
  dropsSkillsWith: ["no-name", "no-description"],
  onNameClash: { command: "the name then calls neither; they become /user.NAME and /workspace.NAME" },
  offSwitches: offInSettings("$ROOT/settings.json", ".gemini/settings.json", GEMINI_SWITCHES),
  contextSetting: {
    user: { path: "$ROOT/settings.json", key: ["context", "fileName"] },
    project: { path: ".gemini/settings.json", key: ["context", "fileName"] },
  },
};

const openCodeServers = (path: string, more?: Partial<Location>) => [
  servers(`${path}c`, "mcp", "mcp-opencode", { use: "ifPresent", ...more }),
  servers(path, "mcp", "mcp-opencode", more),
];

/** OpenCode 2 keeps servers one level down, and still reads the flat form. */
const nestedServers = (path: string) => openCodeServers(path, { ...old, key: ["mcp", "servers"] });

const opencode: Tool = {
  id: "opencode",
  name: "OpenCode",
  aliases: [],
  verified: true,
  root: "$XDG_CONFIG_HOME/opencode",
  user: {
    skill: [USER_SKILLS, borrowed("~/.claude/skills/*"), "$ROOT/skills/*", { path: "$ROOT/skill/*", ...old }],
    mcp: [...openCodeServers("$ROOT/opencode.json"), ...nestedServers("$ROOT/opencode.json")],
    rule: [
      {
        path: "$ROOT/AGENTS.md",
        needs: { path: "$ROOT/opencode.json", key: ["instructions"], value: ["~/.claude/CLAUDE.md"], ifHiding: true },
      },
      { path: "~/.claude/CLAUDE.md", role: "fallback", unless: ["$ROOT/AGENTS.md"] },
    ],
    agent: [at("$ROOT/agents/**.md", "agent-opencode"), at("$ROOT/agent/**.md", "agent-opencode", old)],
    command: [at("$ROOT/commands/**.md", "cmd-opencode", fillsPrices), at("$ROOT/command/**.md", "cmd-opencode", old)],
  },
  project: {
    skill: [PROJECT_SKILLS, borrowed(".claude/skills/*"), ".opencode/skills/*", { path: ".opencode/skill/*", ...old }],
    mcp: [
      ...openCodeServers("opencode.json"),
      ...openCodeServers(".opencode/opencode.json", old),
      ...nestedServers("opencode.json"),
    ],
    rule: [
      AGENTS_MD,
      { path: "CLAUDE.md", role: "fallback", unless: ["AGENTS.md"] },
      {
        path: ".opencode/rules.md",
        use: "lastResort",
        needs: { path: ".opencode/opencode.json", key: ["instructions"], value: [".opencode/rules.md"] },
      },
    ],
    agent: [at(".opencode/agents/**.md", "agent-opencode"), at(".opencode/agent/**.md", "agent-opencode", old)],
    command: [
      at(".opencode/commands/**.md", "cmd-opencode", fillsPrices),
      at(".opencode/command/**.md", "cmd-opencode", old),
    ],
  },
  dropsSkillsWith: ["no-name", "no-description"],
  onNameClash: {
    // It keeps whichever file it finishes reading last (anomalyco/opencode#32202).
    skill: "it loads the user's or the project's skill, by chance",
    mcp: "the user's and the project's entry are merged key by key",
  },
  offSwitches: ["json", "jsonc"].flatMap((ending) =>
    offInSettings(`$ROOT/opencode.${ending}`, `opencode.${ending}`, [
      { kind: "skill", key: ["permission", "skill"], offWhen: "deny" },
    ]),
  ),
};

const qwen: Tool = {
  id: "qwen-code",
  name: "Qwen Code",
  aliases: ["qwen", "qwencode"],
  verified: true,
  root: "~/.qwen",
  rootEnv: "QWEN_HOME",
  user: {
    skill: [USER_SKILLS, "$ROOT/skills/*"],
    mcp: [servers("$ROOT/settings.json", "mcpServers", "mcp-qwen")],
    rule: [
      at("$ROOT/rules/**.md", "rule-paths"),
      { path: "$ROOT/QWEN.md", imports: true },
      { path: "$ROOT/AGENTS.md", imports: true, ...old },
    ],
    agent: [at("$ROOT/agents/*.md", "agent-qwen")],
    command: [at("$ROOT/commands/**.md", "cmd-qwen"), at("$ROOT/commands/**.toml", "cmd-gemini", old)],
  },
  project: {
    skill: [PROJECT_SKILLS, ".qwen/skills/*"],
    mcp: [
      servers(".qwen/settings.json", "mcpServers", "mcp-qwen"),
      servers(".mcp.json", "mcpServers", "mcp-claude", { role: "shadowed" }),
    ],
    rule: [
      { ...AGENTS_MD, imports: true },
      at(".qwen/rules/**.md", "rule-paths"),
      { path: "QWEN.md", imports: true, ...old },
    ],
    agent: [at(".qwen/agents/*.md", "agent-qwen")],
    command: [at(".qwen/commands/**.md", "cmd-qwen"), at(".qwen/commands/**.toml", "cmd-gemini", old)],
  },
  dropsSkillsWith: ["no-name", "no-description"],
  offSwitches: offInSettings("$ROOT/settings.json", ".qwen/settings.json", GEMINI_SWITCHES),
};

const copilotUser = (root: string) => ({
  rule: [at(`${root}/instructions/**.instructions.md`, "rule-copilot"), `${root}/copilot-instructions.md`],
  agent: [at(`${root}/agents/**.agent.md`, "agent-copilot")],
});
const COPILOT_RULES = [
  AGENTS_MD,
  at(".github/instructions/**.instructions.md", "rule-copilot"),
  { path: ".github/copilot-instructions.md", ...old },
];
const COPILOT_AGENTS = at(".github/agents/**.agent.md", "agent-copilot");

const copilotCli: Tool = {
  id: "copilot-cli",
  name: "Copilot CLI",
  aliases: ["copilotcli", "github-copilot-cli"],
  verified: true,
  root: "~/.copilot",
  rootEnv: "COPILOT_HOME",
  user: {
    ...copilotUser("$ROOT"),
    skill: [{ ...USER_SKILLS, moved: null }, "$ROOT/skills/*"],
    mcp: [servers("$ROOT/mcp-config.json", "mcpServers", "mcp-copilot")],
    agent: [...copilotUser("$ROOT").agent, at("$ROOT/agents/**.md", "agent-copilot", old)],
    command: [at("$ROOT/skills/*/SKILL.md", "cmd-skill", fillsPrices)],
  },
  project: {
    skill: [PROJECT_SKILLS, borrowed(".claude/skills/*"), ".github/skills/*"],
    mcp: [
      servers(".mcp.json", "mcpServers", "mcp-claude", { hides: { path: ".github/mcp.json", key: ["mcpServers"] } }),
      servers(".github/mcp.json", "mcpServers", "mcp-copilot", { role: "fallback", unless: [".mcp.json"], ...old }),
    ],
    rule: [
      ...COPILOT_RULES,
      { ...borrowed("CLAUDE.md"), imports: true },
      borrowed("GEMINI.md"),
      at(".claude/rules/**.md", "rule-paths", { role: "borrowed" }),
    ],
    agent: [
      COPILOT_AGENTS,
      at(".github/agents/**.md", "agent-copilot", old),
      at(".claude/agents/**.md", "agent-claude", { role: "shadowed" }),
    ],
    command: [
      at(".github/skills/*/SKILL.md", "cmd-skill", fillsPrices),
      at(".claude/commands/*.md", "cmd-claude", { role: "borrowed", ...fillsPrices }),
    ],
  },
  mergesIdentical: true,
  dropsSkillsWith: ["loose-yaml", "long-description"],
  onNameClash: {
    agent: "the user's subagent wins over the project's",
    command: "the user's command wins over one in the project's .claude/commands",
  },
  offSwitches: [
    { kind: "skill", scope: "user", path: "$ROOT/settings.json", key: ["disabledSkills"] },
    { kind: "mcp", scope: "user", path: "$ROOT/settings.json", key: ["disabledMcpServers"] },
  ],
};

const pi: Tool = {
  id: "pi",
  name: "pi",
  aliases: [],
  verified: true,
  root: "~/.pi/agent",
  rootEnv: "PI_CODING_AGENT_DIR",
  user: {
    skill: [USER_SKILLS, "$ROOT/skills/*"],
    rule: ["$ROOT/AGENTS.md"],
    command: [at("$ROOT/prompts/*.md", "cmd-pi", fillsPrices)],
  },
  project: {
    skill: [PROJECT_SKILLS, ".pi/skills/*"],
    rule: [
      AGENTS_MD,
      { path: "CLAUDE.md", role: "fallback", unless: ["AGENTS.md"] },
      { path: ".pi/APPEND_SYSTEM.md", use: "lastResort", hides: { path: "$ROOT/APPEND_SYSTEM.md" } },
    ],
    command: [at(".pi/prompts/*.md", "cmd-pi", fillsPrices)],
  },
  dropsSkillsWith: ["bom", "loose-yaml", "no-description"],
};

const cursor: Tool = {
  id: "cursor",
  name: "Cursor",
  aliases: [],
  verified: false,
  root: "~/.cursor",
  user: {
    skill: [USER_SKILLS, "$ROOT/skills/*", borrowed("~/.claude/skills/*"), borrowed("~/.codex/skills/*")],
    mcp: [servers("$ROOT/mcp.json", "mcpServers", "mcp-cursor")],
    agent: [
      at("$ROOT/agents/*.md", "agent-cursor"),
      at("~/.claude/agents/**.md", "agent-claude", { role: "shadowed" }),
    ],
    command: [
      at("$ROOT/commands/*.md", "cmd-md"),
      at("~/.codex/skills/*/SKILL.md", "cmd-codex-skill", { role: "beside" }),
    ],
  },
  project: {
    skill: [PROJECT_SKILLS, ".cursor/skills/*", borrowed(".claude/skills/*"), borrowed(".codex/skills/*")],
    mcp: [servers(".cursor/mcp.json", "mcpServers", "mcp-cursor")],
    rule: [AGENTS_MD, at(".cursor/rules/**.mdc", "rule-cursor")],
    agent: [
      at(".cursor/agents/*.md", "agent-cursor"),
      at(".claude/agents/**.md", "agent-claude", { role: "shadowed" }),
    ],
    command: [
      at(".cursor/commands/*.md", "cmd-md"),
      at(".codex/skills/*/SKILL.md", "cmd-codex-skill", { role: "beside" }),
    ],
  },
  repeatsSkills: "maybe",
};

const vsCode: Tool = {
  id: "github-copilot",
  name: "Copilot in VS Code",
  aliases: ["copilot", "vscode"],
  verified: false,
  root: "$APPS/Code/User",
  user: {
    ...copilotUser("~/.copilot"),
    skill: [USER_SKILLS, "~/.copilot/skills/*", borrowed("~/.claude/skills/*")],
    mcp: [servers("$ROOT/mcp.json", "servers", "mcp-vscode")],
    command: [at("~/.copilot/skills/*/SKILL.md", "cmd-skill", { misreads: "arguments" })],
  },
  project: {
    skill: [PROJECT_SKILLS, ".github/skills/*", borrowed(".claude/skills/*")],
    mcp: [servers(".vscode/mcp.json", "servers", "mcp-vscode")],
    rule: COPILOT_RULES,
    agent: [COPILOT_AGENTS, at(".github/agents/**.md", "agent-copilot", old)],
    command: [
      at(".github/prompts/*.prompt.md", "cmd-copilot"),
      at(".github/skills/*/SKILL.md", "cmd-skill", { role: "beside" }),
    ],
  },
  repeatsSkills: "maybe",
};

/** The tools whose quirks are known in full. Every plan takes them into account, targets or not. */
export const MAIN_TOOLS: Tool[] = [claudeCode, codex, gemini, opencode, qwen, copilotCli, pi, cursor, vsCode];
