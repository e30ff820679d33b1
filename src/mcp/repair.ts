import { clipped, LIMITS } from "../system/limits.ts";
import { cached, defined, type Fields, isFields, mapValues, omit } from "../system/values.ts";
import { propertiesOf, requiredOf, withNote } from "../system/json-schema/keywords.ts";
import { rewrite, type Rewritten } from "./schema/rewrite.ts";
import { COMBINATORS, flatten } from "../system/json-schema/unions.ts";
import type { McpTool } from "./types.ts";

/** In characters. A schema that unfolds to more would also stall the clients that unfold references themselves. */
const MOST_UNFOLDED = 200_000;
/** OpenAI refuses these at the top of a schema, as Anthropic does the combinators (anthropics/claude-code#45106). */
const NOT_AT_TOP = ["enum", "const", "not"];

const sizeOf = (value: unknown) => JSON.stringify(value).length;

/**
 * Some providers refuse `$ref`, and more refuse one that loops, so a reference becomes a copy. Where copies would cost
 * far more tokens, references that every validator can follow stay, and others become a mention of the first copy.
 */
function settled(schema: Fields): Rewritten {
  const lean = rewrite(schema, "first")!;
  if (lean.references.size === 0) return lean;
  const leanSize = sizeOf(lean.schema);
  const full = rewrite(schema, "every", MOST_UNFOLDED + leanSize);
  if (!full) return lean;
  if (sizeOf(full.schema) <= leanSize * 1.5 + 1000) return full;
  const canStay =
    !full.isLoosened &&
    !["$ref", ...COMBINATORS].some((key) => key in schema) &&
    [...full.references.keys()].every((reference) => /^#\/(?:\$defs|definitions)\/[^/]+$/.test(reference));
  return canStay ? rewrite(schema, "none", Infinity, new Set(full.references.values()))! : lean;
}

/** The SDKs refuse a whole list over one schema that is not of an object, or one property that is `true`. */
function asObject(schema: Fields): Fields {
  const properties = propertiesOf(schema);
  // Gemini refuses a required name that is not a property.
  const isOpen = !["additionalProperties", "patternProperties", ...COMBINATORS].some((key) => key in schema);
  const unlisted = isOpen ? requiredOf(schema).filter((name) => !Object.hasOwn(properties, name)) : [];
  const all = { ...properties, ...Object.fromEntries(unlisted.map((name) => [name, {}])) };
  const isBare = schema.type === "object" && !schema.properties && unlisted.length === 0;
  return isBare ? schema : { ...schema, type: "object", properties: all };
}

function repairInput(given: unknown): { schema: Fields; note?: string; isLoosened: boolean } {
  // Without its `type`, the root's alternatives are left for `flatten`, whose note belongs in the tool's description.
  const root = isFields(given) ? omit(given, given.anyOf ? ["type"] : []) : {};
  const { schema, isLoosened } = settled(root);
  if (![...COMBINATORS, ...NOT_AT_TOP].some((key) => key in schema)) return { schema: asObject(schema), isLoosened };
  const { flat, note } = flatten(omit(schema, NOT_AT_TOP));
  return { schema: asObject(flat), note, isLoosened: true };
}

/** A tool works without an output schema, so one that clients before 2026-07-28 would refuse is left out. */
function repairOutput(given: unknown): Fields | undefined {
  if (!isFields(given)) return undefined;
  const { schema } = settled(given.anyOf ? omit(given, ["type"]) : given);
  const type = schema.type ?? given.type ?? (schema.properties ? "object" : undefined);
  return type === "object" ? asObject({ ...schema, type }) : undefined;
}

const textOnly = (value: unknown) => (typeof value === "string" ? value : undefined);
const fieldsOnly = (value: unknown) => (isFields(value) ? value : undefined);

function repairAnnotation(value: unknown, key: string): unknown {
  if (key === "title") return textOnly(value);
  return /^(?:readOnly|destructive|idempotent|openWorld)Hint$/.test(key) && typeof value !== "boolean"
    ? undefined
    : value;
}

function repair(given: McpTool): { tool: McpTool; isLoosened: boolean } {
  const tool = clipped(given, LIMITS.valueDepth) as McpTool;
  const { schema, note, isLoosened } = repairInput(tool.inputSchema);
  const { annotations, icons } = tool;
  const mended = defined({
    ...tool,
    title: textOnly(tool.title),
    description: textOnly(tool.description),
    inputSchema: schema,
    outputSchema: repairOutput(tool.outputSchema),
    annotations: isFields(annotations) ? defined(mapValues(annotations, repairAnnotation)) : undefined,
    icons: Array.isArray(icons) ? icons.filter((icon) => textOnly(fieldsOnly(icon)?.src)) : undefined,
    execution: fieldsOnly(tool.execution),
    _meta: fieldsOnly(tool["_meta"]),
  });
  return { tool: withNote(mended, note), isLoosened };
}

const repairs = new WeakMap<McpTool, ReturnType<typeof repair>>();
const repaired = (tool: McpTool) => cached(repairs, tool, () => repair(tool));

/** The tool without unused definitions, and without what would make a client lose it or its whole server. */
export const repairTool = (tool: McpTool): McpTool => repaired(tool).tool;

/** Whether the repaired schema takes calls that the original refuses. Those need `checkArguments`. */
export const wasLoosened = (original: McpTool): boolean => repaired(original).isLoosened;
