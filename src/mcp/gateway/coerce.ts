import { LoadoutError } from "../../system/errors.ts";
import { asText, type Fields, isFields, jsonIn, valueAt } from "../../system/values.ts";

const JSON_NUMBER = /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** The types that a schema allows. None if it does not say. */
function typesOf(schema: unknown): string[] {
  if (!isFields(schema)) return [];
  const listed: unknown[] = Array.isArray(schema.enum) ? schema.enum : "const" in schema ? [schema.const] : [];
  const branches = [schema.anyOf, schema.oneOf].flatMap((union): unknown[] => (Array.isArray(union) ? union : []));
  return [
    [schema.type ?? []].flat().map(asText),
    listed.map((value) => typeof value),
    branches.flatMap(typesOf),
  ].flat();
}

function valueOf(key: string, text: string, schema: unknown): unknown {
  const types = typesOf(schema);
  const allows = (...names: string[]) => names.some((name) => types.includes(name));
  if (types.length === 0 || allows("string")) return text;
  if (allows("number", "integer") && /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)))
    throw new LoadoutError("usage", `${key} is above 2^53, and cannot be passed on exactly as a number`);
  if (allows("number", "integer") && JSON_NUMBER.test(text)) return Number(text);
  if (allows("boolean") && /^(?:true|false)$/i.test(text)) return text.toLowerCase() === "true";
  const value = jsonIn(text);
  if ((allows("null") && value === null) || (allows("object") && isFields(value))) return value;
  if (allows("array")) return Array.isArray(value) ? value : [valueOf(key, text, valueAt(schema, ["items"]))];
  throw new LoadoutError("usage", `${key} should be of the type ${types.join(" or ")}`, {
    hint: allows("object") ? "Give an object as JSON." : undefined,
  });
}

/** Arguments typed as KEY=VALUE. The schema decides each type, so that `007` stays text where text is wanted. */
export function coerce(pairs: [key: string, text: string][], inputSchema: unknown): Fields {
  const values = new Map<string, unknown>();
  for (const [key, text] of pairs) {
    const [earlier, value] = [values.get(key), valueOf(key, text, valueAt(inputSchema, ["properties", key]))];
    if (values.has(key) && !Array.isArray(earlier))
      throw new LoadoutError("usage", `${key} is given twice, and is no list`);
    values.set(key, Array.isArray(earlier) ? earlier.concat(value) : value);
  }
  return Object.fromEntries(values);
}
