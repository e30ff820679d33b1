import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { strictYaml } from "../../src/library/lint/strict-yaml.ts";
import { readYaml } from "../../src/system/edit/yaml.ts";
import { attempt } from "../../src/system/errors.ts";
import { brief, fine, type Found, page, withHub } from "./helpers.ts";

const at = (name: string) => `~/.loadout/skills/${name}/SKILL.md`;

test("row 20: an unquoted colon is reported with its file and line, and --fix quotes it", () => {
  const text =
    "---\nname: ship\ndescription: Use for: releases, tags and notes. Not for hotfixes. # short\n---\nShip.\n";
  const m = withHub({ "skills/ship/SKILL.md": text }, "claude-code, pi");
  expect(m.json("lint", 1)).toMatchObject([
    {
      severity: "error",
      path: m.path(at("ship")),
      line: 3,
      message: expect.stringMatching(/not strict YAML.* pi will skip/i),
      hint: expect.stringContaining("lint --fix"),
    },
  ]);
  expect(brief(m.json("lint --targets claude-code"))).toEqual(["warning loose-yaml skill/ship:3"]);
  expect(m.json("lint --fix")).toMatchObject([{ rule: "loose-yaml", line: 3, fixed: true }]);
  expect(m.read(at("ship"))).toBe(text.replace("Use", '"Use').replace(" # short", '" # short'));
  expect(m.json("sync").losses).toEqual([]);
});

test("row 21: a BOM and a long description name each client that refuses them, and --fix keeps the CRLF", () => {
  const crlf = page("marked").replaceAll("\n", "\r\n");
  const sized = (name: string, length: number) => page(name, "", "Do it.", fine(name).padEnd(length, "."));
  const m = withHub(
    {
      "skills/marked/SKILL.md": `\uFEFF${crlf}`,
      "skills/over/SKILL.md": sized("over", 1025),
      "skills/full/SKILL.md": sized("full", 1024),
    },
    "claude-code, codex, copilot-cli, pi",
  );
  const findings = m.json("lint", 1);
  expect(brief(findings)).toEqual(["error bom skill/marked:1", "error long-description skill/over:3"]);
  expect(findings[0].message).toMatch(/Codex and pi will skip/i);
  expect(findings[1].message).toMatch(/1025 characters.*Copilot CLI will skip/);
  const { code, stdout } = m.run("lint --fix");
  expect(stdout).toMatch(/^fixed .*marked.*:1: removed the byte-order mark[^]*^error .*over[^]*1 error left\.$/m);
  expect(code).toBe(1);
  expect(m.read(at("marked"))).toBe(crlf);
  expect(m.read(at("over"))).toBe(sized("over", 1025));
});

test("--fix changes only the bytes at fault, once, and undo takes it all back", () => {
  const cases: Record<string, [before: string, after: string]> = {
    all: [
      '\uFEFF\r\n---\r\n# mine\r\nname:   wrong  # why\r\ndescription: Use when: a "b"\r\n  isn\'t c\r\nmetadata:\r\n\tauthor: me\r\n---\r\n\tBody: x ',
      "---\r\n# mine\r\nname:   all  # why\r\ndescription: 'Use when: a \"b\"\r\n  isn''t c'\r\nmetadata:\r\n author: me\r\n---\r\n\tBody: x ",
    ],
    nameless: [
      "---\r\ndescription: D\r\n# end\n---\r\nx\n",
      "---\r\ndescription: D\r\nname: nameless\r\n# end\n---\r\nx\n",
    ],
    blank: ["---\nname:\ndescription: D\n---\nx\n", "---\nname: blank\ndescription: D\n---\nx\n"],
    capitals: ["---\nName: capitals\nDescription: D\n---\nx\n", "---\nname: capitals\ndescription: D\n---\nx\n"],
    title: ["---\nname: My Title\ndescription: D\n---\nx\n", "---\nname: title\ndescription: D\n---\nx\n"],
    "2024": ["---\nname: x\ndescription: D\n---\nx\n", '---\nname: "2024"\ndescription: D\n---\nx\n'],
  };
  const m = withHub({
    ...Object.fromEntries(
      Object.entries(cases).map(([name, [text]]) => [`skills/${name}/SKILL.md`, { text, mode: 0o640 }]),
    ),
    "rules/ts.md": "---\nglobs: [*.ts, src/**]\n---\nBe strict.\n",
  });
  const before = m.snapshot("~", { skip: ["~/.local"] });
  m.json("lint --fix");
  for (const [name, [, after]] of Object.entries(cases)) expect(m.read(at(name)), name).toBe(after);
  expect(m.read("~/.loadout/rules/ts.md")).toBe('---\nglobs: ["*.ts", src/**]\n---\nBe strict.\n');
  expect(m.mode(at("all"))).toBe(0o640);
  expect(m.json("lint --fix").filter(({ fixed }: Found) => fixed)).toEqual([]);
  expect(m.json("undo").undone).toMatchObject([{ command: "lint --fix" }]);
  expect(m.snapshot("~", { skip: ["~/.local"] })).toEqual(before);
});

