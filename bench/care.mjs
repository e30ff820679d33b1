// What each program does to a person's own files in an ordinary sync, with its default settings.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FailedRun, inSandbox, measure } from "./measure.mjs";
import { printTable } from "./print.mjs";
import { writeFiles } from "./skills.mjs";

const MINE = "written-by-hand";
const skill = (name, text) => `---\nname: ${name}\ndescription: Use when asked for ${name}.\n---\n\n${text}\n`;
const SERVERS = JSON.stringify({ mcpServers: { shared: { command: "shared-server" } } });

/** How each is given one server for Claude Code and Codex. `skills` handles none. */
const WITH_SERVER = {
  loadout: { path: ".loadout/mcp/servers.yaml", args: ["sync"] },
  ruler: { path: ".ruler/mcp.json", args: ["apply", "--agents", "claude,codex"] },
  rulesync: { path: ".rulesync/mcp.json", args: ["generate", "-t", "claudecode,codexcli", "-f", "mcp"] },
};

const COPY = ".claude/skills/deploy/SKILL.md";
const TRIALS = [
  { name: "A hand-made skill of another name", path: ".claude/skills/own/SKILL.md", body: skill("own", MINE) },
  { name: "A hand-made skill of the same name", path: COPY, body: skill("deploy", MINE) },
  { name: "A hand edit of a synced skill", path: COPY, body: skill("deploy", MINE), isAfterSync: true },
  {
    name: "Your own server in `.mcp.json`",
    path: ".mcp.json",
    body: JSON.stringify({ mcpServers: { own: { command: MINE } } }),
    isOfServers: true,
  },
  {
    name: "A comment in Codex's TOML",
    path: ".codex/config.toml",
    body: `# ${MINE}\nmodel = "m"\n`,
    isOfServers: true,
  },
];

function outcome(program, { path, body, isAfterSync, isOfServers }) {
  const server = WITH_SERVER[program.name];
  if (isOfServers && !server) return "no servers";
  return inSandbox((sandbox) => {
    const textOf = (name) => (existsSync(join(sandbox.project, name)) ? readFileSync(join(sandbox.project, name)) : "");
    const sync = () => {
      try {
        measure(sandbox, [program.script, ...(isOfServers ? server : program).args]);
        return true;
      } catch (error) {
        if (error instanceof FailedRun) return false;
        throw error;
      }
    };
    writeFiles(join(sandbox.project, program.source), [{ path: "deploy/SKILL.md", body: skill("deploy", "shared") }]);
    writeFiles(sandbox.project, [...(program.settings ?? []), ...(isOfServers ? [{ ...server, body: SERVERS }] : [])]);
    if (isAfterSync) sync();
    writeFiles(sandbox.project, [{ path, body }]);
    const isDone = sync();
    // A program that does nothing keeps everything.
    if (!textOf(isOfServers ? path : ".agents/skills/deploy/SKILL.md").includes("shared")) return "did not sync";
    if (textOf(path).includes(MINE)) return isDone ? "kept" : "kept, exit 1";
    return textOf(`${path}.bak`).includes(MINE) ? "only in a .bak" : "lost";
  });
}

export function benchCare(programs) {
  const rows = TRIALS.map((trial) => [trial.name, ...programs.map((program) => outcome(program, trial))]);
  printTable("What a sync does to your own files", ["", ...programs.map(({ name }) => name)], rows);
}
