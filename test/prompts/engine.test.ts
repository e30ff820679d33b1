import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CLI } from "../support/machine.ts";
import { HUB, inPrompts, sharedRuntime } from "./support.ts";

const RUNAWAYS = [
  ['{% set n = 1000000000 %}{{ "ab" * n }}', "memory"],
  ['{% set ns = namespace(s="x") %}{% for i in range(40) %}{% set ns.s = ns.s + ns.s %}{% endfor %}', "memory"],
  ["{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "steps"],
  ['{% for a in range(99999) %}{{ "x" * 100 }}{% endfor %}', "output"],
];
const REFUSED: [string, string, number][] = [
  ['{% include "../loadout.yaml" %}', "there is no template", 1],
  ['{% include "../../outside.j2" %}', "there is no template", 1],
  ['{% include "notes.txt" %}', "there is no template", 1],
  ['{% include "linked.j2" %}', "no template", undefined],
  ['\n{% include "../" ~ "notes.txt" %}', "is not in prompts/", 2],
  ['{{ "".constructor.constructor("return 1")() }}', "undefined", 1],
  ["{{ ''.__class__.__mro__ }}", "undefined", 1],
  ["{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "recursion", 1],
  [`{{ ${"(".repeat(5000)}1${")".repeat(5000)} }}`, "nested more than", 1],
  ["{% if 1 %}".repeat(5000), "nested more than", 1],
  ["a\n{% if 1 %}\n{% endfor %}", "unexpected endfor", 3],
  ["a\n{% for x in [] %}\nb", "has no endfor", 2],
  ["a\n{{ 1 +", "never closed", 2],
  ["\n\n{{ 1|uper }}", 'no filter "uper"', 3],
  ["{% set all = [] %}{{ all.append(1) }}", "cannot change a list", 1],
  ['\n{{ "%d"|format("x") }}', "format failed", 2],
  ["{{ 1 / 0 }}", "divides by zero", 1],
  ['{{ "{0.a}".format({"a": 1}) }}', "is not supported", 1],
  ['\n\n{{ 1 + "a" }}', "unsupported types", 3],
];

const { m, render, failure } = sharedRuntime({
  "~/outside.j2": "private",
  [`${HUB}/loadout.yaml`]: "version: 1\n",
  [`${HUB}/notes.txt`]: "private",
  ...inPrompts({
    ...Object.fromEntries(RUNAWAYS.map(([source], at) => [`runaway${at}.j2`, source])),
    ...Object.fromEntries(REFUSED.map(([source], at) => [`refused${at}.j2`, source])),
    "linked.j2": { link: "../notes.txt" },
    "echo.j2": "{{ text }}",
    "outer.j2": '{% include "inner" %}',
    "inner.j2": "one\n{{ text.a.b }}",
  }),
});

test.each(RUNAWAYS.map((one, at) => [...one, at]))(
  "%s is stopped for its %s, and the next render works",
  async (_, limit, at) => {
    const [error, next] = await Promise.all([failure(`runaway${at}`), render("echo", { text: "fine" })]);
    expect(error).toMatchObject({ name: "TemplateError", data: { limit } });
    expect(next.text).toBe("fine");
  },
);

test.each(REFUSED.map(([source, ...rest], at) => [source.slice(0, 50), ...rest, at]))(
  "%j is refused",
  async (_, message, line, at) => {
    const error = await failure(`refused${at}`);
    expect([error.name, error.message, error.details.line]).toEqual([
      "TemplateError",
      expect.stringContaining(message),
      line,
    ]);
  },
);

test("a fault inside an included template has that file and line", async () => {
  expect((await failure("outer", { text: {} })).details).toMatchObject({
    path: m.path(`${HUB}/prompts/inner.j2`),
    line: 2,
  });
});

test("a value of 10 MB renders whole", async () => {
  const { template } = await render("echo", { text: "" });
  const text = "é😀 log line\n".repeat(700_000);
  const [{ parts }] = await template.render({ text });
  expect(parts[0].text === text).toBe(true);
});

test.runIf(process.platform === "linux")(
  "the engine's process has no environment, and ends with its parent",
  async () => {
    const { buildSync } = await import("esbuild");
    const contents = `import { Engine } from "./src/context/prompts/engine.ts";
    const bundle = { key: "", codes: ["ok"], names: [], parents: [], keyOrders: [] };
    const host = { program: [process.execPath, ${JSON.stringify(CLI)}] };
    new Engine().render(host, { bundle, layers: [{ template: 0 }] }, {}, new AbortController().signal).then(console.log);
    process.stdin.resume();`;
    buildSync({
      stdin: { contents, resolveDir: process.cwd() },
      bundle: true,
      platform: "node",
      outfile: m.path("~/parent.cjs"),
    });
    const parent = spawn(process.execPath, [m.path("~/parent.cjs")], { env: { A_KEY: "secret" } });
    await new Promise((resolve) => parent.stdout.once("data", resolve));
    const child = readFileSync(`/proc/${parent.pid}/task/${parent.pid}/children`, "utf8").trim();
    expect(readFileSync(`/proc/${child}/environ`, "utf8")).toMatch(/^(?:NODE_CHANNEL_\w+=\w+\0)+$/);
    parent.stdin.end();
    expect(await new Promise((resolve) => parent.once("exit", resolve))).toBe(0);
    const isGone = () => !existsSync(`/proc/${child}`) || /\) Z/.test(readFileSync(`/proc/${child}/stat`, "utf8"));
    await expect.poll(isGone, { timeout: 10_000 }).toBe(true);
  },
);
