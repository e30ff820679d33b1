import { describe, expect, test } from "vitest";
import { readPage } from "../../src/system/edit/frontmatter.ts";
import { agent, json, skill } from "../support/items.ts";
import type { Files, Machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { commit, HUB, ids, messages, within, withSource } from "./support.ts";

// The shapes that public collections have, each through `add` and then `sync`.

const page = (header: string, body = "Body.") => `---\n${header}\n---\n\n${body}\n`;
const header = (m: Machine, path: string) => readPage(m.read(path)).fields;
const filesOf = (m: Machine, folder: string) =>
  Object.fromEntries(Object.entries(m.snapshot(folder)).filter(([, what]) => !what.startsWith("40")));
const BINARY = Buffer.from([0x89, 0x50, 0, 13, 10, 26, 10, 0xff]);

function addAndSync(m: Machine, args = "~/src --all") {
  const added = m.json(`add ${args} --yes`);
  const synced = m.json("sync");
  return { added, synced };
}

const many = (count: number, make: (index: number) => [string, Files[string]]) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => make(index)));

/** By the folder in the source. The skill's name is its last part. */
const SKILLS: Record<string, Files> = {
  "skills/lone-file": {},
  "skills/folded": { "SKILL.md": page("name: folded\ndescription: >\n  Use to fold\n  two lines.") },
  "skills/literal": { "SKILL.md": page("name: literal\ndescription: |\n  Use to keep\n  two lines.") },
  "skills/commented": { "SKILL.md": page("# why\nname: commented # what\ndescription: Use it.") },
  "skills/crlf": { "SKILL.md": skill("crlf").replaceAll("\n", "\r\n"), "notes.txt": "\uFEFFone\r\ntwo\r\n" },
  "skills/long-description": { "SKILL.md": page(`name: long-description\ndescription: ${"Use it. ".repeat(241)}x`) },
  "skills/every-key": {
    "SKILL.md": page(
      "name: every-key\ndescription: Use it.\nlicense: MIT\ncompatibility: Any\nversion: 1.0\nargument-hint: [file]\nauthor: A\n" +
        "authors: [A, B]\ncontext: fork\nuser-invocable: true\ncategory: x\nmetadata:\n  stars: 3\n  more: { deep: [1] }",
    ),
  },
  "skills/tools-plain": {
    "SKILL.md": page("name: tools-plain\ndescription: Use it.\nallowed-tools: Read Bash(git:*)"),
  },
  "skills/tools-list": {
    "SKILL.md": page("name: tools-list\ndescription: Use it.\nallowed-tools:\n  - Read\n  - Grep"),
  },
  "skills/tools-commas": { "SKILL.md": page("name: tools-commas\ndescription: Use it.\nallowed-tools: Read, Grep") },
  "skills/many-files": {
    ...many(53, (index) => [`fonts/${index}.ttf`, Buffer.concat([BINARY, Buffer.from([index])])]),
    ...many(28, (index) => [`notes/${index}.md`, `Note ${index}\n`]),
    "fonts/large.ttf": Buffer.alloc(5_600_000, BINARY),
  },
  "skills/long-body": { "SKILL.md": skill("long-body", "One more line of advice on the job.\n".repeat(8400)) },
  "skills/deep": { [`scripts/office/schemas/iso/part-4/${"n".repeat(46)}.xsd`]: "<schema/>\n" },
  "skills/scripts": { "run.sh": { text: "#!/bin/sh\n", mode: 0o755 }, "no-bit.py": "#!/usr/bin/env python3\n" },
  "skills/small-files": { "pkg/__init__.py": "", ".env.example": "KEY=\n", ".gitignore": "out/\n" },
  "skills/family": {
    "SKILL.md": skill("family", "See [the other](../lone-file/SKILL.md) and [mine](child/SKILL.md)."),
    "child/SKILL.md": skill("child", "Back to [the top](../SKILL.md)."),
    "child/grandchild/SKILL.md": skill("grandchild"),
  },
  "skills/own-context": {
    "AGENTS.md": "Guide.\n",
    "metadata.json": json({ a: 1 }),
    "rules/one.md": "A rule.\n",
    "agents/helper.md": agent("helper"),
  },
  "skills/chinese": { "SKILL.md": page("name: chinese\ndescription: 生成封面图。カバー画像。", "步骤一。") },
  "skills/.curated/curated": {},
  ".claude/skills/in-claude": {},
  ".github/skills/in-github": {},
  "skills/bom": { "SKILL.md": `\uFEFF${skill("bom")}` },
  "skills/loose-yaml": { "SKILL.md": page("name: loose-yaml\ndescription: Use when: it is late") },
  "skills/no-name": { "SKILL.md": page("description: Use it.") },
  "skills/inner-link": { "notes/a.md": "A.\n", "latest.md": { link: "notes/a.md" }, all: { link: "notes" } },
  "skills/non-ascii": { "资料/résumé ü.md": "Text.\n" },
};
const nameOf = (folder: string) => folder.split("/").at(-1)!;

