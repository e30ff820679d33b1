// Each check looks at the disk, not at what Loadout says of it. It returns what it found, or throws a Failure.
import { differences } from "../snapshot.mjs";
import { FILES, GAINS_ENTRIES, TOKEN } from "./files.mjs";

export class Failure extends Error {}

/** For each tool, a file of its own and a text that can only have come from another tool. */
const ARRIVALS = {
  "Claude Code": [".claude.json", '"handbook"'],
  Codex: [".codex/agents/reviewer.toml", "Review the change"],
  "Gemini CLI": [".gemini/commands/explain.toml", "joined the team today"],
  OpenCode: [".config/opencode/opencode.json", '"browser"'],
  "Qwen Code": [".qwen/agents/reviewer.md", "Review the change"],
  "Copilot CLI": [".copilot/mcp-config.json", '"browser"'],
  pi: [".pi/agent/AGENTS.md", "Never push."],
  Cursor: [".cursor/mcp.json", '"tracker"'],
  "Copilot in VS Code": [
    `${process.platform === "darwin" ? "Library/Application Support" : ".config"}/Code/User/mcp.json`,
    '"handbook"',
  ],
};

const SKILL_FOLDERS = { "Claude Code": [".claude"], "Gemini CLI": [".gemini", ".agents"] };

const ORIGINALS = Object.keys(FILES);

function refuse(names, complaint) {
  if (names.length > 0) throw new Failure(`${complaint}: ${names.join(", ")}`);
}

/** Whether `after` is `before` with text put in, and none taken out or changed. */
function onlyGained(before, after = "") {
  let kept = 0;
  for (const character of after) if (character === before[kept]) kept += 1;
  return kept === before.length;
}

export function originalsUntouched(before, after) {
  const changed = differences(before, after).filter((name) => before.has(name));
  refuse(changed, "changed");
  return `all ${ORIGINALS.length} original files are byte-identical`;
}

export function originalsKept(before, after) {
  const changed = differences(before, after).filter((name) => before.has(name));
  const harmed = changed.filter(
    (name) => !GAINS_ENTRIES.includes(name) || !onlyGained(before.get(name), after.get(name)),
  );
  refuse(harmed, "not kept as written");
  const shared = `the ${changed.length} that gained entries kept every byte they had`;
  return `${ORIGINALS.length - changed.length} original files are byte-identical, and ${shared}`;
}

export function everyToolReached(_before, after) {
  const tools = Object.entries(ARRIVALS);
  const missed = tools.filter(([, [name, text]]) => !after.get(name)?.includes(text)).map(([tool]) => tool);
  refuse(missed, "did not get the other tools' items");
  return `each of the ${tools.length} tools holds items that came from another`;
}

export function tokenNotCopied(before, after) {
  const copies = [...after.keys()].filter(
    (name) => after.get(name).includes(TOKEN) && !before.get(name)?.includes(TOKEN),
  );
  refuse(copies, "the token was copied to");
  return "the token was copied neither to the hub nor to another tool";
}

export function serverBecameSkill(_before, after) {
  const configs = [".claude.json", ".gemini/settings.json", ".cursor/mcp.json"];
  refuse(
    configs.filter((name) => after.get(name).includes('"browser"')),
    "the idle server is still in",
  );
  const isDocumented = (name) => after.get(`${name}/skills/browser/SKILL.md`)?.includes("open_page");
  refuse(
    Object.keys(SKILL_FOLDERS).filter((tool) => !SKILL_FOLDERS[tool].some(isDocumented)),
    "no skill for",
  );
  return "the idle server left the tools' configs, and a skill documents its tools";
}

export function allAsItWas(before, after) {
  refuse(differences(before, after), "not as it was");
  return "the home folder is as it was: the same files, folders, modes and bytes";
}
