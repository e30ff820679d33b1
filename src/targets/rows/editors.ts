import {
  AGENTS_MD,
  alsoSeen,
  borrowed,
  entries,
  files,
  ifPresent,
  MCP_JSON,
  old,
  onLinux,
  onMac,
  onWindows,
  OWN_SKILLS,
  PROJECT_SKILLS,
  type Row,
  type Rows,
  servers,
  SHARED_SKILLS,
} from "./row.ts";

/** The IDE and the CLI differ only in the folder that holds the user's workflows, and in where skills are. */
const antigravity = (name: string, root: string, skill: Row["skill"] = []): Row => ({
  name,
  root,
  skill: [PROJECT_SKILLS, skill],
  mcp: servers("mcp-antigravity", ".agents/mcp_config.json", "~/.gemini/config/mcp_config.json"),
  rule: [
    AGENTS_MD,
    files("rule-trigger", { path: ".agents/rules/*.md", maxBytes: 24_000 }),
    borrowed("~/.gemini/GEMINI.md"),
  ],
  agent: files("agent-md", ".agents/agents/*.md", "~/.gemini/config/agents/*.md"),
  command: files("cmd-md", ".agents/workflows/*.md", "$ROOT/global_workflows/*.md"),
});

const KIRO = {
  root: "~/.kiro",
  skill: OWN_SKILLS,
  mcp: servers("mcp-kiro", "$OWN/settings/mcp.json"),
  rule: files("rule-kiro", "$OWN/steering/*.md"),
};

const TRAE = { folder: ".trae", skill: OWN_SKILLS, command: files("cmd-md", ".trae/commands/*.md") };
const TRAE_SERVERS = {
  path: ".trae/mcp.json",
  caveat: "the tool reads it once project MCP is switched on in its settings",
};

const QODER_RULES = [AGENTS_MD, files("rule-qoder", ".qoder/rules/*.md")];