describeWith(["git"], "skills", () => {
  test.each(["folder", "repository"])("every shape arrives byte for byte from a %s", (sort) => {
    const m = withSource({
      "AGENTS.md": "For contributors.\n",
      "CLAUDE.md": { link: "AGENTS.md" },
      "README.md": "# Skills\n",
    });
    for (const [folder, files] of Object.entries(SKILLS))
      m.write(within(`~/src/${folder}`, { "SKILL.md": skill(nameOf(folder)), ...files }));
    if (sort === "repository") commit(m, "~/src");
    const { added, synced } = addAndSync(m, sort === "folder" ? undefined : `file://${m.path("~/src")} --all`);
    expect(ids(added.added)).toEqual(
      Object.keys(SKILLS)
        .map((folder) => `skill/${nameOf(folder)}`)
        .sort(),
    );
    for (const folder of Object.keys(SKILLS)) {
      for (const copy of [HUB, "~/.claude"])
        expect(filesOf(m, `${copy}/skills/${nameOf(folder)}`), folder).toEqual(filesOf(m, `~/src/${folder}`));
    }
    expect(messages(synced.warnings)).toContain("not strict YAML");
    expect(m.json("update")).toMatchObject({ updated: [], warnings: [] });
  });
});

describe("skills", () => {
  test("a name that differs from its folder is a warning, and either finds the skill", () => {
    const m = withSource({ "skills/react/SKILL.md": skill("acme-react"), "skills/other/SKILL.md": skill("other") });
    const { added } = addAndSync(m, "~/src react");
    expect(messages(added.warnings)).toContain("differs from its folder");
    expect(m.read("~/.claude/skills/acme-react/SKILL.md")).toBe(skill("acme-react"));
  });

  test("YAML that cannot be recovered is reported, and the rest comes in", () => {
    const m = withSource({
      "skills/bad/SKILL.md": "---\nname: bad\ndescription: x\n",
      "skills/good/SKILL.md": skill("good"),
    });
    const report = m.json("add ~/src --all --yes", 1);
    expect(report.errors).toMatchObject([{ path: "~/src/skills/bad/SKILL.md", line: 1 }]);
    expect(ids(m.json("sync").changes)).toEqual(["skill/good"]);
  });
});

describe("subagents", () => {
  const CLAUDE: Files = {
    "categories/08-product/grooming.md": page(
      "name: grooming\ndescription: Use to groom. Triggers on: 'groom backlog'\ntools: Read, Grep",
    ),
    "categories/02-languages/shell-5.1-expert.md": agent("shell-5.1-expert", "tools: Read\nmodel: opus"),
    "categories/02-languages/bare.md": agent("bare"),
    "plugins/api/agents/architect.md": agent("api-architect", "model: inherit\ncolor: blue"),
    "plugins/api/agents/no-tools.md": agent("no-tools", "tools: []\nmodel: fable"),
    "plugins/api/agents/block.md": page("name: block\ndescription: |\n  Two\n  lines.\nmodel: haiku"),
    "plugins/api/agents/label.md": page("name: Data Expert\ndescription: Data.\nmodel: sonnet"),
  };

  test("Claude Code's arrive unchanged, and no README or page of docs is taken for one", () => {
    const m = withSource(
      {
        ...CLAUDE,
        "categories/02-languages/README.md": agent("README"),
        "plugins/api/agents/README.md": "# Agents\n",
        "docs/agents/guide.md": agent("guide"),
        "docs/agents.md": agent("agents"),
        ".github/ISSUE_TEMPLATE/bug.md": agent("bug"),
      },
      "claude-code, codex",
    );
    const { added } = addAndSync(m);
    const names = ["grooming", "shell-5.1-expert", "bare", "api-architect", "no-tools", "block", "label"];
    expect(ids(added.added)).toEqual(names.map((name) => `agent/${name}`).sort());
    expect(names.map((name) => m.read(`${HUB}/agents/${name}.md`))).toEqual(Object.values(CLAUDE));
    expect(header(m, "~/.claude/agents/grooming.md").description).toBe("Use to groom. Triggers on: 'groom backlog'");
    expect(header(m, "~/.claude/agents/no-tools.md")).toMatchObject({ tools: [], model: "fable" });
    expect(Object.keys(filesOf(m, "~/.codex/agents"))).toHaveLength(names.length);
  });

  test("Copilot's keep their own keys for Copilot", () => {
    const own =
      "argument-hint: a file\nuser-invocable: true\ndisable-model-invocation: false\nmode: agent\nhidden: true\nagents: [a]\ntarget: vscode\nagent: x";
    const nested =
      "handoffs:\n  - { label: Go, agent: a }\nmcp-servers:\n  docs: { type: local, command: docs-server }";
    const m = withSource(
      {
        "agents/CSharpExpert.agent.md": page(
          `# a note\nname: "C# Expert"\ndescription: >\n  Knows C#.\ntools: ['read', 'search']\nmodel: [GPT-5, Other]\n${own}\n${nested}`,
        ),
        "agents/plain.agent.md": page("name: Plain One\nmodel: GPT-4.1"),
      },
      "claude-code, copilot-cli",
    );
    const { added } = addAndSync(m);
    expect(ids(added.added)).toEqual(["agent/CSharpExpert", "agent/plain"]);
    expect(added.review).toMatchObject([{ sort: "server", detail: expect.stringContaining("docs-server") }]);
    const copies = (folder: string) => Object.keys(filesOf(m, folder)).map((name) => header(m, `${folder}/${name}`));
    expect(copies("~/.copilot/agents")).toMatchObject([
      {
        name: "C# Expert",
        model: ["GPT-5", "Other"],
        tools: ["read", "search"],
        ...readPage(page(`${own}\n${nested}`)).fields,
      },
      { name: "Plain One", model: "GPT-4.1" },
    ]);
    expect(copies("~/.claude/agents")[0]).toEqual({
      name: "csharpexpert",
      description: "Knows C#.",
      tools: expect.stringContaining("Read"),
    });
  });
});

