import { expect, test } from "vitest";
import { hub, token } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { brief, fine, type Found, page, withHub } from "./helpers.ts";

const skills = (texts: Record<string, string>) =>
  Object.fromEntries(Object.entries(texts).map(([name, text]) => [`skills/${name}/SKILL.md`, text]));

test("good items of every kind get no finding, and lint writes nothing", () => {
  const m = withHub({
    "skills/pdf/SKILL.md": page(
      "pdf",
      "license: MIT\nversion: 1.2.0-rc.1\nallowed-tools: Bash(git:*) Read\ntrigger: [merge pdf]\ndependencies: { mcp: [files] }",
      "See [the forms](references/my%20forms.md#top), [the site](https://example.com/home/a) and `scripts/run.sh`. 👩‍💻 ⚠️\n" +
        "Call /api/users with `API_KEY=your-key-goes-here-1a2b3c`.\n```md\n[a sample](nowhere.md) in /opt/app\n```",
    ),
    "skills/pdf/references/my forms.md": "Back to [the skill](../SKILL.md).\n",
    "skills/pdf/scripts/run.sh": "#!/usr/bin/env bash\ncat /etc/hosts >/dev/null\n",
    "skills/pdf/logo.png": Buffer.from([0x89, 0, 0xff, 0xe2, 0x80, 0x8b]),
    "mcp/servers.yaml": "files:\n  command: files-server\n  env: { API_KEY: '${FILES_KEY}' }\n",
    "rules/style.md": "Write short sentences.\n",
    "agents/reviewer.md": page("reviewer"),
    "commands/fix.md": "Fix $ARGUMENTS now.\n",
    "hooks/guard.yaml": 'guard:\n  event: PreToolUse\n  matcher: Edit|Write\n  command: check --token "$(cat key)"\n',
  });
  const before = m.snapshot();
  expect(m.json("lint --strict")).toEqual([]);
  expect(m.run("lint").stdout).toBe("Checked 6 items for 1 tool: no problems.\n");
  expect(m.snapshot()).toEqual(before);
});

test("the Agent Skills specification and semantic versions, each with its line", () => {
  const long = "x".repeat(65);
  const m = withHub(
    skills({
      Upper_Case: page("Upper_Case"),
      "a--b": page("a--b"),
      bare: "Only prose.\n",
      empty: page("empty", "", ""),
      keys: page(
        "keys",
        `license: [MIT]\ncompatibility: ${"y".repeat(501)}\nmetadata:\n  count: 3\nallowed-tools: { a: b }`,
      ),
      long: page("long", "", "line\n".repeat(500)),
      other: page("another"),
      v1: page("v1", "version: 1.0"),
      v2: page("v2", 'metadata:\n  version: "1.0"'),
      v3: page("v3", "metadata:\n  version: latest"),
      [long]: page(long),
    }),
  );
  expect(brief(m.json("lint", 1))).toEqual([
    "error name-format skill/Upper_Case:2",
    "error name-format skill/a--b:2",
    "error no-name skill/bare:1",
    "error no-description skill/bare:1",
    "warning empty-body skill/empty:4",
    "warning key-shape skill/keys:4",
    "warning key-shape skill/keys:5",
    "info key-shape skill/keys:7",
    "warning key-shape skill/keys:8",
    "info long-body skill/long:501",
    "warning name-mismatch skill/other:2",
    "warning version skill/v1:4",
    "info version skill/v2:5",
    "warning version skill/v3:5",
    `error name-format skill/${long}:2`,
  ]);
});

test("triggers and dependencies in a wrong shape, and a server that no hub has", () => {
  const m = machine({
    ...hub("~/.loadout", "claude-code", { "mcp/servers.yaml": "mine:\n  command: mine\n" }),
    ...hub(
      ".loadout",
      "claude-code",
      skills({
        a: page("a", "trigger: { on: push }\ndependencies: [git]"),
        b: page("b", "dependencies:\n  command: [git]\n  commands: [{ name: git }]\n  python: [requests]"),
        c: page("c", "metadata:\n  dependencies:\n    mcp: [mine, github]"),
      }),
    ),
  });
  const findings = m.json("lint --project", 1);
  expect(brief(findings)).toEqual([
    "warning key-shape skill/a:4",
    "warning key-shape skill/a:5",
    "warning key-shape skill/b:5",
    "warning key-shape skill/b:6",
    "error missing-server skill/c:6",
  ]);
  expect(findings.at(-1).message).toContain('"github"');
});

