import { expect, test } from "vitest";
import { inPrompts, sharedRuntime } from "../prompts/support.ts";
import { TEXTS } from "./texts.ts";

const { render } = sharedRuntime(
  inPrompts({
    "lookup.j2": "Doc: {{ docs[id].text }}",
    "several.j2": "{% for id in query.ids %}[{{ docs[id].text }}]{% endfor %}",
    "branch.j2": '{% if kind == "a_review_for_security_vulnerabilities" %}Review: {{ log }}{% else %}Hello.{% endif %}',
    "inner.j2": '{% if job.kind == "a_review_for_security_vulnerabilities" %}Review: {{ log }}{% endif %}',
    "filter.j2": "Failed: {% for row in rows if row.failed %}{{ row.name }}\n{% endfor %}",
    "fields.j2": "Page: {{ page.body }}",
    "total.j2": "{{ rows|length }} rows: {% for row in rows %}{{ row.name }}\n{% endfor %}",
    "guard.j2": "{% if rows|length > 0 %}{{ rows }}{% endif %}",
  }),
);
const fitted = (name: string, values: object) => render(name, values, {}, { over: { model: "gpt-4o", window: 1000 } });

const [ID, KIND] = ["0b7c1f6e-52a4-4c0e-9d3b-7a1e5f2c8d90", "a_review_for_security_vulnerabilities"];
const log = TEXTS.log(1000);
const rows = Array.from({ length: 3000 }, (_, at) => ({ name: `fern number ${at}`, failed: at > 2000 && at < 2600 }));
const others = (from: number) => Array.from({ length: 70 }, (_, at) => [`doc${from + at}`, { text: TEXTS.prose(99) }]);
const docs = Object.fromEntries([...others(0), [ID, { text: log }], ...others(70)]);

test.each([
  ["looks a value up by another", "lookup", { docs, id: ID }, /^Doc: 2026/],
  ["looks up several", "several", { docs, query: { ids: ["doc77", "doc33"] } }, /^\[On day [^]*\]\[On day /],
  ["compares a value", "branch", { kind: KIND, log }, /^Review: 2026/],
  ["compares a field of a large value", "inner", { job: { kind: KIND, notes: log }, log }, /^Review: 2026/],
  ["shows only some rows", "filter", { rows }, /^Failed: fern number 2/],
  ["shows only one field", "fields", { page: { body: TEXTS.log(99), raw: log, head: log } }, /^Page: 2026/],
])("a template that %s still fills its window with what it shows", async (_, name, values, start) => {
  const { text, tokens } = await fitted(name, values);
  expect(text).toMatch(start);
  expect(tokens).toSatisfy((count) => count > 500 && count <= 800);
});

test("a figure that is made of a compacted value gets a warning, and a mere condition none", async () => {
  const warning = expect.stringContaining("rows was compacted, so a count or a total");
  expect((await fitted("total", { rows })).warnings).toContainEqual(warning);
  expect((await fitted("guard", { rows })).warnings).not.toContainEqual(warning);
});

test("a map that loses entries gets a warning, since it has no place for a mark", async () => {
  const { warnings } = await fitted("guard", { rows: docs });
  expect(warnings).toContainEqual(expect.stringMatching(/only \d+ of the 141 entries of rows are kept/));
});
