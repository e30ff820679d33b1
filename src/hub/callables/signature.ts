import { OTHER_SPELLINGS } from "../../system/json-schema/keywords.ts";
import { defined, type Fields, nonEmpty } from "../../system/values.ts";
import type { PythonParameter } from "./python-text.ts";

function typeOf({ annotation, default: given }: PythonParameter): string | undefined {
  const plain = annotation.replace(/^(?:typing\.)?Optional\[(.*)\]$/, "$1").replace(/^None\||\|None$/, "");
  if (plain !== "")
    return OTHER_SPELLINGS.get(/^(?:typing\.)?(\w+)(?:\[[^|]*\])?$/.exec(plain)?.[1]?.toLowerCase() ?? "");
  const value = given?.value ?? undefined;
  return value === undefined ? undefined : Array.isArray(value) ? "array" : typeof value;
}

/** The JSON Schema that an `execute` suggests. */
export function schemaOf(parameters: PythonParameter[]): Fields {
  const properties = parameters.map((one) => {
    const type = typeOf(one);
    // Some providers refuse a tool with an array that has no `items`.
    return [
      one.name,
      defined({ type, items: type === "array" ? {} : undefined, default: one.default?.value ?? undefined }),
    ] as const;
  });
  const required = nonEmpty(parameters.flatMap((one) => (one.default ? [] : one.name)));
  return defined({ type: "object", properties: Object.fromEntries(properties), required });
}
