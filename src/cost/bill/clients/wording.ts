import type { McpTool } from "../../../mcp/types.ts";
import { asMap, type Fields, groupBy } from "../../../system/values.ts";
import type { HeldEntry, HeldRule } from "../types.ts";
import type { Connected, Piece } from "./client.ts";

export const SHARED = {
  skills: "heading of the skill list",
  agents: "heading of the subagent list",
  rules: "heading of the rules",
  wiring: "files that only import others",
  servers: "heading of the server list",
  instructions: "heading of the servers' instructions",
  resources: "tools for reading MCP resources",
  displaced: "built-in skills that no longer fit",
};

/** A shared line, if anything calls for it. */
export const once = (isNeeded: boolean, shared: string, text: string | number): Piece[] =>
  isNeeded ? [{ shared, text }] : [];

export const each = (entries: HeldEntry[], word: (entry: HeldEntry) => string): Piece[] =>
  entries.map((entry) => ({ item: entry.id, text: word(entry) }));

export const textAt = ({ header }: HeldEntry, key: string) => (typeof header?.[key] === "string" ? header[key] : "");

export const byName = (a: HeldEntry, b: HeldEntry) => a.listedAs.localeCompare(b.listedAs);

export const cut = (text: string, most: number, mark: string) =>
  text.length > most ? text.slice(0, most - mark.length) + mark : text;

const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
export const escaped = (text: string, signs = /[&<>"']/g) => text.replace(signs, (sign) => `&${ENTITIES[sign]};`);

/** Text as it is inside a tool's JSON. */
export const inJson = (text: string) => JSON.stringify(text).slice(1, -1);

export const skillBlock = (name: string, description: string, location: string, indent = "  ") =>
  [
    "<skill>",
    `  <name>${name}</name>`,
    `  <description>${description}</description>`,
    `  <location>${location}</location>`,
    "</skill>",
  ]
    .map((line) => `${indent}${line}\n`)
    .join("");

export const alwaysOn = (rules: HeldRule[]) => rules.filter(({ activation }) => activation === "always");

export const ownerOf = ({ id, isWiring }: HeldRule) => (isWiring ? { shared: SHARED.wiring } : { item: id });

/** The rules of one file share what the client puts around it, and the first of them pays for that. */
export function ruleFiles(rules: HeldRule[], wrap: (text: string, first: HeldRule) => string): Piece[] {
  return [...groupBy(rules, ({ path, importedBy }) => `${path}\0${importedBy}`).values()].flatMap((parts) => {
    const payer = parts.find(({ isWiring }) => !isWiring) ?? parts[0]!;
    return parts.map((rule) => ({
      ...ownerOf(rule),
      text: rule === payer ? wrap(rule.text, rule) : `${rule.text}\n\n`,
    }));
  });
}

export const schemaOf = ({ inputSchema }: McpTool): Fields => asMap(inputSchema);

export const toolsOf = (server: Connected, word: (tool: McpTool) => string | number, isDeferred = false): Piece[] =>
  server.tools.map(({ item, tool, definition }) => ({ item, tool, isDeferred, text: word(definition) }));

/** One entry of a JSON list, cut where the tokenizer cuts: the signs between two entries are a single word to it. */
export const listed = (definition: Fields) => `${JSON.stringify(definition).slice(2)},{"`;

/** The OpenAI chat form of a tool. */
export const asFunction = (name: string, { description = "" }: McpTool, parameters?: Fields) =>
  listed({ type: "function", function: { name, description, parameters } });

export const instructionsOf = (servers: Connected[], wrap: (text: string, server: Connected) => string): Piece[] =>
  servers.flatMap((server) =>
    server.instructions ? { item: server.item, text: wrap(server.instructions, server) } : [],
  );

export const anyInstructions = (servers: Connected[]) => servers.some(({ instructions }) => instructions);
export const anyResources = (servers: Connected[]) => servers.some(({ hasResources }) => hasResources);

export const plainName = (name: string, sign = "_") => name.replace(/[^\w-]/g, sign);
