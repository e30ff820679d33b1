import { expect, test } from "vitest";
import { misreadings } from "../../src/targets/dialects/commands.ts";
import { idsOf, page, parse, render } from "./helpers.ts";

const FIELDS = { description: "Fix it", "argument-hint": "file" };
const HEADER = ["description: Fix it", "argument-hint: file"];
const BODY = "Fix $ARGUMENTS for $20";
const SKILL = page(["name: helper", "disable-model-invocation: true", ...HEADER], BODY);

const EXPECTED = {
  "cmd-claude": [page(HEADER, BODY), []],
  "cmd-gemini": ['description = "Fix it"\nprompt = "Fix {{args}} for $20"\n', ["argument-hint"]],
  "cmd-qwen": [page(HEADER, "Fix {{args}} for $20"), []],
  "cmd-opencode": [page(["description: Fix it"], BODY), ["argument-hint"]],
  "cmd-pi": [page(HEADER, BODY), []],
  "cmd-copilot": [page(HEADER, "Fix ${input:arguments} for $20"), []],
  "cmd-md": [page(HEADER, BODY), ["body"]],
  "cmd-skill": [SKILL, []],
  "cmd-codex-skill": [SKILL, ["body"]],
  "cmd-bare": [`${BODY}\n`, ["description", "argument-hint", "body"]],
  "cmd-codex": [page(HEADER, BODY), []],
  "cmd-reasonix": [page(HEADER, BODY), []],
  "cmd-kilo": [page(["description: Fix it"], BODY), ["argument-hint"]],
  "cmd-continue": [page(["description: Fix it", "name: helper", "invokable: true"], BODY), ["argument-hint", "body"]],
  "cmd-goose": [`description: Fix it\nversion: "1.0.0"\ntitle: helper\nprompt: ${BODY}\n`, ["argument-hint", "body"]],
};

test.each(idsOf("cmd"))("%s writes a command in its own form", (id) => {
  const { value, lost } = render(id, FIELDS, BODY);
  expect([value, lost]).toEqual(EXPECTED[id]);
});

test("Kilo gets no command named goal, which would stop it loading the others", () => {
  expect(render("cmd-kilo", {}, "Go", { name: "goal" })).toMatchObject({ value: undefined, lost: ["name"] });
});

test("text stays text in a Goose recipe, which is a template", () => {
  const { native, lost } = render("cmd-goose", {}, "Use {{x}}, {{{y}}} and {% z %}");
  expect([native.body, lost[0]]).toEqual(["Use { {x}}, { { {y}}} and { % z %}", "body"]);
  const own = { parameters: [{ key: "x" }] };
  expect(render("cmd-goose", {}, "Use {{ x }}", { own }).native.body).toBe("Use {{ x }}");
});

test("Codex is told in its own file that only the user calls the skill", () => {
  expect(render("cmd-codex-skill", {}, "Go").companions).toEqual({
    "agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
  });
});

test("a description that is too long for a skill is cut and reported", () => {
  const { native, lost } = render("cmd-skill", { description: "a".repeat(1025) }, "Go");
  expect([native.fields.description, lost]).toEqual(["a".repeat(1024), ["description"]]);
});

test.each([
  ["cmd-opencode", "$0 $1 $1.50 !`ls`", "$1 $2 $1.50 !`ls`"],
  ["cmd-pi", "$0 then $ARGUMENTS", "$1 then $ARGUMENTS"],
  ["cmd-gemini", "See !`git log $ARGUMENTS` @{a.md}", "See !{git log {{args}}} @{a.md}"],
  ["cmd-qwen", "!`awk '{print}'`", "!{awk '{print}'}"],
])("%s spells %j as %j", (id, hub, tool) => {
  const { native, value, lost } = render(id, {}, hub);
  expect([native.body, lost, parse(id, value).body]).toEqual([tool, [], hub]);
});

test("the long spellings of arguments are understood", () => {
  expect(render("cmd-opencode", {}, "$ARGUMENTS[1]").native.body).toBe("$2");
  expect(parse("cmd-pi", "Fix $@").body).toBe("Fix $ARGUMENTS");
});

test.each([
  ["cmd-gemini", "if (!{a}.b)", "if (! {a}.b)"],
  ["cmd-gemini", "Hello!$ARGUMENTS", "Hello! {{args}}"],
  ["cmd-gemini", "Read @$ARGUMENTS", "Read @ {{args}}"],
  ["cmd-gemini", "!`echo }`", "!`echo }`"],
  ["cmd-qwen", "{{args}} {{name}}", "{ {args}} {{name}}"],
  ["cmd-qwen", "$0 $ARGUMENTS[1]", "$0 $ARGUMENTS[1]"],
  ["cmd-opencode", "$9", "$9"],
  ["cmd-pi", 'run "$@"', 'run "$@"'],
  ["cmd-pi", "!`ls`", "!`ls`"],
])("%s reports %j and writes %j", (id, hub, tool) => {
  const { native, lost } = render(id, {}, hub);
  expect([native.body, lost]).toEqual([tool, ["body"]]);
});

test.each([
  ["prices", "Pay $20", ["takes $20"]],
  ["prices", "Pay $1.50", ["takes $1"]],
  ["prices", "$0 $ARGUMENTS[12] $ARGUMENTS $ 20", []],
  ["arguments", "$0 $ARGUMENTS", ["no numbered arguments", "does not fill in"]],
  ["arguments", "Pay $20", []],
  [undefined, "$0 $ARGUMENTS $20", []],
] as const)("a reader that misreads %s has these faults with %j: %j", (misreads, body, faults) => {
  expect(misreadings(body, { path: "", misreads })).toEqual(faults.map((fault) => expect.stringContaining(fault)));
});
