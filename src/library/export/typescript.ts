import { quoted } from "../../system/edit/syntax.ts";
import { asMap, asText, isFields, unique } from "../../system/values.ts";
import type { SkillFunction } from "./functions.ts";
import { Names, wordsFor } from "./names.ts";

// A skill's text enters the module only through `quoted`, and never in a comment.

/** `then` would make the module pass for a promise. */
const RESERVED = `arguments await break case catch class const continue debugger default delete do else enum eval export
  extends false finally for function if implements import in instanceof interface let new null package private protected
  public return static super switch this throw true try typeof undefined var void while with yield require exports module
  then skills callSkill openaiTools anthropicTools`.split(/\s+/);

const camel = (words: string[]) =>
  words.map((word, index) => word[0]![index === 0 ? "toLowerCase" : "toUpperCase"]() + word.slice(1)).join("");

/** In an object literal, a plain `__proto__` would set the prototype. */
function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isFields(value)) return typeof value === "string" ? quoted(value) : JSON.stringify(value);
  const keyOf = (key: string) => (key === "__proto__" ? `[${quoted(key)}]` : quoted(key));
  return `{ ${Object.entries(value)
    .map(([key, inner]) => `${keyOf(key)}: ${literal(inner)}`)
    .join(", ")} }`;
}

const SCALARS = new Map(
  Object.entries({ string: "string", integer: "number", number: "number", boolean: "boolean", null: "null" }),
);

function typeOf(schema: unknown): string {
  if (!isFields(schema)) return "unknown";
  const { type, properties, required, items } = schema;
  if (
    Array.isArray(schema.enum) &&
    schema.enum.length > 0 &&
    schema.enum.every((one) => one === null || typeof one !== "object")
  )
    return schema.enum.map(literal).join(" | ");
  if (Array.isArray(type)) return unique(type.map((one) => typeOf({ ...schema, type: one }))).join(" | ") || "unknown";
  if (type === "array") return `Array<${typeOf(items)}>`;
  if (type !== "object") return SCALARS.get(asText(type)) ?? "unknown";
  const members = Object.entries(asMap(properties)).map(
    ([key, inner]) => `${quoted(key)}${Array.isArray(required) && required.includes(key) ? "" : "?"}: ${typeOf(inner)}`,
  );
  return members.length > 0 ? `{ ${members.join("; ")} }` : "Record<string, unknown>";
}

const RUNTIME = `/** For \`tools\` in OpenAI's Chat Completions. */
export const openaiTools = skills.map(({ name, description, parameters }) => ({
  type: "function" as const,
  function: { name, description, parameters },
}));

/** For \`tools\` in Anthropic's Messages. */
export const anthropicTools = skills.map(({ name, description, parameters }) => ({
  name,
  description,
  input_schema: parameters,
}));

/** Answers a model's call with the skill's instructions and the input. The input may be JSON text. */
export function callSkill(name: string, input: unknown = {}): string {
  const skill = skills.find((one) => one.name === name);
  if (!skill) throw new Error("there is no skill " + JSON.stringify(name));
  const given = Object(typeof input === "string" ? JSON.parse(input) : input);
  const missing = (skill.parameters.required ?? []).filter((key) => given[key] === undefined);
  if (missing.length > 0) throw new Error(name + " needs " + missing.join(", "));
  return skill.instructions + "\\n\\nInput:\\n" + JSON.stringify(given, null, 2);
}`;

export function typescriptModule(functions: SkillFunction[]): string {
  const names = new Names("_", RESERVED);
  const entries = functions.map(({ name, description, parameters, instructions }) => {
    const fields = Object.entries({ name, description, parameters, instructions });
    return `  {\n${fields.map(([key, value]) => `    ${key}: ${literal(value)},\n`).join("")}  },\n`;
  });
  const callers = functions.map(({ name, parameters }) => {
    const identifier = names.take(camel(wordsFor(name, "skill", (words) => RESERVED.includes(camel(words)))));
    return `export function ${identifier}(input: ${typeOf(parameters)}): string {\n  return callSkill(${quoted(name)}, input);\n}`;
  });
  const parts = [
    "// Made by `loadout export --format typescript`. Change the skills in the hub, and export again.",
    `export interface Skill {
  name: string;
  description: string;
  parameters: { type: "object"; properties: Record<string, unknown>; required?: string[]; [key: string]: unknown };
  instructions: string;
}`,
    `export const skills: Skill[] = [\n${entries.join("")}];`,
    RUNTIME,
    ...callers,
  ];
  return `${parts.join("\n\n")}\n`;
}
