// What a few months with four AI coding tools leave behind. Paths are relative to the home folder.
import { fileURLToPath } from "node:url";

export const PROJECT = "work/tide-tables";

/** Made up, and put together here so that secret scanners do not flag the repository. */
export const TOKEN = ["ghp", "_", "q7Lw2ZrT9xKc4VbN", "8mYd3HsF6jPa1GeU5oRi"].join("");

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const SERVE = fileURLToPath(new URL("servers/serve.mjs", import.meta.url));
export const server = (name) => ({ command: "node", args: [SERVE, name] });

const releaseNotes = `---
name: release-notes
description: Draft release notes from the commits since the last tag. Use when cutting a release.
---
Run \`scripts/commits.sh\`, group the result under Added, Changed and Fixed, and leave out chores.
`;

const listCommits = { text: '#!/bin/sh\ngit log --oneline "$(git describe --tags --abbrev=0)"..\n', mode: 0o755 };

/** Each value is a file's text, or its text and mode. */
export const FILES = {
  ".claude/skills/release-notes/SKILL.md": releaseNotes,
  ".claude/skills/release-notes/scripts/commits.sh": listCommits,
  ".codex/skills/release-notes/SKILL.md": releaseNotes,
  ".codex/skills/release-notes/scripts/commits.sh": listCommits,

  ".claude/skills/slow-query/SKILL.md": `---
name: slow-query
description: Find out why a SQL query is slow. Use when given a query or its plan.
---
Ask for the output of EXPLAIN ANALYZE, then go through references/plans.md.
`,
  ".claude/skills/slow-query/references/plans.md": "Compare estimated with actual rows before suggesting an index.\n",

  ".claude.json": {
    mode: 0o600,
    text: json({
      numStartups: 214,
      theme: "dark",
      mcpServers: { browser: { type: "stdio", ...server("browser") } },
    }),
  },

  ".codex/config.toml": {
    mode: 0o600,
    text: `# Ask first: this laptop can reach production.
approval_policy = "on-request"

[mcp_servers.tracker]
command = "node"
args = [${JSON.stringify(SERVE)}, "tracker"]   # the HTTP mode needs a proxy at work
env = { TRACKER_TOKEN = "${TOKEN}" }
`,
  },

  ".gemini/settings.json": {
    mode: 0o600,
    text: json({
      mcpServers: { browser: server("browser"), tracker: { ...server("tracker"), env: { TRACKER_TOKEN: TOKEN } } },
    }),
  },

  ".claude/CLAUDE.md": "# How I work\n\n- Show the plan before touching more than three files.\n- Never push.\n",

  ".claude/agents/reviewer.md": `---
name: reviewer
description: Reads a diff and reports bugs. Changes nothing.
tools: Read, Grep, Glob
model: sonnet
---
Review the change you are given. Report each bug with its file, its line and an input that shows it.
`,

  ".claude/commands/explain.md": `---
description: Explain a file to a newcomer
---
Explain $ARGUMENTS to someone who joined the team today.
`,

  ".cursor/mcp.json": json({ mcpServers: { browser: server("browser"), handbook: server("handbook") } }),

  [`${PROJECT}/README.md`]: "# Tide tables\n",
  [`${PROJECT}/CLAUDE.md`]:
    "# Tide tables\n\nHeights are in metres and times in UTC. Run `make test` before a commit.\n",
  [`${PROJECT}/.cursor/rules/commits.mdc`]: `---
description: Commit messages
alwaysApply: true
---
Start a commit message with the harbour's code when the change concerns one harbour.
`,
  [`${PROJECT}/.cursor/rules/migrations.mdc`]: `---
description: Database migrations
globs: db/**/*.sql
alwaysApply: false
---
Never edit a migration that has been released. Add a new one.
`,
};

/** The files above that a sync has to add to: other tools' servers, or the import of the project's shared rules. */
export const GAINS_ENTRIES = [
  ".claude.json",
  ".codex/config.toml",
  ".gemini/settings.json",
  ".cursor/mcp.json",
  `${PROJECT}/CLAUDE.md`,
];
