import { matchesStars } from "../../../hub/exposure.ts";
import { splitList } from "../../../hub/schema.ts";
import type { McpTool } from "../../../mcp/types.ts";
import { sum, valueAt } from "../../../system/values.ts";
import { onOneLine } from "../../../targets/dialects/rules.ts";
import type { HeldEntry, HeldRule } from "../types.ts";
import type { Connected, Load, Piece, Request } from "./client.ts";
import * as words from "./wording.ts";

const { SHARED, once } = words;

const LONGEST_SKILL = 1536;
const LONGEST_MCP_TEXT = 4096;
const LONGEST_FIRST_LINE = 100;
/** The characters that the built-in skills take of the list, without the two descriptions that may be dropped. */
const BUILT_IN_CHARACTERS = 6316;
/** Those two come last. */
const BUILT_IN_DESCRIPTIONS = [
  { characters: 61, tokens: 13 },
  { characters: 73, tokens: 13 },
];

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff01-\uff60]/gu;
/** The list's budget is in terminal columns. */
const widthOf = (text: string) => text.length + (text.match(WIDE)?.length ?? 0);

function describe(entry: HeldEntry): string {
  if (entry.shows === "name") return "";
  const firstLine = words.cut(
    /\S.*/.exec(entry.body ?? "")?.[0].replace(/^#+\s+/, "") ?? "",
    LONGEST_FIRST_LINE,
    "...",
  );
  const text = [entry.description || firstLine, words.textAt(entry, "when_to_use")].filter(Boolean).join(" - ");
  return `: ${words.cut(words.escaped(onOneLine(text) ?? "", /[<>]/g), LONGEST_SKILL, "…")}`;
}

function skillList({ skills, commands, skillBudget = Infinity }: Load): Request {
  const loose = (entries: HeldEntry[]) => entries.filter(({ plugin }) => !plugin);
  const plugins = [...commands, ...skills].filter(({ plugin }) => plugin);
  const lines = [...loose(skills), ...loose(commands), ...plugins].map((entry) => {
    const own = entry.kind === "skill" ? words.textAt(entry, "name") : "";
    const stated = own && entry.plugin ? `${entry.plugin}:${own}` : own;
    const name = `- ${entry.listedAs}${stated && stated !== entry.listedAs ? ` (${stated})` : ""}`;
    return { entry, name, description: describe(entry) };
  });
  const bare = BUILT_IN_CHARACTERS + sum(lines.map(({ name }) => widthOf(name) + 1));
  let room = skillBudget - bare;
  const fits = (size: number) => size === 0 || (size <= room && (room -= size) >= 0);
  const byUse = lines.toSorted((a, b) => (b.entry.priority ?? 0) - (a.entry.priority ?? 0));
  const dropped = new Set(byUse.filter(({ description }) => !fits(widthOf(description))));
  const displaced = sum(BUILT_IN_DESCRIPTIONS.map(({ characters, tokens }) => (fits(characters) ? 0 : tokens)));
  const pieces = lines.map((line) => ({
    item: line.entry.id,
    text: `${line.name}${dropped.has(line) ? "" : line.description}\n`,
  }));
  return {
    pieces: [...pieces, ...once(displaced > 0, SHARED.displaced, -displaced)],
    overflow: {
      budget: skillBudget,
      needed: bare + sum(lines.map(({ description }) => widthOf(description))),
      items: [...dropped].map(({ entry }) => ({ item: entry.id, loses: "description" })),
      hint: "Shorten descriptions, switch skills off, give them `expose: search`, or raise skillListingBudgetFraction in settings.json.",
    },
  };
}

function agentLine(agent: HeldEntry): string {
  const [allowed = [], denied = []] = ["tools", "disallowedTools"].map((key) =>
    [agent.header?.[key] ?? []].flat().flatMap((names) => (typeof names === "string" ? splitList(names) : [])),
  );
  const named = allowed.filter((name) => !denied.includes(name)).join(", ");
  const tools = named || (denied.length > 0 ? `All tools except ${denied.join(", ")}` : "All tools");
  return `- ${agent.listedAs}: ${agent.description.replaceAll("\\n", "\n")} (Tools: ${tools})\n`;
}

function ruleHeading({ path, scope }: HeldRule): string {
  const ofProject = path.endsWith(".local.md")
    ? "user's private project instructions, not checked in"
    : "project instructions, checked into the codebase";
  return `Contents of ${path} (${scope === "user" ? "user's private global instructions for all projects" : ofProject}):`;
}

/** A comment that starts a line is left out, unless it is in a code block. */
const withoutComments = (text: string) => text.replace(/^(```[^]*?^```)|^<!--(?:(?!<!--)[^])*?-->\s*/gm, "$1").trim();

function rulePieces(rules: HeldRule[]): Piece[] {
  const sent = words.alwaysOn(rules).map((rule) => ({ ...rule, text: withoutComments(rule.text) }));
  const written = sent.filter(({ text }) => text !== "");
  return [
    ...once(written.length > 0, SHARED.rules, 45),
    ...words.ruleFiles(written, (text, rule) => `${ruleHeading(rule)}\n\n${text}\n\n`),
  ];
}

type Named = Pick<Connected, "name" | "plugin">;

const serverName = ({ name, plugin }: Named) => (plugin ? `plugin:${plugin}:${name}` : name);
const prefixOf = (server: Named) => `mcp__${words.plainName(serverName(server))}`;
const toolName = (server: Named, tool: string) => `${prefixOf(server)}__${words.plainName(tool)}`;

/** Whether a rule of `permissions.deny` covers a tool. */
export const isDenied = (rules: string[], server: Named, tool: string) =>
  rules.some((rule) => rule === prefixOf(server) || matchesStars(rule, toolName(server, tool)));

const shortened = (text: string) =>
  text.length > LONGEST_MCP_TEXT ? `${text.slice(0, LONGEST_MCP_TEXT)}… [truncated]` : text;

const definitionOf = (server: Connected, tool: McpTool) =>
  words.listed({
    name: toolName(server, tool.name),
    description: shortened(tool.description ?? ""),
    input_schema: tool.inputSchema,
  });

function serverPieces({ servers, defers, options }: Load): Piece[] {
  const size = () =>
    sum(servers.flatMap((at) => at.tools.map(({ definition }) => definitionOf(at, definition).length)));
  const isDeferring = defers && (options.deferAbove === undefined || size() > Number(options.deferAbove));
  const tools = servers.flatMap((server) =>
    server.tools.flatMap(({ item, tool, definition }): Piece[] => {
      if (words.schemaOf(definition).type !== "object") return [];
      const whole = { item, tool, text: definitionOf(server, definition) };
      if (!defers || server.isAlwaysLoaded || valueAt(definition, ["_meta", "anthropic/alwaysLoad"])) return [whole];
      // Below the threshold of `auto`, it sends the name as well as the schema.
      return [
        { item, tool, text: `${toolName(server, definition.name)}\n` },
        { ...whole, isDeferred: isDeferring },
      ];
    }),
  );
  return [
    ...tools,
    ...once(words.anyResources(servers), SHARED.resources, isDeferring ? 19 : 467),
    ...once(words.anyInstructions(servers), SHARED.instructions, 21),
    ...words.instructionsOf(servers, (text, at) => `## ${serverName(at)}\n${words.escaped(shortened(text), /</g)}\n\n`),
  ];
}

export function claudeRequest(load: Load): Request {
  const { pieces, overflow } = skillList(load);
  return {
    pieces: [...pieces, ...words.each(load.agents, agentLine), ...rulePieces(load.rules), ...serverPieces(load)],
    overflow,
  };
}
