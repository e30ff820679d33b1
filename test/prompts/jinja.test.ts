import { expect, test } from "vitest";
import { CASES, PARTS, VALUES } from "./jinja-cases.ts";
import { inPrompts, sharedRuntime } from "./support.ts";

const declared = CASES.map((_, at) => `case${at}: { parameters: [${Object.keys(VALUES).join()}] }`);
const { render } = sharedRuntime(
  inPrompts({
    ...PARTS,
    ...Object.fromEntries(CASES.map(([source], at) => [`case${at}.j2`, source])),
    "cases.yaml": declared.join("\n"),
  }),
);

test.each(CASES.map((one, at) => [...one, at]))("%j renders as in Jinja2", async (_, expected, at) => {
  expect((await render(`case${at}`, VALUES)).text).toBe(expected);
});