export const EDITORS: Rows = {
  antigravity: {
    ...antigravity("Antigravity", "~/.gemini/antigravity", [
      "~/.gemini/config/skills/*",
      old("$ROOT/skills/*", ".agent/skills/*"),
    ]),
    aliases: ["antigravity-ide"],
    sibling: "antigravity-cli",
  },
  "antigravity-cli": {
    ...antigravity("Antigravity CLI", "~/.gemini/antigravity-cli", ["$ROOT/skills/*"]),
    sibling: "antigravity",
  },
  bob: {
    name: "IBM Bob",
    root: "~/.bob",
    skill: OWN_SKILLS,
    mcp: servers("mcp-bob", "$OWN/mcp.json"),
    rule: [AGENTS_MD, "$ROOT/AGENTS.md", files("rule-plain", "$OWN/rules/*.md")],
    command: files("cmd-md", "$OWN/commands/*.md"),
  },
  devin: {
    name: "Devin",
    sibling: "windsurf",
    root: "$XDG_CONFIG_HOME/devin",
    folder: ".devin",
    skill: OWN_SKILLS,
    mcp: servers("mcp-serverurl", "$OWN/mcp_config.json"),
    rule: [AGENTS_MD, "$ROOT/AGENTS.md", files("rule-trigger", ".devin/rules/*.md", "~/.devin/rules/*.md")],
    agent: files("agent-md", "$OWN/agents/*/AGENT.md"),
    command: files("cmd-skill", { path: "$OWN/skills/*/SKILL.md", misreads: "arguments" }),
  },
  "firebase-studio": {
    name: "Firebase Studio",
    aliases: ["firebase"],
    detect: [".idx"],
    mcp: servers("mcp-basic", ".idx/mcp.json"),
    rule: [".idx/airules.md"],
  },
  kiro: {
    ...KIRO,
    name: "Kiro IDE",
    sibling: "kiro-cli",
    aliases: ["kiro-ide"],
    agent: files("agent-md", "$OWN/agents/*.md"),
    command: files("cmd-bare", ".kiro/prompts/*.md"),
  },
  "kiro-cli": {
    ...KIRO,
    name: "Kiro CLI",
    sibling: "kiro",
    agent: files("agent-kiro", "$OWN/agents/*.json"),
    command: files("cmd-bare", "$OWN/prompts/*.md"),
  },
  qoder: {
    name: "Qoder IDE",
    sibling: "qoder-cli",
    root: "~/.qoder",
    skill: OWN_SKILLS,
    // Sources disagree about macOS, so a file that is already there decides.
    mcp: servers("mcp-typed", onMac(ifPresent("$ROOT/mcp.json")), onLinux("$ROOT/mcp.json"), {
      path: "$APPS/Qoder/SharedClientCache/mcp.json",
      platforms: ["darwin", "win32"],
    }),
    rule: QODER_RULES,
    command: files("cmd-md", "$OWN/commands/**.md"),
  },
  "qoder-cli": {
    name: "Qoder CLI",
    sibling: "qoder",
    detect: ["~/.qoder/settings.json"],
    skill: [".qoder/skills/*", "~/.qoder/skills/*"],
    mcp: [servers("mcp-typed", ".qoder/settings.json", "~/.qoder/settings.json"), { ...MCP_JSON, role: "shadowed" }],
    rule: [QODER_RULES, "~/.qoder/AGENTS.md"],
    agent: files("agent-md", "~/.qoder/agents/*.md"),
    command: files("cmd-md", ".qoder/commands/**.md", "~/.qoder/commands/**.md"),
  },
  "qoder-cn": {
    name: "Qoder CN",
    root: "~/.qoder-cn",
    skill: ["$ROOT/skills/*", borrowed(".qoder/skills/*")],
    mcp: servers("mcp-typed", "$ROOT/settings.json"),
    command: files("cmd-md", "$ROOT/commands/**.md"),
  },
  trae: {
    ...TRAE,
    name: "Trae",
    sibling: "trae-cn",
    root: "~/.trae",
    mcp: servers("mcp-basic", TRAE_SERVERS, "$APPS/Trae/User/mcp.json"),
    rule: files("rule-trae", ".trae/rules/*.md"),
  },
  "trae-cn": {
    ...TRAE,
    name: "Trae CN",
    sibling: "trae",
    root: "~/.trae-cn",
    mcp: servers("mcp-basic", TRAE_SERVERS, { path: "$APPS/Trae CN/User/mcp.json", platforms: ["darwin", "win32"] }),
    rule: files("rule-trae", ".trae/rules/*.md", "$ROOT/user_rules/*.md"),
  },
  "vscode-insiders": {
    name: "Copilot in VS Code Insiders",
    root: "$APPS/Code - Insiders/User",
    skill: borrowed(".github/skills/*", "~/.copilot/skills/*", SHARED_SKILLS),
    mcp: entries("mcp-vscode", ["servers"], "$ROOT/mcp.json", borrowed(".vscode/mcp.json")),
  },
  windsurf: {
    name: "Windsurf (Devin Desktop)",
    sibling: "devin",
    root: "~/.codeium/windsurf",
    folder: ".windsurf",
    skill: [OWN_SKILLS, borrowed(".devin/skills/*"), alsoSeen("~/.agents/skills/*")],
    mcp: servers("mcp-serverurl", "$ROOT/mcp_config.json"),
    // Its limits are in characters, so a count of bytes warns early rather than late.
    rule: [
      AGENTS_MD,
      { path: "$ROOT/memories/global_rules.md", maxBytes: 6000 },
      files(
        "rule-trigger",
        { path: ".devin/rules/*.md", maxBytes: 12_000 },
        { path: ".windsurf/rules/*.md", maxBytes: 12_000, use: "never" },
      ),
    ],
    command: [
      files("cmd-md", ".devin/workflows/*.md", old(".windsurf/workflows/*.md"), "$ROOT/global_workflows/*.md"),
      files("cmd-skill", { path: ".devin/skills/*/SKILL.md", role: "beside" }),
    ],
  },
  zcode: {
    name: "ZCode",
    root: "~/.zcode",
    skill: OWN_SKILLS,
    mcp: entries("mcp-zcode", ["mcp", "servers"], ".zcode/config.json", "$ROOT/cli/config.json"),
    rule: [AGENTS_MD, "$ROOT/AGENTS.md"],
    agent: files("agent-md", "$ROOT/agents/*.md"),
    command: files("cmd-md", "$OWN/commands/*.md"),
  },
  zed: {
    name: "Zed",
    root: "$XDG_CONFIG_HOME/zed",
    detect: ["$APPS/Zed"],
    skill: SHARED_SKILLS,
    mcp: entries("mcp-zed", ["context_servers"], ".zed/settings.json", inZedFolder("settings.json")),
    // It reads only the first of these files that exists: https://zed.dev/docs/ai/rules
    rule: [
      {
        ...AGENTS_MD,
        hiddenBy: ".rules",
        yieldsTo: [".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md", "AGENT.md"],
      },
      ifPresent(".rules"),
      ["CLAUDE.md", "GEMINI.md"].map((path) => ({ path, role: "fallback" as const, unless: ["AGENTS.md", ".rules"] })),
      inZedFolder("AGENTS.md"),
    ],
  },
};

function inZedFolder(file: string) {
  return [onLinux(`$ROOT/${file}`), onMac(`~/.config/zed/${file}`), onWindows(`$APPS/Zed/${file}`)];
}
