import type { HeldRule } from "../types.ts";
import type { Client, Load, Piece } from "./client.ts";
import * as words from "./wording.ts";

const { SHARED, once } = words;

const isAppended = ({ path }: HeldRule) => path.endsWith("APPEND_SYSTEM.md");

function request({ skills, rules }: Load): Piece[] {
  return [
    ...once(skills.length > 0, SHARED.skills, 73),
    ...words.each(skills, ({ listedAs, description, path }) =>
      words.skillBlock(listedAs, words.escaped(description), path),
    ),
    ...once(!rules.every(isAppended), SHARED.rules, 11),
    ...words.ruleFiles(rules, (text, rule) => `${isAppended(rule) ? "" : `## ${rule.path}\n\n`}${text}\n\n\n`),
  ];
}

export const pi: Client = {
  settings: ["$ROOT/settings.json", ".pi/settings.json"],
  defaultModel: { id: "claude-sonnet-5", source: "assumed" },
  configuredModel: (settings) => settings.text("defaultModel"),
  inWorkingFolder: [".pi"],
  walksUp: true,
  findsNestedSkills: true,
  hidesManualSkills: true,
  readsAboveRoot: true,
  fallsBackByFolder: true,
  moreRules: (settings) => (settings.has(".pi/APPEND_SYSTEM.md") ? [] : ["$ROOT/APPEND_SYSTEM.md"]),
  request: (load) => ({ pieces: request(load) }),
};
