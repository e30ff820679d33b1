import { asFields, DEFINITIONS } from "../../../system/json-schema/keywords.ts";
import { LIMITS } from "../../../system/limits.ts";
import {
  asMap,
  defined,
  type Fields,
  isFields,
  mapValues,
  nonEmpty,
  omit,
  pick,
  valueAt,
} from "../../../system/values.ts";

// What each client does to a tool's input schema before it sends it.

const MAPS = ["properties", "$defs", "definitions", "patternProperties"];
const CHILDREN = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];

/** Changes a schema and every schema in it, the outer one first. */
function rewritten(schema: Fields, change: (node: Fields, depth: number) => Fields, depth = 0): Fields {
  if (depth > LIMITS.valueDepth) return schema;
  const inner = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(inner) : isFields(value) ? rewritten(value, change, depth + 1) : value;
  return mapValues(change(schema, depth), (value, key) =>
    MAPS.includes(key) && isFields(value) ? mapValues(value, inner) : CHILDREN.includes(key) ? inner(value) : value,
  );
}

export const forGemini = (schema: Fields) =>
  rewritten(schema, (node) => {
    const types: unknown[] = Array.isArray(node.type) ? node.type : [];
    const [only, ...others] = types.filter((type) => type !== "null");
    return types.includes("null") && others.length === 0 ? { ...node, type: only, nullable: true } : node;
  });

/** None for a tool without arguments. */
export function forQwen(schema: Fields): Fields | undefined {
  const { properties, additionalProperties } = schema;
  if (isFields(properties) && !nonEmpty(properties) && !additionalProperties) return undefined;
  return rewritten(schema, (node) => {
    const required: unknown[] = Array.isArray(node.required) ? node.required : [];
    const names = Object.keys(asMap(node.properties));
    const isRelaxed =
      node.additionalProperties === false && (names.length === 0 || names.some((name) => !required.includes(name)));
    return omit(node, ["$schema", "$id", "uniqueItems", ...(isRelaxed ? ["additionalProperties"] : [])]);
  });
}

const BOUNDS = `minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format
  minItems maxItems uniqueItems minProperties maxProperties propertyNames`.split(/\s+/);

/** Bounds move into the description, and so do the keywords in `more`. */
export const forCopilot = (schema: Fields, more: string[] = []) =>
  rewritten({ ...schema, properties: schema.properties ?? {} }, (node) => {
    const moved = [...more, ...BOUNDS];
    const sorted = Object.fromEntries(Object.entries(omit(node, moved)).sort(([a], [b]) => (a < b ? -1 : 1)));
    const bounds = moved.flatMap((key) => (key in node ? `${key}: ${JSON.stringify(node[key])}` : []));
    if (node.type === "array") sorted.items ??= {};
    if (bounds.length > 0)
      sorted.description = [node.description, `{${bounds.join(", ")}}`]
        .filter((part) => typeof part === "string")
        .join("\n\n");
    return sorted;
  });

const CODEX_KEYS =
  "$ref type description enum items minItems properties required additionalProperties anyOf oneOf allOf $defs definitions".split(
    " ",
  );
/** Past this many bytes Codex takes a schema apart, step by step. */
const CODEX_BYTES = 5000;
const CODEX_DEPTH = 3;

function codexNode(node: Fields): Fields {
  const choices = "const" in node ? [node.const] : node.enum;
  const type = node.type ?? (node.properties ? "object" : node.items ? "array" : choices ? "string" : undefined);
  const is = (name: string) => [type].flat().includes(name);
  if (type === undefined && !nonEmpty(pick(node, ["$ref", "anyOf", "oneOf", "allOf"]))) return {};
  const full: Fields = {
    ...node,
    type,
    enum: choices,
    items: node.items ?? (is("array") ? { type: "string" } : undefined),
    properties: node.properties ?? (is("object") ? {} : undefined),
  };
  return defined(Object.fromEntries(CODEX_KEYS.map((key) => [key, full[key]])));
}

const CODEX_STEPS: ((node: Fields, depth: number) => Fields)[] = [
  (node) => omit(node, ["description"]),
  (node) => (node.$ref ? {} : omit(node, DEFINITIONS)),
  (node, depth) => (depth >= CODEX_DEPTH && nonEmpty(pick(node, [...MAPS, ...CHILDREN])) ? {} : node),
];

function withoutUnusedDefinitions(schema: Fields): Fields {
  const referencesIn = (value: unknown) =>
    [...(JSON.stringify(value) ?? "").matchAll(/"\$ref":"#\/(?:\$defs|definitions)\/([^"/]+)/g)].map(
      ([, name]) => name!,
    );
  const used = new Set(referencesIn(omit(schema, DEFINITIONS)));
  for (const name of used)
    for (const more of referencesIn(DEFINITIONS.map((key) => valueAt(schema, [key, name])))) used.add(more);
  const kept = (all: unknown) => nonEmpty(pick(asFields(all), [...used]));
  return mapValues(schema, (value, key) => (DEFINITIONS.includes(key) ? kept(value) : value));
}

export function forCodex(schema: Fields): Fields {
  let result = rewritten(withoutUnusedDefinitions(schema), codexNode);
  for (const step of CODEX_STEPS) {
    if (Buffer.byteLength(JSON.stringify(result)) > CODEX_BYTES) result = rewritten(result, step);
  }
  return result;
}
