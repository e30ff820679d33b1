import { resolve } from "node:path";
import { Disk } from "../system/disk.ts";
import { parseConfig } from "../system/edit/config.ts";
import { blaming, LoadoutError } from "../system/errors.ts";
import { expandHome, type Host } from "../system/host.ts";
import { splitBom } from "../system/text.ts";
import { asMap, asText, type Fields, isFields, valueAt } from "../system/values.ts";

/** A tool that a server has to offer. Only what is stated is compared. */
export interface ToolShape {
  name: string;
  inputSchema?: unknown;
}

const SHAPE = 'Write {"tools": [{"name": "NAME", "inputSchema": {...}}]}, or a list of names.';
const ASIDES = /^[ \t]*(?:#|\/\/|---).*$|\/\*[^]*?(?:\*\/|(?![^]))/gm;

export function schemaPath(host: Host, hubDir: string, typed: string): string {
  const path = typed.replace(/^file:\/\//i, "");
  if (!/^[a-z]+:\/\//i.test(path)) return resolve(hubDir, expandHome(host, path));
  throw new LoadoutError("invalid", "schema should be a file", { hint: "Write file://PATH, from the hub's root." });
}

/** Our parsers take a map, so a bare list is given its key. */
function documentIn(path: string, text: string): Fields {
  const isList = /^\s*[[-]/.test(text.replace(ASIDES, ""));
  if (!/\.ya?ml$/i.test(path)) return parseConfig("json", isList ? `{"tools":${text}\n}` : text);
  return parseConfig("yaml", isList ? `tools:\n${text.replace(/^---.*/m, "").replace(/^/gm, " ")}` : text);
}

function shapeOf(entry: unknown): ToolShape {
  if (typeof entry === "string") return { name: entry };
  // `loadout mcp tools --json` has the name under `tool`.
  const { name, tool = name, inputSchema, input_schema, parameters } = asMap(entry);
  if (typeof tool === "string") return { name: tool, inputSchema: inputSchema ?? input_schema ?? parameters };
  throw new LoadoutError("invalid", "a tool in this schema file has no name", { hint: SHAPE });
}

/** The tools in a `schema` file: a `tools/list` result, a list of tools or names, or tools by name. */
export function readToolShapes(path: string, fence: string | undefined): ToolShape[] {
  return blaming(path, () => {
    const text = new Disk(fence).text(path);
    if (text === undefined)
      throw new LoadoutError("not-found", "the schema file does not exist", {
        hint: "Its path is from the hub's root.",
      });
    const document = documentIn(path, splitBom(text)[1]);
    const tools = document.tools ?? valueAt(document, ["result", "tools"]);
    if (Array.isArray(tools)) return tools.map(shapeOf);
    if (!isFields(tools)) throw new LoadoutError("invalid", "the schema file lists no tools", { hint: SHAPE });
    return Object.entries(tools).map(([name, tool]) => shapeOf({ inputSchema: tool, ...Object(tool), name }));
  });
}

const listAt = (schema: unknown, key: string) => [valueAt(schema, [key]) ?? []].flat().map(asText);

function* differences(tool: string, wanted: unknown, offered: unknown, prefix = ""): Generator<string> {
  const properties = valueAt(wanted, ["properties"]);
  if (!isFields(properties)) return;
  for (const [key, ours] of Object.entries(properties)) {
    const theirs = valueAt(offered, ["properties", key]);
    const [types, taken] = [listAt(ours, "type"), listAt(theirs, "type")];
    const isTaken = (type: string) => taken.includes(type) || (type === "integer" && taken.includes("number"));
    if (theirs === undefined) yield `${tool} has no parameter ${prefix}${key}`;
    else if (taken.length > 0 && !types.every(isTaken))
      yield `${tool} takes ${prefix}${key} as ${taken.join(" or ")}, not ${types.join(" or ")}`;
    else yield* differences(tool, ours, theirs, `${prefix}${key}.`);
  }
  for (const key of listAt(offered, "required"))
    if (!listAt(wanted, "required").includes(key)) yield `${tool} also requires ${prefix}${key}`;
}

/** What would break a caller that goes by `wanted`. More tools, and more optional parameters, break nothing. */
export function mismatches(wanted: ToolShape[], offered: ToolShape[]): string[] {
  const byName = new Map(offered.map((tool) => [tool.name, tool]));
  return wanted.flatMap(({ name, inputSchema }) => {
    const tool = byName.get(name);
    return tool ? [...differences(name, inputSchema, tool.inputSchema)] : `the tool ${name} is missing`;
  });
}
