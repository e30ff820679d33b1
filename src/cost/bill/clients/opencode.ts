import { matchesStars } from "../../../hub/exposure.ts";
import type { McpTool } from "../../../mcp/types.ts";
import { asMap } from "../../../system/values.ts";
import type { Settings } from "../read/settings.ts";
import type { Held } from "../types.ts";
import type { Client, Connected, Load, Piece } from "./client.ts";
import { accepted } from "./gemini.ts";
import * as words from "./wording.ts";

const { SHARED, once } = words;

const NO_DESCRIPTION = "This subagent should only be called manually by the user.";

const toolName = (server: string, tool: string) => words.plainName(`${server}_${tool}`);

function definitionOf(server: Connected, tool: McpTool): string {
  const schema = words.schemaOf(tool);
  const parameters = { ...schema, properties: schema.properties ?? {}, additionalProperties: false };
  return words.asFunction(toolName(server.name, tool.name), tool, parameters);
}

function request(load: Load): Piece[] {
  const servers = accepted(load.servers);
  const indented = (text: string) => text.trim().replace(/^/gm, "    ");
  return [
    ...words.each(load.skills, ({ listedAs, description, path }) => words.skillBlock(listedAs, description, path)),
    ...words.each(load.agents, ({ listedAs, description }) =>
      words.inJson(`\n- ${listedAs}: ${description || NO_DESCRIPTION}`),
    ),
    ...words.ruleFiles(words.alwaysOn(load.rules), (text, { path }) => `Instructions from: ${path}\n${text}\n\n`),
    ...once(words.anyInstructions(servers), SHARED.instructions, "<mcp_instructions>\n</mcp_instructions>\n"),
    ...words.instructionsOf(servers, (text, { name }) => `  <server name="${name}">\n${indented(text)}\n  </server>\n`),
    ...once(words.anyResources(servers), SHARED.resources, 279),
    ...servers.flatMap((server) => words.toolsOf(server, (tool) => definitionOf(server, tool))),
  ];
}

/** In maps from patterns to what they allow, the last pattern that matches decides. */
function isDenied(maps: unknown[], name: string): boolean {
  const rules = maps.flatMap((map) => Object.entries(asMap(map)));
  const verdict = rules.findLast(([pattern]) => matchesStars(pattern, name))?.[1];
  return verdict === false || verdict === "deny";
}

function adjust<T extends Held>(settings: Settings, held: T): T | undefined {
  if (settings.host.env.OPENCODE_DISABLE_CLAUDE_CODE && /[\\/]\.claude[\\/]/.test(held.path)) return undefined;
  if (held.kind === "skill") return isDenied(settings.all("permission", "skill"), held.listedAs) ? undefined : held;
  if (held.kind !== "agent") return held;
  const at = (key: string) => held.header?.[key] ?? settings.get("agent", held.listedAs, key);
  if (at("disable") === true || isDenied(settings.all("permission", "task"), held.listedAs)) return undefined;
  return at("mode") === "primary" ? { ...held, shows: "nothing" } : held;
}

export const opencode: Client = {
  settings: ["$ROOT/", "", ".opencode/"].flatMap((folder) => [`${folder}opencode.json`, `${folder}opencode.jsonc`]),
  defaultModel: { id: "claude-sonnet-5", source: "assumed" },
  configuredModel: (settings) => settings.text("model"),
  walksUp: true,
  findsNestedSkills: true,
  capabilities: { roots: {} },
  offKeys: ["enabled", "disabled"],
  moreRules: (settings) => settings.paths("instructions").filter((path) => !/^https?:/.test(path)),
  // These are its own, and an entry of that name only sets them up.
  inSettings: (settings) =>
    settings.agentsAt("agent").filter(({ name }) => !["build", "plan", "general", "explore"].includes(name)),
  adjust,
  denies: (settings, { name }, tool) =>
    isDenied([...settings.all("tools"), ...settings.all("permission")], toolName(name, tool)),
  request: (load) => ({ pieces: request(load) }),
};
