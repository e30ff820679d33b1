import * as agents from "./agents.ts";
import * as commands from "./commands.ts";
import type { Dialect } from "./dialect.ts";
import { MORE_AGENTS } from "./more-agents.ts";
import { MORE_COMMANDS } from "./more-commands.ts";
import { MORE_RULES } from "./more-rules.ts";
import { MORE_SERVERS } from "./more-servers.ts";
import { serverDialect } from "./mcp.ts";
import { ALL_TYPES, CODEX, GEMINI_KEYS, OPENCODE, REMOTE_TYPES } from "./mcp-forms.ts";
import { REFERENCES } from "./mcp-references.ts";
import * as rules from "./rules.ts";

export const DIALECTS: Record<string, Dialect> = {
  "mcp-claude": serverDialect({
    references: REFERENCES.claude,
    types: REMOTE_TYPES,
    reservedNames: ["workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"],
  }),
  "mcp-codex": serverDialect(CODEX),
  "mcp-gemini": serverDialect({
    references: REFERENCES.shell,
    types: REMOTE_TYPES,
    withholdsEnv: "secrets",
    ...GEMINI_KEYS,
  }),
  "mcp-qwen": serverDialect({ references: REFERENCES.qwen, httpKey: "httpUrl", ...GEMINI_KEYS }),
  "mcp-opencode": serverDialect(OPENCODE),
  "mcp-copilot": serverDialect({
    references: REFERENCES.shell,
    types: ALL_TYPES,
    hasCwd: true,
    allowKey: "tools",
    allowAll: ["*"],
  }),
  "mcp-cursor": serverDialect({ references: REFERENCES.cursor }),
  "mcp-vscode": serverDialect({ references: REFERENCES.vscode, types: ALL_TYPES, hasCwd: true }),

  "rule-paths": rules.paths,
  "rule-cursor": rules.cursor,
  "rule-copilot": rules.copilot,

  "agent-claude": agents.claude,
  "agent-codex": agents.codex,
  "agent-gemini": agents.gemini,
  "agent-opencode": agents.opencode,
  "agent-qwen": agents.qwen,
  "agent-copilot": agents.copilot,
  "agent-cursor": agents.cursor,

  "cmd-claude": commands.claude,
  "cmd-gemini": commands.gemini,
  "cmd-qwen": commands.qwen,
  "cmd-opencode": commands.opencode,
  "cmd-pi": commands.pi,
  "cmd-copilot": commands.copilot,
  "cmd-md": commands.plain,
  "cmd-skill": commands.skill,
  "cmd-codex-skill": commands.codexSkill,
};

// Most runs need none of these, so each is made on first use.
for (const table of [MORE_SERVERS, MORE_RULES, MORE_AGENTS, MORE_COMMANDS]) {
  for (const name of Object.keys(table)) {
    let made: Dialect | undefined;
    Object.defineProperty(DIALECTS, name, { enumerable: true, get: () => (made ??= table[name]!()) });
  }
}
