type Values = Record<string, unknown>;

export interface Field {
  name: string;
  kind: "text" | "number" | "choice" | "json";
  isRequired: boolean;
  description?: string;
  /** For a choice. */
  options: unknown[];
  fallback?: unknown;
}

export const isValues = (value: unknown): value is Values =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A null beside one other type only says that the field may be left out. */
function kindOf(schema: Values): Pick<Field, "kind" | "options"> {
  const branches = [schema, schema.anyOf ?? [], schema.oneOf ?? []].flat().filter(isValues);
  const types = branches.flatMap(({ type }) => type ?? []).filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  const options: unknown[] = Array.isArray(schema.enum) ? schema.enum : type === "boolean" ? [true, false] : [];
  if (options.length > 0) return { kind: "choice", options: [...new Set(options)] };
  return { kind: type === "string" ? "text" : type === "number" || type === "integer" ? "number" : "json", options };
}

/** The top level of a JSON Schema, the required fields first. */
export function fieldsOf(schema: object): Field[] {
  const { properties, required } = schema as Values;
  const fields = Object.entries(isValues(properties) ? properties : {}).map(([name, stated]) => {
    const own = isValues(stated) ? stated : {};
    return {
      name,
      ...kindOf(own),
      isRequired: Array.isArray(required) && required.includes(name),
      description: typeof own.description === "string" ? own.description : undefined,
      fallback: own.default,
    };
  });
  return fields.sort((a, b) => Number(b.isRequired) - Number(a.isRequired));
}

/** Undefined for what is no JSON, or holds a whole number that would not be sent exactly. */
export function exactJson(text: string): unknown {
  try {
    return JSON.parse(text, (_, value: unknown) => {
      if (Number.isInteger(value) && !Number.isSafeInteger(value)) throw new RangeError();
      return value;
    });
  } catch {
    return undefined;
  }
}

/** Undefined where the text does not fit the field. */
export function valueOf({ kind }: Field, text: string): unknown {
  const value = kind === "text" ? text : exactJson(text);
  return kind === "number" && typeof value !== "number" ? undefined : value;
}

export const textOf = ({ kind }: Field, value: unknown) =>
  value === undefined ? "" : kind === "text" && typeof value === "string" ? value : JSON.stringify(value);
