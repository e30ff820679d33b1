import { expect, test } from "vitest";
import { json, skill } from "../support/items.ts";
import { type Files, machine } from "../support/machine.ts";
import { blocksOf, fileOf, isHubFile, PAGES } from "./pages.ts";

const named = (names: string, entry: object) => json(Object.fromEntries(names.split(" ").map((name) => [name, entry])));
const PYTHON = "from loadout import Skill\n\nclass Example(Skill):\n    def execute(self):\n        pass\n";
const DEEPSEEK = { "api/deepseek.yaml": named("deepseek", { type: "openai-compatible", base_url: "http://[::1]" }) };

/** What an example refers to, by its file. */
const AROUND: Record<string, Files> = {
  "loadout.yaml": {
    "api/all.yaml": named("deepseek work backup ollama anthropic", { type: "anthropic", base_url: "http://[::1]" }),
    "prompts/base_summary.j2": "Sum it up.",
  },
  "cc-switch.yaml": { "prompts/base_summary.j2": "Sum it up." },
  "mcp/servers.yaml": { ...DEEPSEEK, "schemas/browser.json": json(["browser_navigate"]) },
  "SKILL.md": { "mcp/servers.yaml": named("postgres", { command: "postgres-server" }) },
  "prompts/review.yaml": {
    ...DEEPSEEK,
    "loadout.yaml": "models: { fast: [deepseek/deepseek-chat] }\n",
    "prompts/base_review.j2": "You review {{ language }}.",
    "prompts/task_review.j2": "{{ history }} {{ code }}",
  },
  "skills/web-search/skill.yaml": {
    ...DEEPSEEK,
    "mcp/servers.yaml": named("playwright", { command: "playwright-server" }),
    "skills/extract.py": PYTHON,
    "skills/web-search/SKILL.md": skill("web-search"),
    "skills/web-search/web_search.py": PYTHON,
  },
  "skills/search/skill.yaml": { "skills/search/search.py": PYTHON, "skills/search/search_next.py": PYTHON },
  "skills/forecast/skill.yaml": {
    "api/weather.yaml": named("weather", { type: "http", base_url: "http://[::1]" }),
    "skills/forecast/forecast.ts": "export default class {}\n",
  },
};

const EXAMPLES = PAGES.flatMap(blocksOf)
  .filter(isHubFile)
  .map((block) => ({ ...block, file: fileOf(block)! }));

const inHub = (files: Files) =>
  machine(Object.fromEntries(Object.entries(files).map(([name, text]) => [`~/.loadout/${name}`, text])));

test.each(EXAMPLES)("$page has a $file that passes lint", ({ file, text }) => {
  const own =
    file === "SKILL.md"
      ? { "skills/example/SKILL.md": skill("example").replace("\n---", `\n${text}---`) }
      : { [file]: text };
  const findings = JSON.parse(inHub({ ...AROUND[file], ...own }).run("lint --config ~/.loadout --json").stdout);
  expect(findings.filter(({ severity, rule }) => severity === "error" || /^(?:load|key-shape)$/.test(rule))).toEqual(
    [],
  );
});

test("the reference's files sync together", () => {
  const files = EXAMPLES.filter(({ page }) => page === "docs/reference.md").map(({ file, text }) => [file, text]);
  const m = inHub(Object.fromEntries(files));
  m.json("sync");
  expect(Object.keys(m.config("~/.codex/config.toml").mcp_servers)).toEqual(["files", "docs"]);
});
