import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { STATE } from "../support/machine.ts";
import { call, lastOf, MODEL, read, scene, systemOf, textOf, words, write } from "./support.ts";

const HUB = "~/.loadout";
const skill = (name: string, header = "", hub = HUB) => ({
  [`${hub}/skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: Handles ${name} files\n${header}\n---\nBODY OF ${name}\n`,
});
const load = (name: string) => call("load_skill", { name });

describe("planning", () => {
  const plan = (status: string) => call("todo_write", { todos: [{ content: "step one", status }] });
  const remindedAt = (requests: any[]) => requests.flatMap((body, at) => (lastOf(body).includes("Reminder") ? at : []));
  const reads = (count: number) => Array(count).fill(read("a"));

  test("a reminder comes after three turns without an update, with the plan in it", async () => {
    const s = await scene(
      [plan("pending"), ...reads(2), plan("in_progress"), ...reads(6), plan("completed"), ...reads(4)],
      { a: "A" },
    );
    await s.run();
    expect(s.results()[0]).toBe("[ ] step one");
    expect(remindedAt(s.requests())).toEqual([7, 10]);
    expect(lastOf(s.requests()[7])).toMatch(/todo_write.\n\[>\] step one/);
  });

  test("with no plan it is reminded once, and a plan with two steps in progress is refused", async () => {
    const two = call("todo_write", { todos: ["a", "b"].map((content) => ({ content, status: "in_progress" })) });
    const s = await scene([two, ...reads(7)], { a: "A" });
    await s.run();
    expect(s.results()[0]).toContain("only one step");
    expect(remindedAt(s.requests())).toEqual([3]);
  });
});

describe("skills on demand", () => {
  test("the prompt has descriptions alone, and load_skill brings the body and opens the skill's files", async () => {
    const guide = read(`${HUB}/skills/pdf/guide.md`);
    const s = await scene(
      [guide, [load("PDF"), load("csv"), load("rule/sql")], [guide, read(`${HUB}/skills/pdf/.env`)], "done", guide],
      {
        ...skill("pdf", "trigger: [merge documents]"),
        [`${HUB}/skills/pdf/guide.md`]: "GUIDE",
        [`${HUB}/skills/pdf/.env`]: "PRIVATE",
        ...skill("csv"),
        ".loadout/skills/csv/SKILL.md": "\uFEFF---\r\nname: csv\r\ndescription: The project's\r\n---\r\nOWN BODY\r\n",
        [`${HUB}/rules/sql.md`]: "---\nglobs: '*.sql'\n---\n# SQL\nRULE BODY",
      },
    );
    const { run_id } = await s.run();
    expect(systemOf(s.requests()[0])).toContain(
      `- csv: The project's\n- pdf: Handles pdf files Triggers: "merge documents".\n- rule/sql: Load it before you work on *.sql. SQL`,
    );
    expect(textOf(s.requests()[1])).not.toContain("BODY");
    await s.run({ resume: run_id }, "again");
    const denied = expect.stringContaining("Permission denied");
    expect(s.results()).toEqual([
      denied,
      expect.stringMatching(/^BODY OF pdf\n\n.Its files are in/),
      "OWN BODY",
      "# SQL\nRULE BODY",
      "GUIDE",
      denied,
      "GUIDE",
    ]);
  });

  test("one that is off, manual, denied or broken is not there, and an unlisted one is found by words", async () => {
    const s = await scene([["off", "manual", "banned", "spreadsheet files", "spreadsheet"].map(load)], {
      ...skill("off"),
      ...skill("manual", "disable-model-invocation: true"),
      ...skill("banned"),
      ...skill("spreadsheet"),
      [`${HUB}/skills/broken/SKILL.md`]: "---\nname: broken",
      [`${HUB}/loadout.yaml`]: "items: { skill/off: { enabled: false }, skill/spreadsheet: { expose: search } }",
      [`${HUB}/permissions.yaml`]: "deny: [Skill(banned)]",
    });
    expect((await s.run()).warnings).toEqual([expect.stringContaining("broken/SKILL.md")]);
    expect(systemOf(s.requests()[0])).not.toContain("Handles");
    expect(s.results()).toEqual([
      ...["no skill named off", "no skill named manual", "Denied", "- spreadsheet: Handles"].map((text) =>
        expect.stringContaining(text),
      ),
      "BODY OF spreadsheet",
    ]);
  });

  test("a list that would crowd the window is cut, with a warning", async () => {
    const s = await scene(
      [load("s59")],
      Object.assign({}, ...Array.from({ length: 60 }, (_, at) => skill(`s${at}`, `trigger: ${words(20)}`))),
    );
    expect((await s.run({ window: 4000 })).warnings).toEqual([expect.stringContaining("15% of the window")]);
    expect(systemOf(s.requests()[0])).toContain("There are more.");
    expect(s.results()).toEqual(["BODY OF s59"]);
  });
});

describe("skill eval", () => {
  const files = {
    ...skill("pdf", "trigger: [merge documents, split a scan]"),
    ...skill("csv", "trigger: sum a column"),
    [`${HUB}/loadout.yaml`]: `model: ${MODEL}`,
  };

  test("it puts each phrase to the configured model, runs nothing, and reports hits and misses", async () => {
    const choices: any = {
      "merge documents": [write("x"), load("pdf")],
      "split a scan": load("csv"),
      "sum a column": load("pdf"),
    };
    const s = await scene({ lead: ({ body }) => choices[lastOf(body)] ?? "no" }, files);
    const report = await s.cli(["skill", "eval", "pdf"], 1);
    expect(report).toMatchObject({ skill: "pdf", model: MODEL, hits: 4, misses: 2 });
    expect(report.cases.slice(0, 3)).toEqual([
      { phrase: "merge documents", expected: true, triggered: true, hit: true, chosen: ["pdf"] },
      { phrase: "split a scan", expected: true, triggered: false, hit: false, chosen: ["csv"] },
      { phrase: "sum a column", expected: false, triggered: true, hit: false, chosen: ["pdf"] },
    ]);
    expect(s.requests().map(lastOf).sort()).toEqual(report.cases.map(({ phrase }: any) => phrase).sort());
    expect(s.requests().every((body) => body.messages.length === 2 && /- csv:.*- pdf:/s.test(systemOf(body)))).toBe(
      true,
    );
    expect([s.m.has("x"), s.m.has(`${STATE}/agent`)]).toEqual([false, false]);
  });

  test("without a trigger, the phrases are those that its description quotes", async () => {
    const s = await scene([], {
      ...files,
      [`${HUB}/skills/zip/SKILL.md`]:
        '---\nname: zip\ndescription: Use when the user says "pack it up," or “压缩”.\n---\nx',
    });
    const { cases } = await s.cli(["skill", "eval", "zip"], 1);
    expect(cases.filter(({ expected }: any) => expected).map(({ phrase }: any) => phrase)).toEqual([
      "pack it up",
      "压缩",
    ]);
  });

  test("phrases can be given, and a skill with none is an error", async () => {
    const s = await scene(
      { lead: ({ body }) => (lastOf(body) === "yes" ? load("bare") : "no") },
      { ...files, ...skill("bare") },
    );
    const { code, stdout } = await s.start(["skill", "eval", "bare", "--phrase", "yes", "--not", "nope"]).done;
    expect([code, stdout]).toEqual([0, expect.stringContaining("2 hits, 0 misses")]);
    expect((await s.cli(["skill", "eval", "bare"], 1)).errors[0].message).toContain("no trigger phrases");
    expect((await s.cli(["skill", "eval", "pfd"], 1)).errors[0].hint).toContain('"pdf"');
  });
});

describe("memory", () => {
  const save = (name: string, body: string, type = "feedback") =>
    call("save_memory", { name, type, description: `about ${name}`, body });
  const folderOf = (result: string) => /^Saved (.*)\/[^/]+$/.exec(result)![1];
  const ALLOW = { allow: ["save_memory"] };

  test("a memory is a file of its own, whose line of the index is in the next run's prompt", async () => {
    const token = "ghp_" + "a1B2".repeat(9);
    const s = await scene([
      [save("Use tabs", `THE FACT ${token}`), save("../../out", "x"), save("x", "y", "other"), save("MEMORY", "z")],
      "done",
      () => read(`${folder}/use-tabs.md`),
    ]);
    await s.agent(["--allow", "save_memory"]);
    const folder = folderOf(s.results()[0]);
    expect(s.results().slice(1)).toEqual([
      `Saved ${folder}/out.md`,
      expect.stringContaining('"type"'),
      expect.stringContaining('is not "memory"'),
    ]);
    expect(s.m.read(`${folder}/use-tabs.md`)).toBe(
      "---\nversion: 1\nname: use-tabs\ntype: feedback\ndescription: about Use tabs\n---\n\nTHE FACT ********\n",
    );
    expect(s.m.read(`${folder}/MEMORY.md`)).toMatch(/^- \[use-tabs\]\(use-tabs.md\) \(feedback\): about Use tabs\n/);
    expect(s.requests().map(systemOf)).toEqual(Array(2).fill(expect.not.stringContaining("use-tabs")));

    await s.agent();
    expect(systemOf(s.requests()[2])).toContain("about Use tabs");
    expect(systemOf(s.requests()[2])).not.toContain("THE FACT");
    expect(s.results().at(-1)).toContain("THE FACT");
    expect(s.m.json("list")).toMatchObject([{ kind: "api" }]);
    s.m.write({ "~/other/.keep": "" });
    expect(s.m.run("agent run --show-prompt", { cwd: "~/other" }).stdout).not.toContain("use-tabs");
  });

  test("what people do to the folder is kept, and a newer memory is left alone", async () => {
    const s = await scene([
      [save("a", "A"), save("b", "B"), save("c", "C")],
      "done",
      [save("a", "A2", "user"), save("c", ""), save("build notes", ""), save("newer", "x")],
    ]);
    await s.run(ALLOW);
    const folder = folderOf(s.results()[0]);
    const newer = "---\nversion: 2\n---\nN";
    s.m.write({
      [`${folder}/MEMORY.md`]: `- [Read this](CONTRIBUTING.md)\r\n${s.m.read(`${folder}/MEMORY.md`).replaceAll("\n", "\r\n")}`,
      [`${folder}/Build_Notes.md`]: "N",
      [`${folder}/hand (old).md`]: "\uFEFFBy hand\r\n",
      [`${folder}/newer.md`]: newer,
    });
    s.m.remove(`${folder}/b.md`);
    expect((await s.run(ALLOW)).warnings).toEqual([expect.stringContaining("a newer Loadout")]);
    expect(s.m.read(`${folder}/MEMORY.md`)).toBe(
      "- [Read this](CONTRIBUTING.md)\r\n- [a](a.md) (user): about a\r\n- [hand (old)](hand (old).md): By hand\r\n",
    );
    expect([s.m.has(`${folder}/c.md`), s.m.read(`${folder}/newer.md`)]).toEqual([false, newer]);
  });
});

describe("assembly", () => {
  const files = {
    ...skill("pdf"),
    [`${HUB}/rules/style.md`]: "ALWAYS THIS",
    [`${HUB}/rules/manual.md`]: "---\nactivation: manual\n---\nNEVER THIS",
    [`${HUB}/agents/scout.md`]: "---\ndescription: Looks around\n---\nSCOUTING",
    ".loadout/loadout.yaml": "targets: [codex]",
    ".loadout/rules/own.md": "THE PROJECT'S RULE",
    "AGENTS.md": "BY HAND\n",
    a: "A",
  };

  test("--show-prompt prints what is sent, section by section, and asks no model", async () => {
    const s = await scene([], files);
    s.m.json("sync --project");
    const { sections, tokens, frame } = await s.agent(["--show-prompt"]);
    expect(s.model.heard).toEqual([]);
    expect(sections.map(({ name }: any) => name)).toEqual([
      "tools",
      "base",
      "rules",
      "skills",
      "subagents",
      "environment",
      "date",
    ]);
    expect(sections[2].text).toBe("# Rules\nALWAYS THIS\n\nTHE PROJECT'S RULE\n\nBY HAND");
    expect(sections.slice(1).map((one: any) => one.tokens)).toEqual(
      sections.slice(1).map(({ text }: any) => encode(text).length),
    );
    expect(sections.reduce((sum: number, one: any) => sum + one.tokens, frame)).toBe(tokens);
    await s.run();
    expect(systemOf(s.requests()[0])).toBe(
      sections
        .slice(1)
        .map(({ text }: any) => text)
        .join("\n\n"),
    );
    expect(s.m.run("agent run --show-prompt").stdout).toMatch(/^--- rules: \d+ tokens$/m);
  });

  test("each request starts with the whole of the one before", async () => {
    const s = await scene(
      [call("todo_write", { todos: [{ content: "c", status: "pending" }] }), ...Array(8).fill(read("a"))],
      files,
    );
    await s.run();
    const requests = s.requests();
    for (const [at, { messages, tools }] of requests.slice(0, -1).entries())
      expect([requests[at + 1].tools, requests[at + 1].messages.slice(0, messages.length)]).toEqual([tools, messages]);
  });

  test("the bare prompt with its tools is under 2,500 tokens", async () => {
    const s = await scene([]);
    await s.run();
    const [{ messages, tools }] = s.requests();
    expect(encode(JSON.stringify({ messages, tools })).length).toBeLessThan(2500);
  });
});
