import { describe, expect, test } from "vitest";
import { DIALECTS } from "../../src/targets/dialects/index.ts";
import { idsOf, page, parse, render } from "./helpers.ts";

const RULES = [
  {},
  { globs: ["*.ts", "src/**/*.{a,b}"] },
  { activation: "auto", description: "SQL" },
  { activation: "manual" },
];

const pages = (...headers) => headers.map((header) => page(header, "Body"));
const LISTED = ['  - "*.ts"', "  - src/**/*.{a,b}"];
const CURSOR = pages(
  ["alwaysApply: true"],
  ["globs: *.ts,src/**/*.{a,b}", "alwaysApply: false"],
  ["description: SQL", "alwaysApply: false"],
  ["alwaysApply: false"],
);

const OFFERED = {
  "rule-paths": ["Body\n", page(["paths:", '  - "*.ts"', "  - src/**/*.{a,b}"], "Body")],
  "rule-copilot": [page(['applyTo: "**"'], "Body"), page(['applyTo: "*.ts,src/**/*.{a,b}"'], "Body")],
  "rule-cursor": CURSOR,
  "rule-trae": CURSOR,
  "rule-plain": ["Body\n"],
  "rule-qoder": ["Body\n"],
  "rule-aider": ["Body\n"],
  "rule-continue": pages(["alwaysApply: true"], ["globs:", ...LISTED, "alwaysApply: false"]),
  "rule-codebuddy": pages(["alwaysApply: true"], ["paths:", ...LISTED, "alwaysApply: false"]),
  "rule-trigger": pages(
    ["trigger: always_on"],
    ["trigger: glob", 'globs: "*.ts,src/**/*.{a,b}"'],
    ["trigger: model_decision", "description: SQL"],
    ["trigger: manual"],
  ),
  "rule-kiro": pages(
    ["inclusion: always"],
    ["inclusion: fileMatch", "fileMatchPattern:", ...LISTED],
    ["inclusion: auto", "name: helper", "description: SQL"],
    ["inclusion: manual"],
  ),
  "rule-augment": pages(["type: always_apply"], ["type: agent_requested", "description: SQL"], ["type: manual"]),
  "rule-jetbrains": pages(
    ["apply: always"],
    ["apply: by file patterns", "patterns: *.ts,src/**/*.{a,b}"],
    ["apply: by model decision", "instructions: SQL"],
    ["apply: manually"],
  ),
};

test.each(idsOf("rule"))("%s offers only the activations that it honours", (id) => {
  const offered = RULES.filter((rule) => DIALECTS[id].offers(rule));
  expect(offered.map((rule) => render(id, rule, "Body").value)).toEqual(OFFERED[id]);
});

test("a rule on request never becomes an always-on file", () => {
  expect(render("rule-paths", { activation: "manual" }, "Body").value).toBeUndefined();
});

describe("Cursor's header", () => {
  test("the description is safe on one line, and the globs are bare", () => {
    const { value } = render("rule-cursor", { description: "Note:\n strict", globs: ["*.ts", "*.tsx"] }, "Body");
    expect(value).toBe(page(['description: "Note: strict"', "globs: *.ts,*.tsx", "alwaysApply: false"], "Body"));
  });

  test.each(["*.ts", "**/*.{ts,tsx}", "!dist/**", "{a,b}/**", "[ab]*.c", "#*#", "@types/**", "$&"])(
    "%s is bare",
    (glob) => {
      const { value } = render("rule-cursor", { globs: [glob] }, "Body");
      expect(value).toContain(`\nglobs: ${glob}\n`);
      expect(parse("rule-cursor", value).fields).toEqual({ globs: [glob] });
    },
  );

  test.each(['"a', "[a", "a #b"])("%s keeps the quotes that it cannot do without", (glob) => {
    expect(parse("rule-cursor", render("rule-cursor", { globs: [glob] }, "Body").value).fields).toEqual({
      globs: [glob],
    });
  });

  test("a header shown in the body stays as it is", () => {
    const body = 'Example:\n\n---\nglobs: "*.js"\nglobs: !x\n---';
    expect(parse("rule-cursor", render("rule-cursor", { globs: ["src/**"] }, body).value).body).toBe(body);
  });

  test("an update changes only what differs", () => {
    const file = (globs) => page(["description: ", `globs: ${globs}`, "alwaysApply: false # why"], "Body");
    const fields = { description: null, globs: "*.tsx", alwaysApply: false };
    expect(DIALECTS["rule-cursor"].syntax.update(file("*.ts"), { fields, body: "Body" })).toBe(file("*.tsx"));
  });
});

test.each([
  ["rule-codebuddy", ["paths: src/**"], {}],
  ["rule-codebuddy", ["alwaysApply: false", "paths: a/**, *.{b,c}"], { globs: ["a/**", "*.{b,c}"] }],
  ["rule-codebuddy", ["alwaysApply: false"], { activation: "manual" }],
  ["rule-continue", ["globs: src/**"], { globs: ["src/**"] }],
  ["rule-continue", ["regex: TODO"], { activation: "manual" }],
  ["rule-continue", ["name: Style"], {}],
  ["rule-trigger", ["trigger: glob", "globs: *.ts, !dist/**"], { globs: ["*.ts", "!dist/**"] }],
  ["rule-trigger", ["trigger: Always_On", "globs:", "description:"], {}],
  ["rule-trigger", ["trigger: glob"], { activation: "manual" }],
  ["rule-kiro", ["inclusion: fileMatch", "fileMatchPattern: '*.{a,b}'"], { globs: ["*.{a,b}"] }],
  ["rule-jetbrains", ["apply: by file patterns", "patterns: *.kt, [ab]/**"], { globs: ["*.kt", "[ab]/**"] }],
  ["rule-jetbrains", ["apply: off"], { activation: "manual" }],
])("to %s, %j means %j", (id, header, fields) => {
  expect(parse(id, page(header, "Body")).fields).toEqual(fields);
  expect(parse(id, `\uFEFF${page(header, "Body").replaceAll("\n", "\r\n")}`).fields).toEqual(fields);
});

test.each(['Use for: "SQL" # only', "'a'", "[a", "true", "12", "x ".repeat(200).trim()])(
  "JetBrains gets %s as the rest of a line",
  (description) => {
    const { value } = render("rule-jetbrains", { activation: "auto", description }, "Body");
    expect(value).toBe(page(["apply: by model decision", `instructions: ${description}`], "Body"));
    expect(parse("rule-jetbrains", value).fields.description).toBe(description);
  },
);

test("a description of several lines is folded onto one, for a tool that may read its header line by line", () => {
  const { value, lost } = render("rule-augment", { activation: "auto", description: "For SQL\nand views" }, "Text\n");
  expect([value, lost]).toEqual([expect.stringContaining("\ndescription: For SQL and views\n"), []]);
});
