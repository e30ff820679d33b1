import { asMap, defined, type Fields, isFields, mapValues, omit, sameValue, unique } from "../values.ts";

/** The keywords that hold a schema, a list of schemas, or schemas by name. Whatever else a schema holds is data. */
export const HOLDS_ONE = new Set([
  ..."items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties".split(" "),
  ..."propertyNames not if then else contentSchema".split(" "),
]);
export const HOLDS_LIST = new Set(["allOf", "anyOf", "oneOf", "prefixItems"]);
export const HOLDS_NAMED = new Set(["properties", "patternProperties", "dependentSchemas", "dependencies"]);
export const DEFINITIONS = ["$defs", "definitions"];

const NOTES = new Set("title description default examples deprecated readOnly writeOnly $comment".split(" "));
/** Each of these depends on the keywords beside it, so it cannot move into another schema. */
const READ_TOGETHER = /^(?:additional|unevaluated|prefixItems$|if$|anyOf$|m..Contains$)/;

const TYPES = new Set(["object", "array", "string", "number", "integer", "boolean", "null"]);
/** Python's names for them. */
export const OTHER_SPELLINGS = new Map(
  Object.entries({ str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object" }),
);

export function typeNamed(name: unknown): string | undefined {
  const lowered = String(typeof name === "string" || name === null ? name : "").toLowerCase();
  return TYPES.has(lowered) ? lowered : OTHER_SPELLINGS.get(lowered);
}

function compiles(pattern: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

type Mend = (value: unknown) => unknown;
const keepIf = (isRight: (value: unknown) => boolean) => (value: unknown) => (isRight(value) ? value : undefined);
const each = (keywords: string, mend: Mend) => keywords.split(" ").map((keyword): [string, Mend] => [keyword, mend]);
const isText = (value: unknown) => typeof value === "string";

function mendType(value: unknown): unknown {
  if (!Array.isArray(value)) return value === null ? undefined : typeNamed(value);
  const names = value.map(typeNamed);
  return names.length === 0 || names.includes(undefined) ? undefined : unique(names);
}

/** Each gives the value as JSON Schema wants it, or nothing if it cannot be read. */
const MENDS = new Map<string, Mend>([
  ["type", mendType],
  ["required", (value) => (isText(value) ? [value] : Array.isArray(value) ? unique(value.filter(isText)) : undefined)],
  ["enum", keepIf((value) => Array.isArray(value) && value.length > 0)],
  // Ajv throws on draft 4's name for `$id`.
  ["id", () => undefined],
  ["examples", keepIf(Array.isArray)],
  // Validators compile a pattern with the `u` flag, and one that throws takes the whole list with it.
  ["pattern", keepIf((value) => isText(value) && compiles(value, "u"))],
  ...each("title description format $schema $id $comment", keepIf(isText)),
  ...each("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", keepIf(Number.isFinite)),
  ...each("minLength maxLength minItems maxItems minProperties maxProperties", keepIf(Number.isInteger)),
  ...each(
    "uniqueItems nullable deprecated readOnly writeOnly",
    keepIf((value) => typeof value === "boolean"),
  ),
]);

/** Mends the keywords of one schema that hold data. */
export function withSoundValues(schema: Fields): Fields {
  const sound = defined(mapValues(schema, (value, key) => (MENDS.has(key) ? MENDS.get(key)!(value) : value)));
  // Draft 3 marked the property itself.
  const marked = Object.entries(asMap(schema.properties))
    .filter(([, property]) => isFields(property) && property.required === true)
    .map(([name]) => name);
  if (marked.length > 0) sound.required = unique([...requiredOf(sound), ...marked]);
  // OpenAI refuses the whole request over an array without `items`.
  if ([sound.type].flat().includes("array")) sound.items ??= {};
  const isPatternLost = isText(schema.pattern) && sound.pattern === undefined;
  return withNote(sound, isPatternLost ? `Matches ${String(schema.pattern)}` : undefined);
}

export const KEYWORDS = [
  ...[HOLDS_ONE, HOLDS_LIST, HOLDS_NAMED, DEFINITIONS, NOTES, MENDS.keys()].flatMap((some) => [...some]),
  ..."const dependentRequired minContains maxContains contentEncoding contentMediaType".split(" "),
];

/** The keys that check nothing, since they are no keywords or their values are not what JSON Schema wants there. */
export function* idleKeywords(schema: unknown, at: (string | number)[]): Generator<(string | number)[]> {
  if (Array.isArray(schema)) for (const [index, one] of schema.entries()) yield* idleKeywords(one, [...at, index]);
  if (!isFields(schema)) return;
  const sound = withSoundValues(schema);
  for (const [key, value] of Object.entries(schema)) {
    const isUnknown = !KEYWORDS.includes(key) && !/^(?:\$|x-)/.test(key);
    if (isUnknown || (sound[key] === undefined && value !== true)) yield [...at, key];
    else if (HOLDS_ONE.has(key) || HOLDS_LIST.has(key)) yield* idleKeywords(value, [...at, key]);
    else if (HOLDS_NAMED.has(key) || DEFINITIONS.includes(key))
      for (const [name, one] of Object.entries(asFields(value))) yield* idleKeywords(one, [...at, key, name]);
  }
}

/** Ajv throws on OpenAPI's `nullable` without a `type`. */
export function withoutBareNullable(schema: Fields): Fields {
  if (schema.nullable === undefined || schema.type) return schema;
  const rest = omit(schema, ["nullable"]);
  return schema.nullable && rest.anyOf ? { ...rest, anyOf: [...branchesOf(rest.anyOf), { type: "null" }] } : rest;
}

export const requiredOf = (schema: Fields) => (schema.required ?? []) as string[];
export const asFields = (schema: unknown): Fields => (isFields(schema) ? schema : schema === false ? { not: {} } : {});
export const propertiesOf = (schema: Fields) => mapValues(asFields(schema.properties), asFields);
export const branchesOf = (list: unknown) => (Array.isArray(list) ? list.map(asFields) : []);

export function withNote<T extends Fields>(holder: T, note: string | undefined): T {
  if (!note) return holder;
  return { ...holder, description: isText(holder.description) ? `${holder.description}\n\n${note}` : note };
}

/** A schema that asks for what both ask for. The notes of `near` win. */
export function conjoin(near: Fields, far: Fields): Fields {
  const rulesOf = (schema: Fields) => Object.keys(schema).filter((key) => !NOTES.has(key));
  const [ours, theirs] = [rulesOf(near), rulesOf(far)];
  const clashes = ours.some((key) => Object.hasOwn(far, key) && !sameValue(near[key], far[key]));
  const isTangled = ours.length > 0 && theirs.length > 0 && [...ours, ...theirs].some((key) => READ_TOGETHER.test(key));
  if (!clashes && !isTangled) return { ...far, ...near };
  return { ...omit(near, ["allOf"]), allOf: [...branchesOf(near.allOf), far] };
}
