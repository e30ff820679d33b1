import {
  AGENTS_MD,
  entries,
  files,
  ifPresent,
  PROJECT_SKILLS,
  type Rows,
  servers,
  SHARED_SKILLS,
  USER_AGENTS_MD,
  XDG_SKILLS,
} from "./row.ts";

// Chat apps, assistants, hosted agents and whatever else is neither an editor nor a coding agent for the terminal.

export const APPS: Rows = {
  boltai: { name: "BoltAI", root: "~/.boltai", mcp: servers("mcp-stdio", "$ROOT/mcp.json") },
  "claude-desktop": {
    name: "Claude Desktop",
    root: "$APPS/Claude",
    mcp: servers("mcp-stdio", "$ROOT/claude_desktop_config.json"),
  },
  jules: { name: "Jules", rule: AGENTS_MD },
  lmstudio: { name: "LM Studio", root: "~/.lmstudio", mcp: servers("mcp-basic", "$ROOT/mcp.json") },
  mcporter: {
    name: "MCPorter",
    root: "~/.mcporter",
    mcp: servers("mcp-typed", ifPresent("$ROOT/mcporter.jsonc"), "$ROOT/mcporter.json", "config/mcporter.json"),
  },
  openclaw: {
    name: "OpenClaw",
    root: "~/.openclaw",
    rootEnv: "OPENCLAW_STATE_DIR",
    detect: ["~/.clawdbot", "~/.moltbot"],
    skill: [SHARED_SKILLS, "$ROOT/skills/*", { path: "skills/*", isCommonName: true }],
    mcp: entries("mcp-openclaw", ["mcp", "servers"], "$ROOT/openclaw.json"),
    rule: ["$ROOT/workspace/AGENTS.md"],
  },
  qoderwork: {
    name: "QoderWork",
    root: "~/.qoderwork",
    skill: ["$ROOT/skills/*"],
    mcp: servers("mcp-stdio", "$ROOT/mcp.json"),
  },
  replit: { name: "Replit", detect: [".replit"], skill: [PROJECT_SKILLS, XDG_SKILLS], rule: ["replit.md"] },
  takt: {
    name: "Takt",
    root: "~/.takt",
    detect: [".takt"],
    rule: files("rule-plain", "$OWN/facets/policies/*.md"),
    agent: files("agent-bare", "$OWN/facets/personas/*.md"),
    command: files("cmd-bare", "$OWN/facets/instructions/*.md"),
  },
  // A convention, not a product. Loadout itself makes its folders, so it is never detected.
  universal: {
    name: "Shared .agents layout",
    aliases: ["agentsmd", "agentsskills"],
    skill: [SHARED_SKILLS, XDG_SKILLS],
    rule: [AGENTS_MD, USER_AGENTS_MD],
  },
  workbuddy: {
    name: "WorkBuddy",
    root: "~/.workbuddy",
    skill: ["$ROOT/skills/*"],
    mcp: servers("mcp-stdio", "$ROOT/mcp.json"),
  },
};
