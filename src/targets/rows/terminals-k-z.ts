import type { Location } from "../tool.ts";
import {
  AGENTS_MD,
  agentsMdUnless,
  alsoSeen,
  borrowed,
  entries,
  files,
  OWN_SKILLS,
  PROJECT_SKILLS,
  type Rows,
  servers,
  SHARED_SKILLS,
  USER_AGENTS_MD,
} from "./row.ts";

const namedBy = "name";

const rovoPrompts = (folder: string): Location => ({
  path: `${folder}/prompts/*.md`,
  listedIn: {
    path: `${folder}/prompts.yml`,
    key: ["prompts"],
    namedBy: "name",
    entry: ({ name, description }) => ({ name, description, content_file: `prompts/${name}.md` }),
  },
});

export const TERMINALS_K_TO_Z: Rows = {
  "kimi-cli": {
    name: "Kimi CLI (earlier generation)",
    root: "~/.kimi",
    skill: [
      SHARED_SKILLS,
      borrowed("~/.config/agents/skills/*"),
      OWN_SKILLS,
      alsoSeen(".claude/skills/*", ".codex/skills/*", "~/.claude/skills/*", "~/.codex/skills/*"),
    ],
    mcp: servers("mcp-basic", "$ROOT/mcp.json"),
  },
  "kimi-code": {
    name: "Kimi Code CLI",
    aliases: ["kimi-code-cli", "kimi"],
    root: "~/.kimi-code",
    rootEnv: "KIMI_CODE_HOME",
    skill: [SHARED_SKILLS, OWN_SKILLS],
    mcp: servers("mcp-kimi", "$OWN/mcp.json"),
    rule: ["$OWN/AGENTS.md"],
    agent: files("agent-md", "$OWN/agents/*.md", borrowed(".agents/agents/*.md", "~/.agents/agents/*.md")),
  },
  mastracode: { name: "Mastra Code", root: "~/.mastracode", mcp: servers("mcp-basic", "$OWN/mcp.json") },
  "mistral-vibe": {
    name: "Mistral Vibe",
    aliases: ["vibe", "mistral"],
    root: "~/.vibe",
    rootEnv: "VIBE_HOME",
    skill: [OWN_SKILLS, SHARED_SKILLS],
    mcp: entries("mcp-vibe", ["mcp_servers"], { path: "$OWN/config.toml", namedBy }),
    rule: [AGENTS_MD, "$ROOT/AGENTS.md"],
  },
  musecode: {
    name: "Meta Muse Code",
    root: "~/.config/muse",
    skill: [PROJECT_SKILLS, "$ROOT/skills/*"],
    mcp: entries("mcp-muse", ["mcp_servers"], "$ROOT/settings.json"),
    rule: AGENTS_MD,
  },
  omp: {
    name: "Oh My Pi",
    root: "~/.omp",
    skill: [".omp/skills/*", "$ROOT/agent/skills/*"],
    command: files("cmd-pi", { path: ".omp/commands/*.md", misreads: "prices" }),
  },
  openhands: {
    name: "OpenHands",
    root: "~/.openhands",
    skill: OWN_SKILLS,
    mcp: servers("mcp-typed", "$ROOT/mcp.json"),
    rule: [".openhands/microagents/repo.md"],
  },
  pool: {
    name: "Pool (Poolside)",
    root: "$XDG_CONFIG_HOME/poolside",
    folder: ".poolside",
    skill: OWN_SKILLS,
    mcp: entries("mcp-pool", ["mcp_servers"], "$OWN/settings.yaml"),
    rule: [AGENTS_MD, "$ROOT/AGENTS.md"],
    agent: entries("agent-pool", ["subagents", "agents"], "$OWN/settings.yaml"),
  },
  reasonix: {
    name: "Reasonix",
    root: "~/.reasonix",
    skill: OWN_SKILLS,
    mcp: entries(
      "mcp-reasonix",
      ["plugins"],
      { path: "reasonix.toml", namedBy },
      { path: "$ROOT/config.toml", namedBy },
    ),
    rule: [AGENTS_MD, "REASONIX.md", "$ROOT/REASONIX.md"],
    agent: files("agent-reasonix", "$OWN/skills/*/SKILL.md"),
    command: files("cmd-reasonix", "$OWN/commands/**.md"),
  },
  rovodev: {
    name: "Rovo Dev",
    root: "~/.rovodev",
    skill: [OWN_SKILLS, SHARED_SKILLS],
    mcp: servers("mcp-transport", "$ROOT/mcp.json", {
      path: ".rovodev/mcp.json",
      caveat: "the tool reads it once mcp.mcpConfigPath in its config.yml points at it",
    }),
    rule: [AGENTS_MD, "$OWN/AGENTS.md"],
    agent: files("agent-md", "$OWN/subagents/*.md"),
    command: files("cmd-bare", ["$ROOT", ".rovodev"].map(rovoPrompts)),
    offSwitches: [{ kind: "mcp", scope: "user", path: "$ROOT/config.yml", key: ["mcp", "disabledMcpServers"] }],
  },
  stakpak: {
    name: "Stakpak",
    root: "~/.stakpak",
    skill: OWN_SKILLS,
    mcp: servers("mcp-basic", "$ROOT/mcp.toml", {
      path: ".stakpak/mcp.toml",
      hides: { path: "$ROOT/mcp.toml", key: ["mcpServers"] },
    }),
  },
  "tabnine-cli": {
    name: "Tabnine CLI",
    aliases: ["tabnine"],
    root: "~/.tabnine",
    skill: ["$OWN/agent/skills/*"],
    mcp: servers("mcp-tabnine", "$OWN/agent/settings.json"),
    rule: ["TABNINE.md", "$ROOT/agent/TABNINE.md", files("rule-plain", "$OWN/guidelines/*.md")],
    agent: files("agent-tabnine", "$OWN/agent/agents/*.md"),
    command: files("cmd-gemini", "$OWN/agent/commands/**.toml"),
  },
  vtcode: {
    name: "VT Code",
    root: "~/.vtcode",
    skill: SHARED_SKILLS,
    mcp: entries("mcp-vtcode", ["mcp", "providers"], {
      path: "$ROOT/vtcode.toml",
      namedBy,
      needs: { path: "$ROOT/vtcode.toml", key: ["mcp", "enabled"], value: true },
    }),
  },
  warp: {
    name: "Warp",
    root: "~/.warp",
    skill: [
      SHARED_SKILLS,
      OWN_SKILLS,
      alsoSeen(["claude", "codex", "cursor", "gemini", "copilot", "factory"].map((tool) => `~/.${tool}/skills/*`)),
    ],
    mcp: servers("mcp-warp", "$OWN/.mcp.json"),
    rule: [agentsMdUnless("WARP.md"), USER_AGENTS_MD],
    command: files("cmd-skill", "$OWN/skills/*/SKILL.md"),
  },
};