test("a folder gives way to the name only if it is no valid name itself, and can move whole", () => {
  const m = withHub({
    "skills/My_Tool/SKILL.md": `\uFEFF${page("my-tool")}`,
    "skills/My_Tool/scripts/run.sh": { text: "#!/bin/sh\n", mode: 0o755 },
    "skills/Has_Env/SKILL.md": page("has-env"),
    "skills/Has_Env/.env": "A=1\n",
    "skills/Taken_/SKILL.md": page("taken", "", "Do it.", fine("other")),
    "skills/taken/SKILL.md": page("taken"),
  });
  const before = m.snapshot("~/.loadout");
  expect(brief(m.json("lint --fix skill/My_Tool"))).toEqual([
    "info bom skill/My_Tool:1",
    "info name-mismatch skill/My_Tool:2",
  ]);
  expect(m.has("~/.loadout/skills/My_Tool")).toBe(false);
  expect(m.read(at("my-tool"))).toBe(page("my-tool"));
  expect(m.mode("~/.loadout/skills/my-tool/scripts/run.sh")).toBe(0o755);
  const left = m.json("lint --fix").filter(({ rule }: Found) => rule === "name-mismatch");
  expect(brief(left)).toEqual(["warning name-mismatch skill/Has_Env:2", "warning name-mismatch skill/Taken_:2"]);
  m.json("undo");
  expect(m.snapshot("~/.loadout")).toEqual(before);
});

test("loose YAML that the hub can read becomes strict YAML of the same meaning", () => {
  const pieces = ["Use", ": ", '"', "'", "\\", "*", "@", "[a]", "{b}", " ", "当", "\n  ", "\n\n  ", "x", " # c", ","];
  const value = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));
  let mended = 0;
  const property = fc.property(value, fc.constantFrom("\n", "\r\n"), (text, end) => {
    const header = `name: a\ndescription: ${text}\nlicense: MIT\n`.replaceAll("\n", end);
    const read = attempt([], "", () => readYaml(header));
    if (!read?.repairs.length) return;
    mended += 1;
    expect(parse(strictYaml(header))).toEqual(read.value);
  });
  fc.assert(property, { seed: 20, numRuns: 800 });
  expect(mended).toBeGreaterThan(100);
});

test("a # in a description is kept by --fix, or pointed out where YAML cuts there", () => {
  const [loose, cut] = ["Triage: fixes issue #12", "Fixes issue #12"].map(
    (start) => `${start} and the like. Use when a bug is filed. Not for features.`,
  );
  const m = withHub({
    "skills/a/SKILL.md": page("a", "", "Do it.", loose),
    "skills/b/SKILL.md": page("b", "", "Do it.", cut),
  });
  expect(brief(m.json("lint --fix").filter(({ fixed }) => !fixed))).toEqual(["warning cut-description skill/b:3"]);
  expect(m.read("~/.loadout/skills/a/SKILL.md")).toBe(page("a", "", "Do it.", `"${loose}"`));
});
