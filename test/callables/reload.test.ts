import { expect, test } from "vitest";
import { Runtime } from "../../src/runtime/runtime.ts";
import { until } from "../gateway/support.ts";
import { hostOf } from "../support/host.ts";
import { Machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { callerOf, callerOn, inFolder, python, skill, SKILLS } from "./support.ts";

const USES_HELPER = [
  'if given.get("exit"): os._exit(1)',
  'return [helper.WORD, open(os.path.join(os.path.dirname(__file__), "data.txt")).read(), self.config["n"]]',
].join("\n");
const WAITS = `import time
if "wait" in given:
    open(os.path.join(given["wait"], "started"), "w").close()
    while not os.path.exists(os.path.join(given["wait"], "go")): time.sleep(0.01)
return "old"`;
const script = (word: string) => `while read -r line; do
  id=$(printf %s "$line" | sed 's/.*"id":\\([^,}]*\\).*/\\1/')
  echo "{\\"jsonrpc\\":\\"2.0\\",\\"id\\":$id,\\"result\\":\\"${word}\\"}"
done
`;

// These run in the sandbox where there is one, since it has to let a skill read the copy of its code.
describeWith(["python3"], "an edit", () => {
  const m = new Machine({
    "out/.keep": "",
    "~/.loadout/lib/helper.py": 'WORD = "one"',
    ...skill("waits", "permissions: { write: [out] }", WAITS),
    ...inFolder(SKILLS, {
      "py/skill.yaml": "config: { n: 1 }",
      "py/main.py": python(USES_HELPER, "from lib import helper"),
      "py/data.txt": "data",
      "js/skill.yaml": "",
      "js/main.mjs":
        'import { Skill } from "loadout/skill"; import word from "word"; import end from "./end.mjs";\nexport default class extends Skill { execute() { return word + end; } }',
      "js/end.mjs": 'export default "!";',
      "node_modules/word/index.js": 'module.exports = "js";',
      "sh/skill.yaml": "command: [sh, run.sh]",
      "sh/run.sh": script("one"),
      "lone.py": python("return 1"),
      "lazy/skill.yaml": "",
      "lazy/main.py": python("import late\nreturn late.N"),
      "lazy/late.py": "N = 2",
      "needy/skill.yaml": "",
      "needy/main.py": python("return 3"),
      "never.py": python("return ("),
    }),
  });
  const { runtime, call, result, failure } = callerOn(m);
  const kept = (value: unknown, words: string) => ({
    result: value,
    warnings: expect.arrayContaining([expect.stringMatching(new RegExp(`keeps its last good version.*${words}`))]),
  });

  test("of imported code or of the declaration holds from the next call", async () => {
    expect(await result("py")).toEqual(["one", "data", 1]);
    m.edit("~/.loadout/lib/helper.py", "one", "two");
    m.edit(`${SKILLS}/py/skill.yaml`, "1", "2");
    expect(await result("py")).toEqual(["two", "data", 2]);
    m.edit("~/.loadout/lib/helper.py", "two", "six");
    expect(await result("py")).toEqual(["six", "data", 2]);
    await until(() => expect(runtime.shared.hosts.size).toBe(1));
  });

  test("that is broken leaves the last good version, also for a new process and another caller", async () => {
    const good = ["six", "data", 2];
    m.write({ "~/.loadout/lib/helper.py": "WORD = (" });
    expect(await call("py")).toMatchObject(kept(good, "helper.py:1"));
    await failure("py", { exit: true });
    m.write({ "~/.loadout/lib/helper.py": "import not_installed" });
    expect(await call("py")).toMatchObject(kept(good, "not_installed"));
    m.write({ [`${SKILLS}/py/skill.yaml`]: "config: { n: 3" });
    const elsewhere = new Runtime(runtime.shared, hostOf(m), {});
    expect(await callerOf(elsewhere).call("py")).toMatchObject(kept(good, "skill.yaml:1"));
    elsewhere.close();
    expect(runtime.skills.list().skills.map(({ name }) => name)).toContain("py");

    m.write({ "~/.loadout/lib/helper.py": 'WORD = "ten"', [`${SKILLS}/py/skill.yaml`]: "config: { n: 3 }" });
    const mended = await call("py");
    expect([mended.result, mended.warnings.join()]).toEqual([
      ["ten", "data", 3],
      expect.not.stringMatching(/last good/),
    ]);
  });

  test.each([
    ["js", "js/end.mjs", "export default (", "js!"],
    ["sh", "sh/run.sh", "while ((", "one"],
    ["lone", "lone.py", "clas Main(", 1],
    ["lazy", "lazy/late.py", "N = (", 2],
    ["needy", "needy/skill.yaml", "dependencies: [mcp://typo]", 3],
  ])("that breaks %s leaves its last good version", async (name, file, text, value) => {
    expect(await result(name)).toBe(value);
    m.write({ [`${SKILLS}/${file}`]: text });
    expect(await call(name)).toMatchObject(kept(value, ""));
  });

  test("that mends a subprocess holds, and a skill that never loaded or is deleted fails", async () => {
    m.write({ [`${SKILLS}/sh/run.sh`]: script("two") });
    expect(await result("sh")).toBe("two");
    expect((await failure("never")).path).toBe(m.path(`${SKILLS}/never.py`));
    m.remove(`${SKILLS}/lone.py`);
    expect(await failure("lone")).toMatchObject({ name: "NotFoundError" });
  });

  test("lets a running call finish on the old version", async () => {
    const running = result("waits", { wait: m.path("out") });
    await until(() => expect(m.has("out/started")).toBe(true));
    m.edit(`${SKILLS}/waits/main.py`, '"old"', '"new"');
    expect(await result("waits")).toBe("new");
    m.write({ "out/go": "" });
    expect(await running).toBe("old");
  });
});
