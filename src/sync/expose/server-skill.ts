import { letsThrough, type ToolFilter } from "../../hub/exposure.ts";
import { slug } from "../../hub/items.ts";
import { maskText } from "../../hub/tokens.ts";
import type { Listing, McpTool } from "../../mcp/types.ts";
import { shellWord } from "../../system/shell-words.ts";
import { asMap, isFields, nonEmpty, unique, valueAt } from "../../system/values.ts";
import type { SkillWords } from "./generated.ts";

/** A server, as far as its skill's words depend on it. */
export interface Described {
  name: string;
  description: string;
  filters?: ToolFilter[];
}

const LONGEST = { name: 56, description: 400, ownDescription: 1024, about: 160, tool: 200, instructions: 2000 };
/** Past these, `mcp tools` has the rest. */
const MOST = { tools: 200, parameters: 30, choices: 8 };

/** Agent Skills allows lower-case letters and digits, with single hyphens between them. */
export const skillNameFor = (server: string) =>
  slug(server).replace(/[-_]+/g, "-").slice(0, LONGEST.name).replace(/-$/, "");

/** Tools fill in `$NAME` in a skill, read `@file`, and put a description between tags of their own. */
const SIGILS = /[$<](?=[\w{/!])|(?<!\w)@(?=\S)/g;

/**
 * A server's words on one line, and as plain text. Tools run !`command` in a skill, and Claude Code ends its header at
 * the first `---`, even within a line.
 */
export function inert(text: unknown, longest: number): string {
  const line = typeof text === "string" ? text.slice(0, 4 * longest) : "";
  const plain = maskText(line.replace(/\p{Default_Ignorable_Code_Point}/gu, ""))
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replaceAll("`", "'")
    .replace(/-{3,}/g, "--")
    .replace(SIGILS, "$& ")
    .trim();
  if (plain.length <= longest) return plain;
  return `${plain.slice(0, longest - 1).replace(/ \S{0,30}$|[\ud800-\udbff]$/, "")}…`;
}

/** A line that starts with a capital starts something new, and any other was only wrapped. */
function firstSentence(text: unknown, longest: number): string {
  const [opening] = typeof text === "string" ? text.trim().split(/\n(?=[\nA-Z#*-])/, 1) : [];
  return inert(opening, longest).replace(/(?<=\w\w[.!?]) (?=[A-Z#]).*/, "");
}

const toolsOf = ({ filters = [] }: Described, listing: Listing) =>
  listing.tools.filter(({ name }) => filters.every((filter) => letsThrough(filter, name)));

/** The tools' names as phrases, and apart from them a first word that nearly all share, such as `browser`. */
function phrasesOf(tools: McpTool[]): { topic?: string; phrases: string[] } {
  const names = tools.map(({ name }) =>
    inert(name, 64)
      .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
      .toLowerCase()
      .split(/[\s_./-]+/),
  );
  const [first] = names[0] ?? [];
  const isShared = names.length > 3 && names.filter(([word]) => word === first).length >= 0.8 * names.length;
  const phrases = names.map((words) =>
    words.slice(isShared && words.length > 1 && words[0] === first ? 1 : 0).join(" "),
  );
  return { topic: isShared ? first : undefined, phrases: unique(phrases) };
}

/** The two things that a tool sends with every request. Pure. */
export function describeServerSkill(server: Described, listing?: Listing): Pick<SkillWords, "name" | "description"> {
  const name = skillNameFor(server.name);
  const own = inert(server.description, LONGEST.ownDescription);
  if (own) return { name, description: own };
  const { info, instructions } = listing ?? {};
  const about = firstSentence(info?.description || instructions, LONGEST.about).replace(/(?<=[^.!?…])$/, ".");
  const title = inert(info?.title || server.name, 60).replace(/ MCP(?: server)?$/i, "");
  const { topic, phrases } = phrasesOf(listing ? toolsOf(server, listing) : []);
  const subject = topic && !title.toLowerCase().includes(topic) ? `${title} (${topic})` : title;
  const use = `Use for tasks that need ${phrases.length > 0 ? `${subject}: ${phrases.join(", ")}` : `the ${title} MCP server`}.`;
  return { name, description: inert(`${about} ${use}`, LONGEST.description) };
}

/** JSON that `inert` leaves as it is, so that a name such as `$filter` can still be copied into a call. */
function literal(value: unknown): string {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return maskText(JSON.stringify(value))
    .replace(/`|(?<=--)-|(?<= ) /g, escaped)
    .replace(SIGILS, escaped);
}

function typeOf(schema: unknown, depth = 0): string {
  if (!isFields(schema) || depth > 2) return "any";
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (Array.isArray(choices) && choices.length <= MOST.choices) return choices.map(literal).join("|");
  const members = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(members)) return unique(members.map((member) => typeOf(member, depth + 1))).join("|");
  if (schema.type === "array") return `${typeOf(schema.items, depth + 1).replace(/.*\|.*/, "($&)")}[]`;
  if (depth < 2 && isFields(schema.properties) && nonEmpty(schema.properties))
    return `{${parametersOf(schema, depth + 1)}}`;
  const types = [schema.type ?? (schema.$ref ? "object" : "any")].flat();
  return types.filter((type) => typeof type === "string").join("|");
}

function parametersOf(schema: unknown, depth: number): string {
  const [properties, required] = ["properties", "required"].map((key) => valueAt(schema, [key]));
  const entries = Object.entries(asMap(properties));
  const shown = entries.slice(0, MOST.parameters).map(([name, value]) => {
    const isRequired = Array.isArray(required) && required.includes(name);
    return `${/^[\p{L}\p{N}_.-]+$/u.test(name) ? name : literal(name)}${isRequired ? "" : "?"}: ${typeOf(value, depth)}`;
  });
  return [...shown, ...(entries.length > shown.length ? ["…"] : [])].join(", ");
}

function lineFor({ name, description, inputSchema }: McpTool): string {
  const signature = inert(`${name} {${parametersOf(inputSchema, 0)}}`, 1000);
  return `- \`${signature}\` ${firstSentence(description, LONGEST.tool)}`.trimEnd();
}

/** `launcher` is what to type where `loadout` is not on PATH. Pure. */
export function serverSkillWords(server: Described, listing: Listing | undefined, launcher: string): SkillWords {
  // Between quotes, a `$` or a backtick in the name is still text to the shell and no longer a pattern to the tool.
  const word = shellWord(server.name).replace(/[$!`]/g, "$&''");
  const tools = listing ? toolsOf(server, listing) : [];
  const start = `${launcher} mcp tools ${word}`;
  const instructions = inert(listing?.instructions, LONGEST.instructions);
  const paragraphs = [
    "Call this MCP server's tools from the shell. The server stays running between calls, and keeps its state.",
    [
      "```sh",
      `loadout mcp call ${word} TOOL '{"name": "value"}'`,
      `loadout mcp tools ${word} TOOL   # one tool's full description and schema`,
      "```",
    ].join("\n"),
    launcher !== "loadout" && `If \`loadout\` is not on PATH, run \`${launcher}\` in its place.`,
    instructions && `The server's own notes: ${instructions}`,
    tools.length > 0 &&
      `## Tools\n\nA parameter with \`?\` is optional.\n\n${tools.slice(0, MOST.tools).map(lineFor).join("\n")}`,
    (!listing || tools.length > MOST.tools) && `Run \`loadout mcp tools ${word}\` to see all of its tools.`,
  ];
  return { ...describeServerSkill(server, listing), body: paragraphs.filter(Boolean).join("\n\n"), start };
}
