// Short ways to write a tool's JSON Schema. A parameter whose name ends in `?` is optional.

const typed = (type) => (description) => ({ type, description });

export const text = typed("string");
export const number = typed("number");
export const flag = typed("boolean");
export const oneOf = (description, ...choices) => ({ type: "string", enum: choices, description });
export const listOf = (description, items = { type: "string" }) => ({ type: "array", items, description });

export function object(parameters) {
  const entries = Object.entries(parameters);
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(([name, schema]) => [name.replace(/\?$/, ""), schema])),
    required: entries.map(([name]) => name).filter((name) => !name.endsWith("?")),
    additionalProperties: false,
  };
}

export const tool = (name, description, parameters = {}) => ({ name, description, inputSchema: object(parameters) });
