import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/root.mjs";
import { PEERS } from "../scripts/setup/packages.mjs";

// Each program gets the same request: these skills, for Claude Code, Codex, Cursor, Gemini CLI and OpenCode.
// `source` is where it wants the skills, `settings` what else it needs, and `outputs` where they must then be.
// All are relative to the project.

export function fromPackage(folder, name) {
  const { version, bin, engines } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const isTooNew = Number(/\d+/.exec(engines?.node ?? "")) > Number.parseInt(process.versions.node, 10);
  return { name, version, script: join(folder, bin[name]), wantsNewerNode: isTooNew ? engines.node : undefined };
}

export const loadout = () => ({
  ...fromPackage(ROOT, "loadout"),
  args: ["sync"],
  source: ".loadout/skills",
  settings: [{ path: ".loadout/loadout.yaml", body: "targets: [claude-code, codex, cursor, gemini-cli, opencode]\n" }],
  outputs: [".claude/skills", ".agents/skills"],
});

export function peers() {
  const modules = join(PEERS, "node_modules");
  const skills = {
    ...fromPackage(join(modules, "skills"), "skills"),
    args: ["add", "../source", "-s", "*", "-a", "claude-code", "codex", "cursor", "gemini-cli", "opencode", "-y"],
    source: "../source",
    outputs: [".claude/skills", ".agents/skills"],
  };
  return [
    {
      ...fromPackage(join(modules, "@intellectronica/ruler"), "ruler"),
      args: ["apply", "--agents", "claude,codex,cursor,gemini-cli,opencode"],
      // Installed as a dependency, ruler does not find its own version.
      printsVersion: "unknown",
      source: ".ruler/skills",
      settings: [{ path: ".ruler/AGENTS.md", body: "hi\n" }],
      outputs: [".claude/skills", ".agents/skills", ".cursor/skills", ".gemini/skills", ".opencode/skills"],
    },
    {
      ...fromPackage(join(modules, "rulesync"), "rulesync"),
      // rulesync has no target for Gemini CLI: it skips the name, and so does less work than it is asked for.
      args: ["generate", "-t", "claudecode,codexcli,cursor,geminicli,opencode", "-f", "skills"],
      source: ".rulesync/skills",
      outputs: [".claude/skills", ".agents/skills", ".cursor/skills", ".opencode/skills"],
    },
    skills,
    { ...skills, name: "skills --copy", isVariant: true, args: [...skills.args, "--copy"] },
  ];
}
