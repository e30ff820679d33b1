import { claudeCode } from "./claude-code.ts";
import type { Client, Load, Piece } from "./client.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";
import { qwen } from "./qwen.ts";
import * as words from "./wording.ts";

/** The clients whose requests were measured, at the versions in test/clients/package.json. */
const MEASURED = new Map<string, Client>([
  ["claude-code", claudeCode],
  ["codex", codex],
  ["gemini-cli", gemini],
  ["opencode", opencode],
  ["qwen-code", qwen],
  ["copilot-cli", copilot],
  ["pi", pi],
]);

/** The wording that most of the measured clients share, with no deferral and no cap. */
function usualRequest({ skills, agents, rules, servers }: Load): Piece[] {
  const offered = rules.filter(({ activation }) => activation === "auto");
  return [
    ...words.each(skills, ({ listedAs, description, path }) => words.skillBlock(listedAs, description, path)),
    ...words.each(agents, ({ listedAs, description }) => `- ${listedAs}: ${description}\n`),
    ...words.ruleFiles(words.alwaysOn(rules), (text, { path }) => `${path}\n${text}\n\n`),
    ...offered.map(({ id, path, description }) => ({ item: id, text: `- ${path}: ${description}\n` })),
    ...words.instructionsOf(servers, (text, { name }) => `${name}\n${text}\n\n`),
    ...servers.flatMap((server) =>
      words.toolsOf(server, (tool) => words.asFunction(`${server.name}_${tool.name}`, tool, words.schemaOf(tool))),
    ),
  ];
}

const generic: Client = {
  settings: [],
  defaultModel: { id: "claude-sonnet-5", source: "assumed" },
  hidesManualSkills: true,
  offKeys: ["enabled", "disabled"],
  request: (load) => ({ pieces: usualRequest(load) }),
};

export const isMeasured = (target: string) => MEASURED.has(target);
export const clientOf = (target: string) => MEASURED.get(target) ?? generic;
