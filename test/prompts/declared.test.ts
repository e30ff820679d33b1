import { rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { Runtime } from "../../src/runtime/runtime.ts";
import { Span } from "../../src/system/trace.ts";
import { inFolder } from "../callables/support.ts";
import { HUB, inPrompts, sharedRuntime } from "./support.ts";

const { m, host, runtime, render, failure } = sharedRuntime({
  [`${HUB}/loadout.yaml`]: "runtime: { fallback_prompt: plain }\n",
  [`${HUB}/shared/far.j2`]: "far",
  ...inPrompts({
    "all.yaml": `review:
  base: system
  task: prompts/tasks/review.j2
  context: history.j2
  parameters:
    - code: extract
    - { name: language, default: Go }
    - history
  context_window: 16384
  temperature: 0.0
  max_tokens: 100
  version: 1.0
inheriting: { base: frame, task: child, parameters: [text] }
layered: { base: frame, task: child, context: sibling, parameters: { text: } }
distant: { task: shared/far.j2 }
plain: { parameters: text }
sloppy: { parameters: [txt] }
lost: { task: nowhere.j2, parameters: [text, more] }
garbled: { parameters: [text] }
orphan: { parameters: [text] }
misspelt: { tsak: plain }
split:
  task: plain
  parameters: [text]
  canary: { weight: 30%, version: 2, task: child }
shadowed: { task: plain, parameters: [text] }
`,
    "system.j2": "\uFEFFYou review {{ language }}.\r\nBe brief.\r\n",
    "tasks/review.j2": "Review {{ code }}\n",
    "history.j2": "Earlier: {{ history|join }}\n",
    "frame.j2": "Rules. {% block task %}{% endblock %} {% block more %}{% endblock %}",
    "child.j2": "{% extends 'frame' %}{% block task %}Do {{ text }}.{% endblock %}",
    "sibling.j2": "{% extends 'prompts/frame.j2' %}{% block more %}More.{% endblock %}",
    "plain.j2": "Plain {{ text }}",
    "sloppy.j2": "{{ txt }}\n{% if false %}{{ text }}{% endif %}",
    "garbled.j2": "{% if %}",
    "orphan.j2": "{% extends 'garbled' %}",
    "bare.j2": "{{ who.name }}{{ who.titel }}{{ tone|default('!') }}",
  }),
  ...inFolder(".loadout/prompts", { "own.yaml": "shadowed: { base: frame, task: own }", "own.j2": "The project's" }),
});

const said = ({ messages }) => messages.map(({ role, parts }) => `${role}: ${parts[0].text}`);

test("the layers become a system and a user message, with the declaration's behaviour", async () => {
  const rendered = await render("review", { code: "x", history: ["a", "b"], language: null, extra: 1 });
  expect(said(rendered)).toEqual(["system: You review Go.\nBe brief.", "user: Review x\n\nEarlier: ab"]);
  expect(rendered).toMatchObject({ version: "1.0", window: 16384, temperature: 0, maxTokens: 100, warnings: [] });
  expect(rendered.template.strategies).toEqual({ code: "extract" });
  expect(Object.keys(rendered.template.values)).toEqual(["code", "language", "history"]);
});

test("the caller's wishes win over the declaration, which wins over defaults", async () => {
  const wishes = { over: { window: 9000, maxTokens: undefined }, defaults: { window: 1, maxTokens: 1 } };
  expect(await render("review", { code: "", history: [] }, {}, wishes)).toMatchObject({ window: 9000, maxTokens: 100 });
});

test.each([
  ["inheriting", ["user: Rules. Do it. "]],
  ["layered", ["user: Rules. Do it. More."]],
  ["distant", ["user: far"]],
  ["shadowed", ["system: Rules.  ", "user: The project's"]],
  ["prompts/plain.j2", ["user: Plain it"]],
])("%s renders", async (name, expected) => {
  expect(said(await render(name, { text: "it" }))).toEqual(expected);
});

test.each([
  ["plain", {}, { name: "MissingParameterError", data: { parameter: "text" } }],
  ["plain", { text: null }, { name: "MissingParameterError", data: { parameter: "text" } }],
  ["bare", {}, { name: "MissingParameterError", data: { parameter: "who" } }],
  ["lost", { text: 1 }, { name: "MissingParameterError", data: { parameter: "more" } }],
  [
    "sloppy",
    { txt: 1, text: 1 },
    { name: "TemplateError", details: { line: 2, hint: expect.stringContaining('"txt"') } },
  ],
  ["misspelt", { text: 1 }, { name: "ConfigError", details: { line: 21, hint: 'Did you mean "task"?' } }],
  ["reviw", {}, { name: "NotFoundError", details: { hint: 'Did you mean "review"?' } }],
])("%s with %j fails, whatever the fallback", async (name, values, expected) => {
  expect(await failure(name, values)).toMatchObject(expected);
});

test.each([0, false, ""])("%j is a value", async (text) => {
  expect((await render("plain", { text })).text).toBe(`Plain ${text === false ? "False" : text}`);
});

test.each([
  ["lost", "all.yaml:18"],
  ["garbled", "garbled.j2:1"],
  ["orphan", "garbled.j2:1"],
])("the fallback stands in for %s", async (name, place) => {
  const { text, warnings } = await render(name, { text: "it", more: 1 });
  expect([text, warnings]).toEqual([
    "Plain it",
    [expect.stringMatching(new RegExp(`fallback prompt plain.*${place}`))],
  ]);
});

test("a template with no declaration renders with warnings", async () => {
  const { text, warnings } = await render("bare", { who: { name: "Ann" } });
  expect(text).toBe("Ann!");
  expect(warnings).toEqual([
    expect.stringContaining("inferred: who, tone"),
    expect.stringContaining("bare.j2:1: who.titel"),
  ]);
});

test("a canary takes its share of the callers, keeps them, and names its version in the span", async () => {
  const ended = vi.spyOn(Span.prototype, "end");
  const round = () =>
    Promise.all(Array.from({ length: 100 }, (_, at) => render("split", { text: "it" }, { caller: `c${at}` })));
  const first = await round();
  const canaries = first.filter(({ version }) => version === "2");
  expect(canaries.length).toBeGreaterThan(15);
  expect(canaries.length).toBeLessThan(45);
  expect(new Set(first.map(({ version, text }) => `${version} ${text}`))).toEqual(
    new Set(["stable Plain it", "2 Rules. Do it. "]),
  );
  const spans = ended.mock.contexts.filter(({ component }) => component === "prompt/split");
  expect(spans.filter(({ fields }) => fields.version === "2")).toHaveLength(canaries.length);
  ended.mockRestore();
  expect((await round()).map(({ version }) => version)).toEqual(first.map(({ version }) => version));
});

test("token_limit can be injected", async () => {
  expect((await failure("plain", { text: 1 }, { inject: ["token_limit:1"] })).name).toBe("TokenLimitExceededError");
});

test("the list has each prompt once, with its faults, and no template that is a part of one", async () => {
  const { prompts } = await runtime.prompts.list();
  const names = (some) => some.map(({ name }) => name).join(" ");
  expect(names(prompts.filter(({ error }) => error))).toBe("garbled lost misspelt orphan sloppy");
  expect(names(prompts.filter(({ error }) => !error))).toBe(
    "bare distant inheriting layered plain review shadowed split",
  );
  expect(prompts.at(-1).versions).toEqual([
    { version: "stable", weight: 0.7 },
    { version: "2", weight: 0.3 },
  ]);
});

test("edits take effect, and a broken one keeps the last good version, for every runtime", async () => {
  const now = async (files) => (m.write(inPrompts(files)), render("live", { text: "it" }));
  const kept = (place) => ({ text: "two it", warnings: [expect.stringMatching(new RegExp(`last good.*${place}`))] });
  await now({
    "live.yaml": "live: { parameters: [text] }",
    "live.j2": "{% include 'word' %} {{ text }}",
    "word.j2": "one",
  });
  expect(await now({ "word.j2": "two" })).toMatchObject({ text: "two it", warnings: [] });
  expect(await now({ "word.j2": "{{" })).toMatchObject(kept("word.j2:1"));
  expect(await now({ "word.j2": "{{ other }}" })).toMatchObject(kept("word.j2:1"));
  expect(await now({ "word.j2": "three", "live.yaml": "live: [" })).toMatchObject(kept("live.yaml"));
  const other = new Runtime(runtime.shared, host, {});
  expect((await other.prompts.render("live", { text: "it" }, other.begin("test"))).text).toBe("two it");
  other.close();
  expect(await now({ "live.yaml": "live: { parameters: [text] }" })).toMatchObject({ text: "three it", warnings: [] });
  for (const file of ["live.yaml", "live.j2"]) rmSync(m.path(`${HUB}/prompts/${file}`));
  expect((await failure("live")).name).toBe("NotFoundError");
});
