import { quoted } from "../../system/edit/syntax.ts";
import { asText, isFields, unique } from "../../system/values.ts";
import type { SkillFunction } from "./functions.ts";
import { Names, wordsFor } from "./names.ts";

// A skill's text enters the module only through `quoted`, whose escapes Python reads as JSON does.

const KEYWORDS =
  `False None True and as assert async await break class continue def del elif else except finally for from
  global if import in is lambda nonlocal not or pass raise return try while with yield call_skill`.split(/\s+/);
/** What the module itself uses, and a function of that name would hide. */
const IN_USE = [...KEYWORDS, "json", "isinstance", "dict", "list", "str", "int", "float", "bool"];

function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (isFields(value))
    return `{${Object.entries(value)
      .map(([key, inner]) => `${quoted(key)}: ${literal(inner)}`)
      .join(", ")}}`;
  if (typeof value === "boolean") return value ? "True" : "False";
  return typeof value === "string" ? quoted(value) : value === null ? "None" : JSON.stringify(value);
}

const TYPES = new Map(
  Object.entries({
    string: "str",
    integer: "int",
    number: "float",
    boolean: "bool",
    null: "None",
    object: "dict[str, Any]",
  }),
);

function typeOf(schema: unknown): string {
  if (!isFields(schema)) return "Any";
  const { type, items } = schema;
  if (
    Array.isArray(schema.enum) &&
    schema.enum.length > 0 &&
    schema.enum.every((one) => typeof one === "string" || Number.isInteger(one))
  )
    return `Literal[${schema.enum.map(literal).join(", ")}]`;
  if (Array.isArray(type) && type.length > 0)
    return `Union[${unique(type.map((one) => typeOf({ ...schema, type: one }))).join(", ")}]`;
  return type === "array" ? `list[${typeOf(items)}]` : (TYPES.get(asText(type)) ?? "Any");
}

const RUNTIME = `#: For \`tools\` in OpenAI's Chat Completions.
OPENAI_TOOLS = [
    {"type": "function", "function": {key: skill[key] for key in ("name", "description", "parameters")}}
    for skill in SKILLS.values()
]

#: For \`tools\` in Anthropic's Messages.
ANTHROPIC_TOOLS = [
    {"name": skill["name"], "description": skill["description"], "input_schema": skill["parameters"]}
    for skill in SKILLS.values()
]


def call_skill(name: str, arguments: Union[dict[str, Any], str, None] = None) -> str:
    """Answer a model's call with the skill's instructions and the input. The input may be JSON text."""
    if name not in SKILLS:
        raise ValueError(f"there is no skill {name!r}")
    given = json.loads(arguments) if isinstance(arguments, str) else arguments or {}
    required = SKILLS[name]["parameters"].get("required", [])
    missing = [key for key in required if key not in given]
    if missing:
        raise ValueError(f"{name} needs {', '.join(missing)}")
    given = {key: value for key, value in given.items() if value is not None or key in required}
    return SKILLS[name]["instructions"] + "\\n\\nInput:\\n" + json.dumps(given, ensure_ascii=False, indent=2)`;

function caller(
  identifier: string,
  { name, description, parameters: { properties, required = [] } }: SkillFunction,
): string {
  const names = new Names("_", KEYWORDS);
  const members = unique([...Object.keys(properties), ...required]).map((key) => {
    const argument = names.take(wordsFor(key, "arg", (words) => KEYWORDS.includes(words.join("_"))).join("_"));
    const type = typeOf(properties[key]);
    const declared = `${argument}: ${required.includes(key) ? type : `Optional[${type}] = None`}`;
    return { declared, passed: `${quoted(key)}: ${argument}` };
  });
  const signature = members.length > 0 ? ["*", ...members.map(({ declared }) => declared)].join(", ") : "";
  const call = `call_skill(${quoted(name)}, {${members.map(({ passed }) => passed).join(", ")}})`;
  return `def ${identifier}(${signature}) -> str:\n    ${quoted(description)}\n    return ${call}`;
}

export function pythonModule(functions: SkillFunction[]): string {
  const names = new Names("_", IN_USE);
  const entries = functions.map(({ name, description, parameters, instructions }) => {
    const fields = Object.entries({ name, description, parameters, instructions });
    return `    ${quoted(name)}: {\n${fields.map(([key, value]) => `        "${key}": ${literal(value)},\n`).join("")}    },\n`;
  });
  const callers = functions.map((one) => {
    const words = wordsFor(one.name.toLowerCase(), "skill", (parts) => IN_USE.includes(parts.join("_")));
    return caller(names.take(words.join("_")), one);
  });
  const head = [
    '"""Made by `loadout export --format python`. Change the skills in the hub, and export again."""',
    "import json\nfrom typing import Any, Literal, Optional, Union",
    `SKILLS: dict[str, dict[str, Any]] = {\n${entries.join("")}}`,
    RUNTIME,
  ];
  return `${[head.join("\n\n"), ...callers].join("\n\n\n")}\n`;
}
