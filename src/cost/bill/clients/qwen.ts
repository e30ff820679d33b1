import { relative } from "node:path";
import type { McpTool } from "../../../mcp/types.ts";
import { sum } from "../../../system/values.ts";
import type { HeldEntry } from "../types.ts";
import type { Client, Connected, Load, Piece, Request } from "./client.ts";
import { accepted, extensions, inContext, isAllowedServer } from "./gemini.ts";
import { forQwen } from "./schemas.ts";
import * as words from "./wording.ts";

const { SHARED, once, escaped } = words;

/** What its own skills take of the list, in characters. */
const BUILT_IN_CHARACTERS = 5857;
const LONGEST_SUMMARY = 160;
const LONGEST_NAME = 63;

const element = (tag: string, text: string) => `<${tag}>\n${text}\n</${tag}>\n`;

function skillBlock(skill: HeldEntry, isTrimmed: boolean): string {
  const level = skill.plugin ? "extension" : skill.scope;
  const whole = [skill.description, words.textAt(skill, "when_to_use")].filter(Boolean).join(" — ");
  const description = `${escaped(isTrimmed ? skill.description.split("\n")[0]!.trim() : whole)} (${level})`;
  return `<skill>\n${element("name", skill.listedAs)}${element("description", description)}${element("location", level)}</skill>\n`;
}

function commandBlock({ listedAs, description, path, plugin }: HeldEntry): string {
  const text = `${plugin ? `[${plugin}] ` : ""}${description || `Custom command from ${path.split(/[\\/]/).at(-1)}`}`;
  return `<skill>\n${element("name", listedAs)}${element("description", escaped(text))}</skill>\n`;
}

/** A list that is too long keeps every entry, with only the first line of each description. */
function skillList({ skills, commands, skillBudget = Infinity }: Load): Request {
  const needed = BUILT_IN_CHARACTERS + sum(skills.map((skill) => skillBlock(skill, false).length));
  const isTrimmed = needed > skillBudget;
  const cut = skills.filter((skill) => skillBlock(skill, isTrimmed) !== skillBlock(skill, false));
  return {
    pieces: [
      ...words.each(skills, (skill) => skillBlock(skill, isTrimmed)),
      ...once(commands.length > 0, "heading of the command list", 49),
      ...words.each(commands, commandBlock),
    ],
    overflow: {
      budget: skillBudget,
      needed,
      items: cut.map(({ id }) => ({ item: id, loses: "part of its description" })),
      hint: "Put what triggers a skill on the first line of its description.",
    },
  };
}

function serverPieces(server: Connected, defers: boolean): Piece[] {
  const nameOf = ({ name }: McpTool) => words.plainName(`mcp__${server.name}__${name}`).slice(0, LONGEST_NAME);
  const isDeferred = defers && !server.isAlwaysLoaded && server.tools.length > 0;
  const whole = words.toolsOf(
    server,
    (tool) => words.asFunction(nameOf(tool), tool, forQwen(words.schemaOf(tool))),
    isDeferred,
  );
  if (!isDeferred) return whole;
  const summaryOf = ({ description = "" }: McpTool) =>
    words.cut(description.split("\n")[0]!.trim(), LONGEST_SUMMARY, "...");
  return [
    { item: server.item, text: `#### ${server.name}\n` },
    ...words.toolsOf(server, (tool) => `- "${nameOf(tool)}": ${JSON.stringify(summaryOf(tool))}\n`),
    ...whole,
  ];
}

function request(load: Load): Request {
  const { pieces, overflow } = skillList(load);
  const servers = accepted(load.servers);
  const shown = (path: string) => relative(String(load.options.cwd), path);
  return {
    pieces: [
      ...pieces,
      ...words.each(load.agents, ({ listedAs, description }) => words.inJson(`- **${listedAs}**: ${description}\n`)),
      ...words.ruleFiles(words.alwaysOn(load.rules), (text, rule) => inContext(text, rule, shown(rule.path))),
      ...once(words.anyInstructions(servers), SHARED.instructions, 32),
      ...words.instructionsOf(servers, (text, { name }) => `### ${name}\n${text}\n\n`),
      ...once(
        load.defers && servers.some(({ isAlwaysLoaded }) => !isAlwaysLoaded),
        SHARED.servers,
        "### MCP servers\n",
      ),
      ...servers.flatMap((server) => serverPieces(server, load.defers)),
    ],
    overflow,
  };
}

export const qwen: Client = {
  settings: ["$ROOT/settings.json", ".qwen/settings.json"],
  defaultModel: { id: "coder-model", source: "default" },
  configuredModel: (settings) => settings.text("model", "name") ?? settings.host.env.OPENAI_MODEL,
  knowsModel: (id) => ({ window: /^(?:coder-model$|qwen3-coder-plus|qwen3\.\d)/.test(id) ? 1_000_000 : undefined }),
  behaviour: (settings) => ({
    defers: settings.get("tools", "toolSearch", "enabled") !== false,
    skillBudget: 8000,
    options: { cwd: settings.host.cwd },
  }),
  inWorkingFolder: [".qwen/settings.json", ".qwen/skills", ".qwen/agents", ".qwen/commands", ".agents", ".mcp.json"],
  hidesManualSkills: true,
  listsFolder: () => 20,
  moreRules: () => [".qwen/QWEN.local.md"],
  plugins: (settings) => extensions(settings, "qwen-extension.json", { contextFile: "QWEN.md", prefixes: ["skill"] }),
  adjust: (settings, held) => (held.kind !== "mcp" || isAllowedServer(settings, held.name) ? held : undefined),
  capabilities: { roots: {} },
  isAlwaysLoaded: (entry) => entry.alwaysLoadTools === true,
  // A tool that `permissions.deny` refuses is still offered to the model.
  denies: (settings, { name }, tool) => settings.texts("tools", "disabled").includes(`mcp__${name}__${tool}`),
  request,
};
