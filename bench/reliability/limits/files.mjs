import { existsSync, truncateSync } from "node:fs";
import { MB } from "../home.mjs";
import { LIMITS, naming, need, nested, skillPage, times } from "./stage.mjs";

/** It takes no room on the disk, and more than the cap if it is read. */
const HUGE = 2000 * MB;

export function sparse(stage, path, size = HUGE) {
  stage.write({ [path]: "" });
  truncateSync(stage.path(path), size);
}

const SKILL = ".loadout/skills/big";
const many = (count, path) => Object.fromEntries(times(count, (index) => [path(index), ""]));

/** One file or skill is past a limit, and a sound subagent beside it has to be synced all the same. */
const synced = (limit, input, says, spoil) => ({
  limit,
  input,
  says,
  setUp(stage) {
    stage.write({
      ".loadout/loadout.yaml": "targets: [claude-code, codex]\n",
      ".loadout/agents/sound.md": skillPage("sound"),
      ".loadout/mcp/servers.yaml": "files: { command: files }\n",
      [`${SKILL}/SKILL.md`]: skillPage("big"),
    });
    spoil(stage);
  },
  exceed: (stage) => stage.cli(["sync", "--json"], { exits: 1 }),
  goesOn: (stage) => need(existsSync(stage.path(".claude/agents/sound.md")), "the rest was not synced"),
});

const DEEP = {
  JSON: [".claude.json", `{"a": ${nested(15_000_000)}}`],
  TOML: [".codex/config.toml", `a = ${nested(15_000_000)}\n`],
  YAML: [".loadout/mcp/deep.yaml", `a: ${nested(2_000_000)}\n`],
};

export const FILE_TRIALS = [
  synced("configBytes", "a config of 2 GB", naming(LIMITS.configBytes, "MB"), (stage) => sparse(stage, ".claude.json")),
  synced("textBytes", "a rule of 2 GB", naming(LIMITS.textBytes, "MB"), (stage) =>
    sparse(stage, ".loadout/rules/big.md"),
  ),
  synced("ledgerBytes", "a project's ledger of 2 GB", naming(LIMITS.ledgerBytes, "MB"), (stage) => {
    stage.write({ "../project/.loadout/loadout.yaml": "targets: [claude-code]\n" });
    sparse(stage, "../project/.loadout/owned");
  }),
  synced("skillFileBytes", "a file of 2 GB", naming(LIMITS.skillFileBytes, "MB"), (stage) =>
    sparse(stage, `${SKILL}/data`),
  ),
  synced("skillBytes", "30 files of 60 MB", naming(LIMITS.skillBytes, "MB"), (stage) =>
    times(30, (index) => sparse(stage, `${SKILL}/${index}`, 60 * MB)),
  ),
  synced("filesPerSkill", "one file too many", naming(LIMITS.filesPerSkill, "files"), (stage) =>
    stage.write(many(LIMITS.filesPerSkill, (index) => `${SKILL}/${index}`)),
  ),
  synced("itemsPerFolder", "one rule too many", naming(LIMITS.itemsPerFolder, "entries"), (stage) =>
    stage.write(many(LIMITS.itemsPerFolder + 1, (index) => `.loadout/rules/${index}.md`)),
  ),
  synced("folderDepth", "500 folders deep", naming(LIMITS.folderDepth, "levels"), (stage) =>
    stage.write({ [`${SKILL}/${"a/".repeat(500)}file`]: "" }),
  ),
  ...Object.entries(DEEP).map(([format, [path, text]]) =>
    synced("valueDepth", `${format} millions of levels deep`, naming(LIMITS.valueDepth, "levels"), (stage) =>
      stage.write({ [path]: text }),
    ),
  ),
];
