import { relative } from "node:path";
import type { McpTool } from "../../../mcp/types.ts";
import type { Host } from "../../../system/host.ts";
import { sum, valueAt } from "../../../system/values.ts";
import type { Plugin } from "../read/plugins.ts";
import type { Settings } from "../read/settings.ts";
import type { Held, HeldEntry, HeldRule } from "../types.ts";
import type { Client, Connected, Load, Piece, Request } from "./client.ts";
import { forCopilot } from "./schemas.ts";
import * as words from "./wording.ts";

const { SHARED, once } = words;

/** Its own two skills, which come after the user's. `tokens` is what one saves when only its name is left. */
const BUILT_IN = [
  { characters: 444, tokens: 94 },
  { characters: 325, tokens: 72 },
];
/** It defers once it has more than 30 tools, of which 17 are its own. */
const MOST_UNDEFERRED = 13;
const DEFERRING_MODEL = /^(?:claude-(?:sonnet|opus)-(?:4[.-][5-9]|[5-9])|gpt-(?:5\.[4-9]|[6-9]))/;
const LONGEST_NAME = 64;
const LINES_AS_DESCRIPTION = 3;
const LONGEST_SUMMARY = 160;

function skillBlock({ listedAs, description, body = "", plugin, scope }: HeldEntry): string {
  const prose = () => body.split("\n").flatMap((line) => (/^\s*[^#\s]/.test(line) ? line.trim() : []));
  const text = description || prose().slice(0, LINES_AS_DESCRIPTION).join(" ");
  return words.skillBlock(listedAs, words.escaped(text), plugin ? "plugin" : scope, "");
}

/** From the first entry that does not fit, only names are listed. */
function skillList({ skills, commands, skillBudget = Infinity }: Load): Request {
  const rank = ({ plugin, scope }: HeldEntry) => (plugin ? 2 : scope === "user" ? 1 : 0);
  let used = 0;
  const fits = (size: number) => (used += size) <= skillBudget;
  const isNamedOnly = (entry: HeldEntry) => !fits(skillBlock(entry).length);
  const named = new Set(skills.toSorted((a, b) => rank(a) - rank(b)).filter(isNamedOnly));
  const displaced = sum(BUILT_IN.map(({ characters, tokens }) => (fits(characters) ? 0 : tokens)));
  for (const command of commands.filter(isNamedOnly)) named.add(command);
  return {
    pieces: [
      ...words.each([...skills, ...commands], (entry) =>
        named.has(entry) ? ` ${entry.listedAs},` : skillBlock(entry),
      ),
      ...once(used > skillBudget, SHARED.skills, 8),
      ...once(displaced > 0, SHARED.displaced, -displaced),
    ],
    overflow: {
      budget: skillBudget,
      needed: used,
      items: [...named].map(({ id }) => ({ item: id, loses: "description" })),
      hint: "Shorten descriptions, switch skills off, or give them `expose: search`.",
    },
  };
}

function rulePieces({ rules, options }: Load): Piece[] {
  const wrap = (text: string, { frontmatter, importedBy, path }: HeldRule) => {
    if (importedBy) return `<imported_custom_instruction source="${path}">\n${text}\n</imported_custom_instruction>\n`;
    return frontmatter === undefined
      ? `<custom_instruction>\n${text}\n\n</custom_instruction>\n\n`
      : `${frontmatter}${text}\n\n\n`;
  };
  const byPath = rules.filter(({ activation }) => activation === "globs");
  const rowOf = ({ id, globs, path, scope, description }: HeldRule) => ({
    item: id,
    text: `| ${globs.join(",")} | '${scope === "user" ? path : relative(String(options.project), path)}' | ${description} |\n`,
  });
  // A file without `applyTo` is always sent.
  const whole = rules.filter(({ activation }) => activation !== "globs");
  return [...words.ruleFiles(whole, wrap), ...once(byPath.length > 0, SHARED.rules, 100), ...byPath.map(rowOf)];
}

function toolIn({ isAnthropicFormat }: Load["options"], name: string, tool: McpTool): string {
  const schema = words.schemaOf(tool);
  if (!isAnthropicFormat) return words.asFunction(name, tool, forCopilot(schema));
  return words.listed({ name, description: tool.description ?? "", input_schema: forCopilot(schema, ["$schema"]) });
}

function serverPieces({ servers, defers, options }: Load): Piece[] {
  const isDeferring = defers && sum(servers.map(({ tools }) => tools.length)) > MOST_UNDEFERRED;
  const isDeferred = ({ isAlwaysLoaded, tools }: Connected) => isDeferring && !isAlwaysLoaded && tools.length > 0;
  const pieces = servers.flatMap((server): Piece[] => {
    const { item, name, instructions } = server;
    const nameOf = (tool: McpTool) => words.plainName(`${name}-${tool.name}`, "-").slice(0, LONGEST_NAME);
    const definitionOf = (tool: McpTool) => toolIn(options, nameOf(tool), tool);
    const whole = words.toolsOf(server, definitionOf, isDeferred(server) && !options.isChatFormat);
    if (!isDeferred(server)) return whole;
    const summary = instructions ? ` - ${words.cut(instructions.replace(/\s+/g, " "), LONGEST_SUMMARY, "...")}` : "";
    const heading = { item, text: `${name} MCP server${summary}. Tools prefixed with \`${name}-\`:\n` };
    return [heading, ...words.toolsOf(server, (tool) => `- ${tool.name}\n`), ...whole];
  });
  return [...once(servers.some(isDeferred), "the tool search, and its reminder", 324), ...pieces];
}

function request(load: Load): Request {
  const { pieces, overflow } = skillList(load);
  // The `task` tool's schema names each subagent once more.
  const agentLine = ({ listedAs, description }: HeldEntry) =>
    `${words.inJson(`- **${listedAs}**: ${description}\n\n`)}${listedAs}","`;
  return {
    pieces: [
      ...pieces,
      ...once(load.agents.length > 0, SHARED.agents, 6),
      ...words.each(load.agents, agentLine),
      ...rulePieces(load),
      ...serverPieces(load),
    ],
    overflow,
  };
}

function plugins(settings: Settings): Plugin[] {
  const installed = [settings.inFile("$ROOT/config.json", ["installedPlugins"]) ?? []].flat();
  return installed.flatMap((install): Plugin | [] => {
    const [name, folder, enabled] = ["name", "cache_path", "enabled"].map((key) => valueAt(install, [key]));
    if (typeof name !== "string" || typeof folder !== "string" || enabled === false) return [];
    const manifests = ["plugin.json", ".github/plugin/plugin.json", ".claude-plugin/plugin.json"];
    return { name, folder, manifests, prefixes: ["agent"] };
  });
}

function adjust<T extends Held>(_settings: Settings, held: T): T {
  if (held.kind !== "agent") return held;
  const isManual = held.header?.["disable-model-invocation"] === true || held.header?.infer === false;
  // A plugin's subagent goes by the name of its file.
  return { ...held, listedAs: held.plugin ? held.name : held.listedAs, shows: isManual ? "nothing" : held.shows };
}

/** With a provider of one's own in this format, a deferred tool cannot be marked as such, and is sent whole. */
const isChatFormat = (env: Host["env"]) =>
  Boolean(env.COPILOT_PROVIDER_BASE_URL) &&
  env.COPILOT_PROVIDER_TYPE !== "anthropic" &&
  env.COPILOT_PROVIDER_WIRE_API !== "responses";

export const copilot: Client = {
  settings: ["$ROOT/config.json", "$ROOT/settings.json"],
  // Its default depends on the account.
  defaultModel: { id: "gpt-4.1", source: "assumed" },
  configuredModel: (settings) => settings.host.env.COPILOT_MODEL || settings.text("model"),
  behaviour: (settings, { id }) => ({
    defers: DEFERRING_MODEL.test(id),
    skillBudget: 15_000,
    options: {
      project: settings.project,
      isChatFormat: isChatFormat(settings.host.env),
      isAnthropicFormat: settings.host.env.COPILOT_PROVIDER_TYPE === "anthropic",
    },
  }),
  walksUp: true,
  findsNestedSkills: true,
  hidesManualSkills: true,
  userWins: ["agent", "command"],
  offKeys: ["disabled"],
  plugins,
  adjust,
  capabilities: { sampling: {}, elicitation: { form: {}, url: {} } },
  isAlwaysLoaded: (entry) => entry.deferTools === "never",
  request,
};