test("descriptions are judged in English and in Chinese", () => {
  const cases: [description: string, finding: string | undefined][] = [
    ["Helps with PDFs.", "warning vague-description"],
    ["A useful tool for various tasks. Use when needed.", "warning vague-description"],
    ["Formats SQL queries and migration files.", "warning vague-description"],
    ["Resizes and crops photographs. Do not use when the file is a vector drawing.", "warning vague-description"],
    ["Rotates TLS certificates. Use when one is about to expire.", "info no-boundary"],
    ["Drafts invoices from timesheets. Use for billing a client, but not for payroll.", undefined],
    ["Only use when deploying Helm charts to staging.", undefined],
    ["帮助用户处理各种任务", "warning vague-description"],
    ["把会议录音整理成纪要", "warning vague-description"],
    ["提取表格并合并文档。当用户提到扫描件时使用。", "info no-boundary"],
    ["生成每周销售报表。适用于汇总订单数据；不适用于财务审计。", undefined],
    ["Prüft Verträge auf Lücken und fehlende Fristen.", undefined],
  ];
  const name = (index: number) => `s${index + 10}`;
  const m = withHub({
    ...skills(Object.fromEntries(cases.map(([text], index) => [name(index), page(name(index), "", "Do it.", text)]))),
    ...skills({ manual: page("manual", "disable-model-invocation: true", "Do it.", "Helps.") }),
    "agents/helper.md": "Be helpful.\n",
  });
  expect(brief(m.json("lint"))).toEqual([
    "warning vague-description agent/helper:1",
    ...cases.flatMap(([, finding], index) => (finding ? `${finding} skill/${name(index)}:3` : [])),
  ]);
  expect(m.run("lint --strict").code).toBe(1);
});

test("overlapping triggers and descriptions, among the items that are on", () => {
  const review = "Reviews pull requests for bugs, style and missing tests. Use when a diff is ready. Not for design.";
  const m = withHub({
    ...skills({
      a: page("a", "trigger: [Ship It, 部署]"),
      b: page("b", "triggers:\n  - ship  it!"),
      c: page("c", "trigger: 部署到生产环境"),
      d: page("d", "", "Do it.", review),
      e: page("e", "", "Do it.", review.replace("style", "typos")),
      off: page("off", "trigger: 部署"),
    }),
    "loadout.yaml": "targets: [claude-code]\nitems:\n  skill/off: { enabled: false }\n",
  });
  const findings = m.json("lint");
  expect(brief(findings)).toEqual([
    "warning overlap skill/a:4",
    "warning overlap skill/b:4",
    "info overlap skill/c:4",
    "warning overlap skill/d:3",
    "warning overlap skill/e:3",
  ]);
  expect(findings[0].message).toBe('the trigger "Ship It" also calls up skill/b');
  expect(m.json("lint skill/e")).toMatchObject([{ message: expect.stringContaining("skill/d") }]);
});

test("absolute paths, broken links and hidden characters, in every text file of an item", () => {
  const body = [
    "Run /Users/ada/bin/tool.",
    "[gone](references/gone.md) ![picture](Notes.MD)",
    "[out](../../secrets.md) [beside](../b/SKILL.md)",
    "Read `references/also-gone.md`, then the project's `scripts/build.sh`.",
    "Be\u200b nice\u{e0041}.",
  ];
  const m = withHub({
    ...skills({ a: page("a", "", body.join("\n")).replaceAll("\n", "\r\n"), b: page("b") }),
    "skills/a/notes.md": "fine\n\n[spec]: docs/spec.md\n",
    "skills/a/run.py": 'import os\nos.chdir("C:\\\\Users\\\\ada")\n',
    "skills/a/stale": { link: "moved" },
    "rules/style.md": "See [the guide](guide.md).\n",
    "mcp/servers.yaml": "one:\n  command: one\ntwo:\n  command: /home/ada/two\n",
  });
  const findings: Found[] = m.json("lint");
  expect(findings.map(({ rule, path, line }) => `${rule} ${path.split("/").at(-1)}:${line}`)).toEqual([
    "absolute-path servers.yaml:4",
    "broken-link style.md:1",
    "absolute-path SKILL.md:5",
    "broken-link SKILL.md:6",
    "broken-link SKILL.md:6",
    "broken-link SKILL.md:7",
    "broken-link SKILL.md:8",
    "hidden-unicode SKILL.md:9",
    "broken-link notes.md:3",
    "absolute-path run.py:2",
    "broken-link stale:null",
  ]);
  expect(findings[0].item).toBe("mcp/two");
  expect(findings[4].message).toContain('letter case from the file, "notes.md"');
  expect(findings[7].message).toContain("U+200B zero-width space and U+E0041 tag character");
});

