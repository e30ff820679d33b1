import {
  AGENTS_MD,
  agentsMdUnless,
  alsoSeen,
  borrowed,
  entries,
  files,
  ifPresent,
  old,
  OWN_SKILLS,
  PROJECT_SKILLS,
  type Rows,
  servers,
  SHARED_SKILLS,
  USER_AGENTS_MD,
} from "./row.ts";

// Agents that live in someone else's editor.

const VS_CODE_STORAGE = "$APPS/Code/User/globalStorage";
const CLINE_STORAGE = `${VS_CODE_STORAGE}/saoudrizwan.claude-dev`;
const ROO_STORAGE = `${VS_CODE_STORAGE}/rooveterinaryinc.roo-cline`;

/** Zoo Code carries on with Roo Code's files. */
const ROO = {
  root: "~/.roo",
  rule: [AGENTS_MD, files("rule-plain", "$OWN/rules/*.md")],
  agent: entries("agent-roo", ["customModes"], { path: ".roomodes", namedBy: "slug" }),
  command: files("cmd-md", "$OWN/commands/*.md"),
};

const kiloServers = (path: string) => [ifPresent(`${path}c`), path];

export const EXTENSIONS: Rows = {
  "amazon-q": {
    name: "Amazon Q Developer",
    aliases: ["amazonqcli"],
    root: "~/.aws/amazonq",
    detect: [".amazonq"],
    skill: [".amazonq/skills/*"],
    mcp: servers("mcp-typed", ".amazonq/default.json", old(".amazonq/mcp.json"), "$ROOT/default.json"),
    rule: files("rule-plain", ".amazonq/rules/*.md"),
    command: files("cmd-md", ".amazonq/prompts/*.md"),
  },
  augment: {
    name: "Augment Code",
    aliases: ["augmentcode"],
    root: "~/.augment",
    skill: [OWN_SKILLS, SHARED_SKILLS, alsoSeen("~/.claude/skills/*")],
    mcp: servers("mcp-typed", "$OWN/settings.json"),
    // A user's rules are always on, whatever their header says.
    rule: [files("rule-augment", ".augment/rules/*.md"), files("rule-plain", "$ROOT/rules/*.md")],
    agent: files("agent-md", "$OWN/agents/*.md"),
    command: files("cmd-md", "$OWN/commands/**.md"),
  },
  cline: {
    name: "Cline",
    aliases: ["cline-cli"],
    root: "~/.cline",
    rootEnv: "CLINE_DIR",
    detect: [CLINE_STORAGE],
    skill: [OWN_SKILLS, SHARED_SKILLS],
    mcp: [
      servers("mcp-cline", ifPresent(`${CLINE_STORAGE}/settings/cline_mcp_settings.json`)),
      servers("mcp-cline-cli", "$ROOT/data/settings/cline_mcp_settings.json"),
    ],
    rule: [AGENTS_MD, USER_AGENTS_MD, files("rule-paths", ".clinerules/*.md", "~/Documents/Cline/Rules/*.md")],
    // Despite their ending, these hold frontmatter and Markdown.
    agent: files("agent-md", "$OWN/agents/*.yaml"),
    command: files("cmd-bare", ".clinerules/workflows/*.md", "~/Documents/Cline/Workflows/*.md"),
  },
  comate: {
    name: "Baidu Comate",
    root: "~/.comate",
    skill: OWN_SKILLS,
    mcp: servers("mcp-basic", "$OWN/mcp.json"),
    rule: files("rule-cursor", ".comate/rules/*.mdr", borrowed(".cursor/rules/*.mdc")),
  },
  continue: {
    name: "Continue",
    root: "~/.continue",
    detect: [".continue"],
    skill: OWN_SKILLS,
    mcp: servers("mcp-continue", "$OWN/mcpServers/mcp.json"),
    rule: [AGENTS_MD, files("rule-continue", "$OWN/rules/*.md")],
    command: files("cmd-continue", "$OWN/prompts/*.md"),
  },
  firebender: {
    name: "Firebender",
    root: "~/.firebender",
    skill: [
      PROJECT_SKILLS,
      OWN_SKILLS,
      alsoSeen(["agents", "claude", "codex", "cursor"].map((tool) => `~/.${tool}/skills/*`)),
    ],
    mcp: servers("mcp-typed", "firebender.json", "$ROOT/firebender.json"),
  },
  "jetbrains-ai": {
    name: "JetBrains AI Assistant",
    aliases: ["aiassistant"],
    detect: [".aiassistant", "~/.ai/mcp"],
    skill: PROJECT_SKILLS,
    mcp: servers("mcp-basic", ".ai/mcp/mcp.json", "~/.ai/mcp/mcp.json"),
    rule: files("rule-jetbrains", ".aiassistant/rules/*.md"),
  },
  junie: {
    name: "JetBrains Junie",
    root: "~/.junie",
    detect: [".junie"],
    skill: [OWN_SKILLS, PROJECT_SKILLS],
    mcp: servers("mcp-basic", "$OWN/mcp/mcp.json"),
    rule: [
      agentsMdUnless(".junie/AGENTS.md"),
      { path: ".junie/guidelines.md", role: "fallback", unless: ["AGENTS.md", ".junie/AGENTS.md"] },
      "$ROOT/AGENTS.md",
    ],
    agent: files("agent-md", "$OWN/agents/*.md"),
    command: files("cmd-md", "$OWN/commands/*.md"),
  },
  kilo: {
    name: "Kilo Code",
    aliases: ["kilocode", "kilo-code"],
    root: "$XDG_CONFIG_HOME/kilo",
    folder: ".kilo",
    detect: ["~/.kilo", "~/.kilocode"],
    skill: [".kilo/skills/*", "~/.kilo/skills/*", PROJECT_SKILLS, old(".kilocode/skills/*", "~/.kilocode/skills/*")],
    mcp: entries(
      "mcp-opencode",
      ["mcp"],
      kiloServers("kilo.json"),
      old(".kilo/kilo.jsonc", ".kilo/kilo.json"),
      kiloServers("$ROOT/kilo.json"),
    ),
    rule: [AGENTS_MD, "$ROOT/AGENTS.md", files("rule-plain", "~/.kilo/rules/*.md")],
    agent: files("agent-opencode", "$OWN/agents/*.md"),
    command: files("cmd-kilo", { path: "$OWN/commands/*.md", misreads: "prices" }),
  },
  lingma: {
    name: "Tongyi Lingma",
    root: "~/.lingma",
    skill: OWN_SKILLS,
    rule: files("rule-qoder", ".lingma/rules/*.md"),
    command: files("cmd-md", ".lingma/commands/*.md"),
  },
  roo: {
    ...ROO,
    name: "Roo Code",
    sibling: "zoocode",
    aliases: ["roo-code"],
    detect: [ROO_STORAGE],
    skill: [OWN_SKILLS, SHARED_SKILLS],
    mcp: servers("mcp-roo", ".roo/mcp.json", `${ROO_STORAGE}/settings/mcp_settings.json`),
  },
  "windsurf-jetbrains": {
    name: "Windsurf plugin for JetBrains",
    detect: ["~/.codeium/mcp_config.json"],
    mcp: servers("mcp-serverurl", "~/.codeium/mcp_config.json"),
  },
  zoocode: { ...ROO, name: "Zoo Code", sibling: "roo", skill: OWN_SKILLS, mcp: servers("mcp-roo", ".roo/mcp.json") },
};
