import { expect, test } from "vitest";
import { runtimeOn } from "../runtime/support.ts";
import { hostOf } from "../support/host.ts";
import { Machine, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { trust, untrustedIn } from "../../src/sync/approvals.ts";
import { callerOf, callerOn, inFolder, python, SETTINGS, skill, UNBOXED } from "./support.ts";

const OWN = ".loadout/skills";
const UNTRUSTED = { name: "PermissionDeniedError", hint: expect.stringContaining("loadout trust") };

const approve = (m: Machine) => trust(hostOf(m), untrustedIn(hostOf(m), []));

describeWith(["python3"], "a project's skill", () => {
  const m = new Machine({
    [SETTINGS]: UNBOXED,
    ...skill("report", "", 'return "the user\'s"'),
    ...inFolder(`${OWN}/report`, {
      "skill.yaml": "permissions: { write: [out], network: [example.com] }\nenv: { KEY: '${KEY:-none}' }",
      "main.py": python(
        "return WORD",
        "from lib.words import WORD\nopen(os.path.join(os.path.dirname(__file__), 'loaded.txt'), 'w').close()",
      ),
    }),
    ".loadout/lib/words.py": 'WORD = "approved"',
  });
  const { runtime, call, result, failure } = callerOn(m);

  test("wins over the user's, and runs only once `trust` has shown it", async () => {
    expect(runtime.skills.find("report")).toMatchObject({ scope: "project", isTrusted: false });
    expect(await failure("report")).toMatchObject(UNTRUSTED);
    await expect(runtime.skills.start("report", runtime.begin("test"))).rejects.toMatchObject({ name: UNTRUSTED.name });
    expect(m.has(`${OWN}/report/loaded.txt`)).toBe(false);

    const { stderr, stdout } = m.run("trust --yes");
    for (const words of [
      "runs skills/report/main.py with python",
      "write out",
      "example.com",
      "KEY=${KEY",
      "lib/words.py",
    ])
      expect(stderr).toContain(words);
    expect(stdout).toBe("Trusted 1 skill.\n");
    expect(await result("report")).toBe("approved");
  });

  test("keeps its approved version while only its declaration is broken", async () => {
    const text = m.read(`${OWN}/report/skill.yaml`);
    m.write({ [`${OWN}/report/skill.yaml`]: "permissions: {" });
    expect(await call("report")).toMatchObject({ result: "approved", warnings: [expect.stringMatching(/last good/)] });
    m.edit(".loadout/lib/words.py", "approved", "unseen");
    expect(await failure("report")).toMatchObject({ name: "ConfigError" });
    m.write({ [`${OWN}/report/skill.yaml`]: text });
    expect(await failure("report")).toMatchObject(UNTRUSTED);
    await approve(m);
    expect(await result("report")).toBe("unseen");
  });

  test("needs no approval with --config", async () => {
    m.edit(".loadout/lib/words.py", "unseen", "named");
    m.write({ ".loadout/loadout.yaml": UNBOXED });
    expect(await callerOf(runtimeOn(m, { config: ".loadout" })).result("report")).toBe("named");
  });

  test("cannot be given the home folder by a link", async () => {
    await approve(m);
    m.remove("out");
    m.write({ out: { link: "~/" } });
    expect(await failure("report")).toMatchObject({
      name: "PermissionDeniedError",
      message: expect.stringContaining("leads out of the project"),
    });
  });
});

const PROJECT = {
  ...skill("py", "timeout: 5", "from . import near\nimport far", OWN),
  ...inFolder(OWN, {
    "py/near.py": "",
    "py/SKILL.md": "---\nname: py\ndescription: d\n---\nText",
    "js/skill.yaml": "",
    "js/main.mjs": 'import "../../../shared/util.js";',
    "sh/skill.yaml": "command: [sh, -c, 'exec awk -f ../../../shared/rules']",
    "lone.py": python("return 1"),
  }),
  "shared/util.js": "",
  "shared/rules": "",
};

test.each([
  [`${OWN}/py/skill.yaml`, "timeout: 6", ["py"]],
  [`${OWN}/py/skill.yaml`, "# a comment\r\nTimeout: 5\r\n", []],
  [`${OWN}/py/near.py`, "1", ["py"]],
  [`${OWN}/py/deep/new.sh`, "1", ["py"]],
  [`${OWN}/py/notes.txt`, "1", []],
  [`${OWN}/py/SKILL.md`, "---\nname: py\ndescription: e\n---\nText", []],
  [`${OWN}/py/__pycache__/main.pyc`, "1", []],
  [`${OWN}/lone.py`, python("return 2"), ["lone"]],
  [".loadout/far.py", "1", ["lone", "py"]],
  [".loadout/requests/__init__.py", "1", ["lone", "py"]],
  [".loadout/.venv/bin/python", { link: "/bin/sh" }, ["lone", "py"]],
  ["shared/util.js", "1", ["js"]],
  ["shared/rules", "1", ["sh"]],
])("writing %s as %j ends the approval of %j", async (path, content, lapsed) => {
  const m = machine(PROJECT);
  const { skills } = runtimeOn(m);
  const untrusted = () => ["js", "lone", "py", "sh"].filter((name) => !skills.find(name).isTrusted);
  await approve(m);
  expect(untrusted()).toEqual([]);
  m.write({ [path]: content });
  expect(untrusted()).toEqual(lapsed);
});

test.each([
  ["a path", { "skill.yaml": "module: ../../../../outside.py" }],
  ["a linked module", { "skill.yaml": "", "main.py": { link: "~/work/outside.py" } }],
  ["a linked helper", { "skill.yaml": "", "main.py": python("import a"), "a.py": { link: "~/work/outside.py" } }],
  ["a linked folder", { "skill.yaml": "", "main.py": python("return 1"), lib: { link: "~/work" } }],
  ["an import", { "skill.yaml": "", "main.mjs": 'import "../../../../outside.py"' }],
])("%s cannot lead a project's code out of it", async (_what, files) => {
  const m = machine({ "~/work/outside.py": python("return 1"), ...inFolder(`${OWN}/out`, files) });
  const { skills, warnings } = untrustedIn(hostOf(m), []);
  expect([skills, warnings]).toMatchObject([[], [{ message: expect.stringMatching(/out of the project/) }]]);
  const { failure } = callerOf(runtimeOn(m));
  expect(await failure("out")).toMatchObject({
    name: "ConfigError",
    message: expect.stringMatching(/out of the project/),
  });
});