test("secrets are found with their line, and never printed", () => {
  const [plain, password] = ["q7Zp2Lx9Vt4Rb8Nw3Kd6", "hunter2-horse"];
  const m = withHub({
    ...skills({ a: page("a", `version: ${token("v")}`, `Use ${token()}.\n[x](missing/${token("l")}.md)`) }),
    "skills/a/run.sh": `#!/bin/sh\nexport SERVICE_API_KEY=${plain}\n`,
    "skills/a/id.pem": `-----BEGIN PRIVATE` + ` KEY-----\n${"Qk9v".repeat(16)}\n`,
    "mcp/servers.yaml": `mcpServers:\n  db:\n    command: db\n    env:\n      DB_PASSWORD: ${password}\n# was ${token("c")}\n`,
    "hooks/hooks.yaml": `ping:\n  event: Stop\n  command: notify --token ${token("h")}\n`,
  });
  const findings = m.json("lint", 1).filter(({ message }: Found) => /token|key/.test(message));
  expect(brief(findings)).toEqual(
    ["hook/ping:3", "mcp/db:5", "mcp/db:6", "skill/a:4", "skill/a:6", "skill/a:7", "skill/a:1", "skill/a:2"].map(
      (where) => `error secret ${where}`,
    ),
  );
  const output = m.run("lint --json").output + m.run("lint --verbose").output;
  for (const secret of [plain, password, "1B2c3D4", "Qk9v"]) expect(output).not.toContain(secret);
});

test("each target's limits, and what does not render for one", () => {
  const many = Array.from({ length: 16 }, (_, index) => `m${index}`);
  const m = machine(
    hub(".loadout", "claude-code", {
      "rules/big.md": "A rule.\n".repeat(5000),
      "rules/scoped.md": "---\nglobs: ['*.ts']\n---\nBe strict.\n",
      "agents/wordy.md": page("wordy", "", "word ".repeat(6001)),
      ...skills(Object.fromEntries(many.map((name) => [name, page(name, "", "Do it.", fine(name) + ".".repeat(900))]))),
    }),
  );
  expect(m.json("lint")).toEqual([]);
  const said = (targets: string) =>
    m
      .json(`lint --targets ${targets}`)
      .flatMap((one: Found) => (one.severity === "warning" ? `${one.item} ${one.message}` : []));
  expect(said("codex")).toEqual([
    expect.stringMatching(/^rule\/big Codex: .*first 32768 bytes/),
    expect.stringMatching(/^rule\/scoped Codex: .*not written/),
  ]);
  expect(said("copilot-cli")).toEqual([
    expect.stringMatching(/^agent\/wordy .*up to 30,000/),
    expect.stringMatching(/list of 16 skills .*past about 15000/),
  ]);
});

test("permissions that cannot be read, or do not hold in a tool", () => {
  const m = withHub({ "permissions.yaml": 'deny: ["Read(.env)"]\n' }, "codex");
  expect(m.json("lint")).toContainEqual(
    expect.objectContaining({
      severity: "warning",
      item: "permissions",
      message: expect.stringContaining("Codex: deny Read(.env)"),
    }),
  );
  m.write({ "~/.loadout/permissions.yaml": "allow: []\ndenny: []\n" });
  expect(m.json("lint", 1)).toMatchObject([
    { severity: "error", path: m.path("~/.loadout/permissions.yaml"), line: 2 },
  ]);
});

test("a description that Claude Code cuts", () => {
  const m = withHub(skills({ a: page("a", "", "Do it.", fine("a").padEnd(1537, ".")) }));
  expect(brief(m.json("lint"))).toEqual(["warning long-description skill/a:3", "warning target-limit skill/a:3"]);
});

test("what the hub cannot load is reported, the rest is still checked, and ITEM narrows both", () => {
  const m = withHub({
    ...skills({ open: "---\nname: open\n", old: page("old", "version: one") }),
    "skills/no-file/notes.md": "x\n",
    "mcp/servers.yaml": "db:\n  comand: db\n",
    "hooks/hooks.yaml": "guard:\n  event: PreToolUse\n  matcher: '*.ts'\n  command: guard\n",
  });
  const findings = m.json("lint", 1);
  expect(brief(findings)).toEqual([
    "error load null:3",
    "error load null:2",
    "warning load skill/no-file:null",
    "warning version skill/old:4",
    "error load skill/open:1",
  ]);
  expect(findings[1]).toMatchObject({
    path: m.path("~/.loadout/mcp/servers.yaml"),
    hint: 'Did you mean "command"?',
  });
  expect(brief(m.json("lint skill/old"))).toEqual(["warning version skill/old:4"]);
  expect(brief(m.json("lint skill/open", 1))).toEqual(["error load skill/open:1"]);
  expect(m.run("lint skill/olt")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "skill/old"?'),
  });
});

test("without a hub, or with settings that cannot be read, the result is still a list", () => {
  const m = machine();
  expect(brief(m.json("lint --fix", 1))).toEqual(["error load null:null"]);
  m.write({ "~/.loadout/loadout.yaml": "version: 1\ntargts: []\n" });
  expect(brief(m.json("lint", 1))).toEqual(["error load null:2"]);
});
