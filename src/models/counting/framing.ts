import { asMap, type Fields, isFields, sumBy } from "../../system/values.ts";
import type { Message, Part, ToolDefinition } from "../message.ts";
import { callsIn, textOf } from "../wire/media.ts";

export interface Conversation {
  /** Only OpenAI's models are told a `name`. */
  messages: (Message & { name?: string })[];
  tools?: ToolDefinition[];
}

/** A request as its model reads it: texts to count, and tokens beside them. Attachments are left to the caller. */
export type Framing = (conversation: Conversation) => { texts: string[]; fixed: number };

export interface Overheads {
  request: number;
  message: number;
  tools: number;
  tool: number;
}

/** For the id and the frame of a call or a result. */
const PER_BLOCK = 8;

function textsIn(part: Part): string[] {
  if (part.type === "call") return [part.name, part.input];
  if (part.type === "result") return part.content.flatMap(textsIn);
  return part.type === "media" ? [] : [part.text];
}

const resultsIn = (parts: Part[]) => parts.flatMap((part) => (part.type === "result" ? textOf(part.content) : []));

/** For a family whose framing is not published. */
export const byOverheads =
  (costs: Overheads): Framing =>
  ({ messages, tools = [] }) => {
    const parts = messages.flatMap((message) => message.parts);
    const blocks = callsIn(parts).length + resultsIn(parts).length;
    const offered = tools.flatMap(({ name, description = "", schema }) => [name, description, JSON.stringify(schema)]);
    const forTools = tools.length && costs.tools + tools.length * costs.tool;
    return {
      texts: [...parts.flatMap(textsIn), ...offered],
      fixed: costs.request + messages.length * costs.message + blocks * PER_BLOCK + forTools,
    };
  };

function propertiesOf({ properties, required }: Fields, indent: string): string {
  const needed = new Set(Array.isArray(required) ? required : []);
  const lines = Object.entries(asMap(properties)).map(([name, schema]) => {
    const note = isFields(schema) && typeof schema.description === "string" && `${indent}// ${schema.description}\n`;
    return `${note || ""}${indent}${name}${needed.has(name) ? "" : "?"}: ${typeOf(schema, indent)},\n`;
  });
  return lines.join("");
}

function typeOf(schema: unknown, indent: string): string {
  if (!isFields(schema)) return "any";
  const { type, anyOf, oneOf, items } = schema;
  const choices = anyOf ?? oneOf ?? (Array.isArray(type) && type.map((one: unknown) => ({ ...schema, type: one })));
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (Array.isArray(choices)) return choices.map((choice) => typeOf(choice, indent)).join(" | ");
  if (type === "array") return `${typeOf(items, indent)}[]`;
  if (type === "object") return `{\n${propertiesOf(schema, `${indent}  `)}${indent}}`;
  return type === "integer" ? "number" : typeof type === "string" ? type : "any";
}

function declarationOf({ name, description, schema }: ToolDefinition): string {
  const properties = propertiesOf(schema, "");
  const shared = Object.values(schema.$defs ?? schema.definitions ?? {}).map((one) => `${typeOf(one, "")}\n`);
  const signature = `type ${name} = (${properties && `_: {\n${properties}}`}) => any;`;
  return `${shared.join("")}${description ? `// ${description}\n` : ""}${signature}\n\n`;
}

/**
 * OpenAI's cookbook gives 3 tokens for a message, 1 for its role, 1 more with a name, and 3 for the reply. Tools become
 * TypeScript declarations, with gpt-tokenizer's overheads: 9, less 4 where they join a system message.
 */
export const openAi: Framing = ({ messages, tools = [] }) => {
  const parts = messages.flatMap((message) => message.parts);
  const names = messages.flatMap(({ name }) => name ?? []);
  const texts = [...parts.flatMap(textsIn), ...names];
  const fixed = 3 + 4 * messages.length + names.length + 3 * callsIn(parts).length;
  if (tools.length === 0) return { texts, fixed };
  const declared = `namespace functions {\n\n${tools.map(declarationOf).join("")}} // namespace functions`;
  return { texts: [...texts, declared], fixed: fixed + (messages.some(({ role }) => role === "system") ? 5 : 9) };
};

/** As Python's `json.dumps` spaces it. */
const spaced = (value: unknown) => JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ");

/** The sentences around the tools, which say how to call one. */
const QWEN_TOOL_ADVICE = 68;

/** Qwen3's chat template. */
export const qwen: Framing = ({ messages, tools = [] }) => {
  const turns: { role: string; text: string; isResult?: boolean }[] = [];
  for (const { role, parts } of messages) {
    for (const result of resultsIn(parts)) {
      const text = `<tool_response>\n${result}\n</tool_response>`;
      if (turns.at(-1)?.isResult) turns.at(-1)!.text += `\n${text}`;
      else turns.push({ role: "user", text, isResult: true });
    }
    if (parts.length > 0 && parts.every(({ type }) => type === "result")) continue;
    const calls = callsIn(parts).map(
      ({ name, input }) => `<tool_call>\n{"name": "${name}", "arguments": ${input}}\n</tool_call>`,
    );
    turns.push({ role, text: [textOf(parts), ...calls].filter(Boolean).join("\n") });
  }
  if (tools.length > 0) {
    const offered = tools.map(({ name, description, schema: parameters }) =>
      spaced({ type: "function", function: { name, description, parameters } }),
    );
    const system = turns[0]?.role === "system" ? `${turns.shift()!.text}\n\n` : "";
    turns.unshift({ role: "system", text: `${system}# Tools\n\n<tools>\n${offered.join("\n")}\n</tools>\n\n` });
  }
  const texts = turns.map(({ role, text }) => `<|im_start|>${role}\n${text}<|im_end|>\n`);
  return { texts: [...texts, "<|im_start|>assistant\n"], fixed: tools.length && QWEN_TOOL_ADVICE };
};

/** ai-tokenizer's figure for V3.1. */
const DEEPSEEK_TOOL_ADVICE = 143;

/** DeepSeek-V3's chat template, whose marks are one token each. It has no place for tools; those are as V3.1 lists them. */
export const deepSeek: Framing = ({ messages, tools = [] }) => {
  const system = messages.filter(({ role }) => role === "system").map(({ parts }) => textOf(parts));
  const offered = tools.map(
    ({ name, description = "", schema }) => `### ${name}\nDescription: ${description}\n\nParameters: ${spaced(schema)}`,
  );
  const turns = messages.filter(({ role }) => role !== "system");
  const texts = turns.flatMap(({ parts }) => [
    textOf(parts),
    ...callsIn(parts).flatMap(({ name, input }) => ["function", `${name}\n\`\`\`json\n${input}\n\`\`\``]),
    ...resultsIn(parts),
  ]);
  const marks = sumBy(turns, ({ role, parts }) => {
    const calls = callsIn(parts).length;
    return role === "assistant" ? 2 + (calls && 1 + 4 * calls) : 3 * resultsIn(parts).length || 1;
  });
  return {
    texts: [[...system, ...offered].join("\n\n"), ...texts],
    fixed: 2 + marks + (tools.length && DEEPSEEK_TOOL_ADVICE),
  };
};
