import { fileURLToPath } from "node:url";
import type { Files } from "../support/machine.ts";

const SERVER = fileURLToPath(new URL("bill-server.mjs", import.meta.url));

const THINGS = "invoice ticket release dashboard migration backup schema contract report playlist sensor route".split(
  " ",
);
const ACTS = "review summarise validate archive translate compare schedule repair".split(" ");

const SENTENCES = [
  (act: string, thing: string) => `Use this to ${act} a ${thing} before it is shared with the rest of the team.`,
  (act: string, thing: string) => `It reads the ${thing}'s history, then writes a "${act}" note with <owner> & date.`,
  (_act: string, thing: string) => `当用户需要整理、检查或导出 ${thing} 的记录时使用，并给出简短的中文说明。`,
  (act: string) => `Do not use it for anything that only looks like a request to ${act} code (see docs/${act}.md).`,
];

export const nameOf = (index: number) => `${ACTS[index % ACTS.length]}-${THINGS[index % THINGS.length]}-${index}`;

/** Different prose for each index, in English with some Chinese. */
export function prose(index: number, length: number): string {
  let text = "";
  for (let at = index; text.length < length; at += 1)
    text += `${SENTENCES[at % SENTENCES.length]!(ACTS[at % ACTS.length]!, THINGS[(at * 5) % THINGS.length]!)} `;
  return `${text.slice(0, length - 1)}.`;
}

export const page = (name: string, description: string, more = "") =>
  `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n${more}---\n\nFollow the steps for ${name}.\n`;

export const several = (count: number, files: (name: string, index: number) => Files, from = 0): Files =>
  Object.assign({}, ...Array.from({ length: count }, (_, at) => files(nameOf(from + at), from + at)));

export const skillsIn = (folder: string, count: number, describe: (index: number) => string, from = 0) =>
  several(count, (name, index) => ({ [`${folder}/${name}/SKILL.md`]: page(name, describe(index)) }), from);

/** A tool with the keywords that real servers use, and that clients rewrite. */
function realisticTool(index: number) {
  const properties = {
    id: { type: "string", format: "uuid", description: prose(index, 70) },
    query: { type: "string", minLength: 1, maxLength: 200, pattern: "^[^\\n]+$", description: prose(index + 1, 120) },
    limit: { type: "integer", minimum: 1, maximum: 100, default: 20 },
    state: { type: "string", enum: ["open", "closed", "all"], description: "Which ones to return" },
    cursor: { type: ["string", "null"] },
    labels: { type: "array", items: { $ref: "#/$defs/label" }, maxItems: 10 },
    due: { anyOf: [{ type: "string", format: "date" }, { const: "never" }] },
  };
  const label = {
    type: "object",
    properties: { name: { type: "string" } },
    required: ["name"],
    additionalProperties: false,
  };
  return {
    name: nameOf(index).replaceAll("-", "_"),
    description: `${prose(index, 60 + ((index * 47) % 200))}\n\n${prose(index + 2, 150)}`,
    annotations: { readOnlyHint: true },
    inputSchema: {
      $schema: "http://json-schema.org/draft-07/schema#",
      type: "object",
      properties: Object.fromEntries(Object.entries(properties).slice(0, 2 + (index % 6))),
      required: ["id"],
      additionalProperties: false,
      ...(index % 2 === 0 || index % 6 > 3 ? { $defs: { label } } : {}),
    },
  };
}

export const realisticTools = (count: number, from = 0) =>
  Array.from({ length: count }, (_, at) => realisticTool(from + at));

/** The entry for a server that lists what `file` holds. */
export const serverOf = (file: string) => ({ command: process.execPath, args: [SERVER, file] });
