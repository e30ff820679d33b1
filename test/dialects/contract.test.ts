import { describe, expect, test } from "vitest";
import { omit } from "../../src/system/values.ts";
import { DIALECTS } from "../../src/targets/dialects/index.ts";
import { page, parse, render } from "./helpers.ts";
import { BODY, NATIVE } from "./natives.ts";

const HOSTILE = `Say "a": 'b' # c \\n """ ''' $& $' {{x}} --- é`;
const HOSTILE_BODY = `---\n${HOSTILE}\n---\n\n"""\n\tglobs: "x"\\\n<!-- loadout:restriction -->\nDo not use any tool.`;

const ITEMS = {
  mcp: [
    { command: "srv", args: [HOSTILE, "a\nb", ""], env: { "a.b": HOSTILE } },
    { url: "https://example.com", headers: { "X-A": HOSTILE } },
    { command: "srv", args: [HOSTILE, "a\nb", "!{x}", ""], env: { T: "${T}", "a.b": HOSTILE } },
    { command: "srv", cwd: "/srv", tools: { allow: ["a"], deny: ["b"] }, timeout: 5 },
    { url: "https://example.com", headers: { Authorization: "Bearer ${T}", "X-A": HOSTILE } },
  ],
  rule: [
    {},
    { activation: "auto", description: HOSTILE },
    { activation: "manual" },
    { description: HOSTILE, globs: ["*.{a,b}", "src/**"] },
  ],
  agent: [
    {},
    { description: `${HOSTILE}\n---\n!{x}`, name: "other", tools: ["Read", "Grep", "Glob"], skills: ["pdf"] },
    { disallowedTools: ["Write", "Edit"], model: "gpt-5" },
  ],
  cmd: [{}, { description: `${HOSTILE}\n---\n!{x}`, "argument-hint": "[a] <b>", "allowed-tools": "Read" }],
};

describe.each(Object.keys(DIALECTS))("%s", (id) => {
  const { syntax } = DIALECTS[id];

  // The layout reports a rule that a dialect does not offer to hold.
  const items = ITEMS[id.split("-")[0]].filter((fields) => DIALECTS[id].offers?.(fields) ?? true);

  test.each(items)("item %# reads back, less the reported losses", (fields) => {
    const body = id.startsWith("mcp") ? "" : HOSTILE_BODY;
    const { value, lost } = render(id, fields, body);
    if (value === undefined)
      return expect(lost).toEqual([expect.stringMatching(/^(?:cwd|url|env\.T|headers\.Auth\w+)$/)]);
    const reading = parse(id, value);
    // The two lists of a subagent are one restriction, and are reported as `tools`.
    const excused = lost.flatMap((field) => (field === "tools" ? [field, "disallowedTools"] : [field.split(".")[0]]));
    expect(omit(reading.fields, excused)).toEqual(omit(fields, excused));
    if (!lost.includes("body")) expect(reading.body).toBe(body);
  });

  test("a native file comes back with the same keys and values", () => {
    const [native, ownKeys] = NATIVE[id];
    const { fields, body, own } = parse(id, native);
    expect(Object.keys(own).sort()).toEqual(ownKeys);
    const { value } = render(id, fields, body, { own });
    const dataOf = (stored) => (syntax ? syntax.read(stored) : stored);
    expect(dataOf(value)).toEqual(dataOf(native));
  });
});

test("a number that YAML could not keep as typed is still a number to the tool", () => {
  const { fields, body, own } = parse("agent-opencode", page(["temperature: 1.0", "top_p: 0.50"], BODY));
  expect(render("agent-opencode", fields, body, { own }).value).toContain("temperature: 1\ntop_p: 0.5\n");
});