describe("rules", () => {
  test("each form of globs and alwaysApply in a .mdc file keeps its meaning", () => {
    const forms: Record<string, [string, object]> = {
      bare: ["globs: **/*\nalwaysApply: false", { globs: "**/*", alwaysApply: false }],
      commas: ["globs: *.ts, *.tsx\nalwaysApply: false", { globs: "*.ts,*.tsx" }],
      star: ["globs: *\nalwaysApply: false", { globs: "*" }],
      list: ['globs: ["src/**/*.py", "*.pyi"]\nalwaysApply: false', { globs: "src/**/*.py,*.pyi" }],
      text: ["globs: src/**/*.go", { globs: "src/**/*.go", alwaysApply: false }],
      braces: ["globs: **/*.{ts,tsx}\nalwaysApply: false", { globs: "**/*.{ts,tsx}" }],
      absent: ["alwaysApply: false", { description: "A rule.", alwaysApply: false }],
    };
    const files = Object.entries(forms).map(([name, [keys]]) => [
      `rules/${name}.mdc`,
      page(`description: A rule.\n${keys}`),
    ]);
    const m = withSource({
      ...Object.fromEntries(files),
      "rules/always.mdc": page("description: A rule.\nglobs: **/*\nalwaysApply: true", "Always this."),
    });
    m.write({ ".loadout/loadout.yaml": "targets: [cursor, claude-code]\n" });
    addAndSync(m);
    for (const [name, [, expected]] of Object.entries(forms))
      expect(header(m, `.cursor/rules/${name}.mdc`), name).toMatchObject(expected);
    expect(header(m, ".claude/rules/braces.md").paths).toEqual(["**/*.{ts,tsx}"]);
    expect(m.read("AGENTS.md")).toContain("Always this.");
  });

  test("Copilot's instructions, with and without frontmatter", () => {
    const m = withSource({
      "instructions/go.instructions.md": page(
        "applyTo: '**/*.go, go.mod'\ndescription: Go.\nname: Go\ntitle: Go\nexcludeAgent: [coding-agent]",
      ),
      "instructions/all.instructions.md": page("applyTo: '**'", "For all."),
      "instructions/bare.instructions.md": "No header.\n",
    });
    m.write({ ".loadout/loadout.yaml": "targets: [copilot-cli]\n" });
    expect(ids(addAndSync(m).added.added)).toEqual(["rule/all", "rule/bare", "rule/go"]);
    expect(header(m, ".github/instructions/go.instructions.md")).toEqual({
      applyTo: "**/*.go,go.mod",
      description: "Go.",
      name: "Go",
      title: "Go",
      excludeAgent: ["coding-agent"],
    });
    expect(m.read("AGENTS.md")).toContain("For all.");
    expect(m.read(".loadout/rules/bare.md")).toBe(page("activation: manual", "No header."));
  });
});

