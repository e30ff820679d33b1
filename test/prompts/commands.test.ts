import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { inFolder } from "../callables/support.ts";
import { runtimeOn } from "../runtime/support.ts";
import { machine } from "../support/machine.ts";
import { HUB, inPrompts } from "./support.ts";

const brief = (findings) =>
  findings.map(({ severity, path, line, rule }) => `${severity} ${basename(path)}:${line ?? ""} ${rule}`);

test("lint finds each undeclared variable and each name that leads nowhere, and sync does not mind", () => {
  const m = machine({
    [`${HUB}/loadout.yaml`]: "targets: [codex]\nruntime:\n  fallback_prompt: god\n  summarizer: mcp://nobody\n",
    ...inPrompts({
      "all.yaml":
        "good: { parameters: [rows] }\nbad:\n  parameters: [rows]\n  model: no/such\n  canary: { weight: 5%, task: gone }\n",
      "good.j2": `{% extends "frame" %}{% import "macros" as m %}{% set title = "T" %}
{% block row %}{{ super() }}{{ row }}{{ loop.index }}{% for a, b in row.items() if a %}{% include "cell" %}{% endfor %}
{% call(x) m.box(size=range(2)) %}{{ x is divisibleby 2 }}{% endcall %}{% raw %}{{ not_one }}{% endraw %}{# {{ nor_this }} #}
{% with w = {"k": True} %}{{ w.k|default(none) }}{% endwith %}{% endblock %}`,
      "frame.j2": "{{ title }}{% for row in rows %}{% block row %}{% endblock %}{% endfor %}",
      "cell.j2": "{{ a }}{{ b }}",
      "macros.j2": "{% macro box(size) %}{{ caller(size) }}{{ later }}{% endmacro %}{% set later = 1 %}",
      "bad.j2": `{% extends "frame" %}{% block row %}
{% if false %}{{ hidden }}{% endif %}
{% for a in rows %}{% endfor %}{% include "cell" %}
{% set own = own + 1 %}{% endblock %}`,
      "loose.j2": "{{ x }}",
      "nameless.yaml": "task: loose.j2\n",
    }),
  });
  expect(brief(m.json("lint", 1))).toEqual([
    "error loadout.yaml:3 runtime",
    "error loadout.yaml:4 runtime",
    "warning all.yaml:4 unknown-model",
    "error all.yaml:5 template",
    "error bad.j2:2 undeclared-variable",
    "error bad.j2:4 undeclared-variable",
    "error cell.j2:1 undeclared-variable",
    "error cell.j2:1 undeclared-variable",
    "error frame.j2:1 undeclared-variable",
    "warning loose.j2: undeclared-prompt",
    "error nameless.yaml:1 load",
  ]);
  expect(m.json("lint prompt/good")).toEqual([]);
  m.write({ [`${HUB}/loadout.yaml`]: "targets: [codex]\nruntime:\n  cache_tll: 1\n" });
  expect(m.json("lint", 1)[0]).toMatchObject({ line: 3, hint: 'Did you mean "cache_ttl"?' });
  expect(m.run("sync")).toMatchObject({ code: 0, stderr: "" });
});

test("a new prompt is listed, passes lint and renders", async () => {
  const m = machine();
  m.json("new prompt digest --description Short");
  expect(m.json("list prompts")).toMatchObject([{ kind: "prompt", name: "digest", description: "Short" }]);
  expect(m.json("lint")).toEqual([]);
  expect(m.run("new prompt digest").code).toBe(1);
  const runtime = runtimeOn(m);
  const { text } = await runtime.prompts.render("digest", { text: "Hi" }, runtime.begin("test"));
  expect(text).toBe("Summarize this text in three sentences.\n\nHi");
});

test("cc-switch.yaml is read, watched and written as a hub's main file", () => {
  const main = `version: "1.0"
global:
  log_level: DEBUG
  context_window_limit: 24576
  colour: blue
skills:
  cache_ttl: 60
targets: [codex]
`;
  const m = machine(inFolder("~/team", { "cc-switch.yaml": main, "rules/brief.md": "Be brief.\n" }));
  const config = m.path("~/team");
  const runtime = runtimeOn(m, { config });
  expect(runtime.policy()).toMatchObject({ log_level: "debug", context_window_limit: 24576, cache_ttl: 60 });
  const lint = (code = 0) => brief(m.json(["lint", "--config", config], code));
  expect(lint()).toEqual(["warning cc-switch.yaml:5 load"]);

  m.json(["disable", "rule/brief", "--config", config]);
  m.json(["new", "prompt", "digest", "--config", config]);
  expect(existsSync(`${config}/loadout.yaml`)).toBe(false);
  expect(readFileSync(`${config}/cc-switch.yaml`, "utf8").startsWith(main)).toBe(true);
  expect(m.json(["list", "--config", config])).toMatchObject([{ name: "brief", enabled: false }, { name: "digest" }]);

  m.edit("~/team/cc-switch.yaml", "60", "90");
  expect(runtime.policy().cache_ttl).toBe(90);
  m.edit("~/team/cc-switch.yaml", "colour: blue", "cache_ttl: 1");
  expect(() => runtime.policy()).toThrow("cache_ttl has another value under global");
  m.write({ "~/team/loadout.yaml": "targets: [codex]\n" });
  expect(runtime.policy().cache_ttl).toBe(3600);
  expect(m.run(["lint", "--config", config]).output).toContain("not read, since loadout.yaml is beside it");
});