test("commands arrive unchanged, with any keys or none", () => {
  const commands: Files = {
    "bare.md": "# Review\n\nReview $ARGUMENTS.\n",
    "keys.md": page(
      "description: >\n  Fix it.\nargument-hint: [file] [--all]\nallowed-tools: Read\nversion: 1.0.0\ntags: [a]\ntool_access: [b]\nglobs: '*'\nkeywords: c",
      "Fix $ARGUMENTS.",
    ),
    "git/commit.md": page("description: Commit."),
  };
  const m = withSource(within("plugins/dev/commands", commands), "claude-code, gemini-cli");
  addAndSync(m);
  expect(filesOf(m, `${HUB}/commands`)).toEqual(filesOf(m, "~/src/plugins/dev/commands"));
  expect(m.config("~/.gemini/commands/bare.toml").prompt).toContain("Review {{args}}.");
  expect(header(m, "~/.claude/commands/keys.md")).toMatchObject({
    description: "Fix it.",
    "argument-hint": "[file] [--all]",
  });
});

test("two collections that share skills' and subagents' names can both be kept whole", () => {
  const collection = (word: string) => ({
    "skills/pdf/SKILL.md": skill("pdf", word),
    "agents/sql-pro.md": agent("sql-pro", "", word),
  });
  const m = withSource(collection("First."));
  m.write(within("~/other", collection("Second.")));
  m.json("add ~/src --all --yes");
  addAndSync(m, "~/other --all --on-clash both");
  expect(["pdf", "pdf-other"].map((name) => m.read(`~/.claude/skills/${name}/SKILL.md`))).toEqual([
    skill("pdf", "First."),
    skill("pdf-other", "Second.").replace("to pdf-other", "to pdf"),
  ]);
  expect(["sql-pro", "sql-pro-other"].map((name) => header(m, `~/.claude/agents/${name}.md`).name)).toEqual([
    "sql-pro",
    "sql-pro-other",
  ]);
});

test("other tools' files come in through their dialects", () => {
  const m = withSource(
    {
      ".github/prompts/explain.prompt.md": page("description: Explain.\nagent: ask"),
      "commands/plan.toml": 'description = "Plan."\nprompt = "Plan {{args}}."\n',
      ".codex/agents/scout.toml":
        'name = "scout"\ndescription = "Scouts."\ndeveloper_instructions = "Look."\nmodel_reasoning_effort = "low"\n',
      ".codex/config.toml": '[mcp_servers.codex]\ncommand = "c"\nstartup_timeout_sec = 20\n',
      ".opencode/agent/tester.md": page("description: Tests.\nmode: subagent\ntemperature: 0.2"),
      "opencode.json": json({
        mcp: { open: { type: "local", command: ["o", "--x"], environment: { K: "{env:K}" }, enabled: false } },
      }),
      ".vscode/mcp.json": json({
        servers: { editor: { type: "http", url: "https://example.com/mcp", headers: { A: "${env:A}" } } },
      }),
      ".mcp.json": json({ mcpServers: { plain: { command: "p", args: ["${HOME}"] } } }),
      "team/loadout.yaml": "version: 1\n",
      "team/mcp/servers.yaml": "ours: { command: u, tags: [work] }\n",
      "team/hooks/hooks.yaml": "guard: { event: PreToolUse, command: guard, timeout: 500 }\n",
      "team/rules/style.md": "Short sentences.\n",
    },
    "claude-code, codex",
  );
  addAndSync(m);
  expect(m.config(`${HUB}/mcp/servers.yaml`)).toEqual({
    codex: { command: "c", overrides: { codex: { startup_timeout_sec: 20 } } },
    open: { command: "o", args: ["--x"], env: { K: "${K}" }, enabled: false },
    editor: { url: "https://example.com/mcp", headers: { A: "${A}" } },
    plain: { command: "p", args: ["${HOME}"] },
    ours: { command: "u", tags: ["work"] },
  });
  expect(Object.keys(m.config("~/.claude.json").mcpServers).sort()).toEqual(["codex", "editor", "ours", "plain"]);
  expect(m.config(`${HUB}/hooks/hooks.yaml`)).toEqual({
    guard: { event: "PreToolUse", command: "guard", timeout: 500 },
  });
  expect(m.read("~/.claude/commands/plan.md")).toContain("Plan $ARGUMENTS.");
  expect(header(m, `${HUB}/commands/explain.md`).overrides).toEqual({ "github-copilot": { agent: "ask" } });
  expect(header(m, `${HUB}/agents/tester.md`).overrides).toEqual({ opencode: { temperature: 0.2 } });
  expect(m.config("~/.codex/agents/scout.toml")).toMatchObject({
    developer_instructions: "Look.",
    model_reasoning_effort: "low",
  });
  expect(m.read(`${HUB}/rules/style.md`)).toBe("Short sentences.\n");
  expect(m.json("install --frozen")).toMatchObject({ installed: [], warnings: [] });
});
