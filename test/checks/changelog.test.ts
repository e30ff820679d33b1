import { execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const SCRIPT = fileURLToPath(new URL("../../skills/changelog/scripts/changelog.mjs", import.meta.url));

function repository() {
  const m = machine();
  m.env.GIT_COMMITTER_DATE = "2030-01-02T12:00:00Z";
  m.git("init");
  let count = 0;
  const commit = (message: string, folder = "src") => {
    m.write({ [`${folder}/${(count += 1)}`]: "x", "~/message": message });
    m.git(`add ${folder}`);
    m.git(`commit -F ${m.path("~/message")}`);
  };
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [SCRIPT, ...args], { cwd: m.project, env: m.env, encoding: "utf8" });
  const plain = (text: string) => text.replace(/ \([\da-f]{7}\)/g, "");
  const entries = (...args: string[]) =>
    plain(run(...args).stdout)
      .split("\n")
      .filter(Boolean);
  return { m, commit, run, plain, entries };
}

describeWith(["git"], "the changelog skill's script", () => {
  test("groups by tag and type, with breaking changes first, and takes ranges", () => {
    const { m, commit, run, entries } = repository();
    commit("feat: start");
    m.git("tag -a v1.0.0 -m first");
    commit("fix(api): take <b> and `a<b`");
    commit("chore: tidy");
    commit("Parser: 支持中文");
    m.git("tag v1.0.1");
    m.git("tag nightly");
    commit("feat(cli)!: drop --old");
    commit("refactor: move config\n\nBREAKING CHANGE: rename\nyour file.\nRefs: 4");
    commit("feat: a mistake");
    m.git("revert --no-edit HEAD");
    const patch = [
      "## 1.0.1 - 2030-01-02",
      "### Fixed",
      "- **api:** take \\<b> and `a<b`",
      "### Other changes",
      "- Parser: 支持中文",
    ];
    const pending = [
      "## Unreleased",
      "### Breaking changes",
      "- move config: rename your file.",
      "- **cli:** drop --old",
    ];
    expect(entries()).toEqual([...pending, ...patch, "## 1.0.0 - 2030-01-02", "### Added", "- start"]);
    expect(entries("--unreleased")).toEqual(pending);
    expect(entries("v1.0.0..v1.0.1", "--all-types")).toEqual([...patch, "### Maintenance", "- tidy"]);
    expect(JSON.parse(run("v1.0.1..", "--json").stdout)).toMatchObject({ last: "1.0.1", next: "2.0.0" });
  });

  test("a merged branch counts for the release that first has it, and a package has its own tags", () => {
    const { m, commit, entries } = repository();
    commit("feat: api", "api");
    m.git("checkout -b side");
    commit("fix: early, merged late", "api");
    m.git("checkout main");
    commit("feat: site", "site");
    m.git("tag api@0.1.0");
    m.git("merge --no-edit side");
    expect(entries("--path", "api", "--tag-prefix", "api@")).toEqual([
      "## Unreleased",
      "### Fixed",
      "- early, merged late",
      "## 0.1.0 - 2030-01-02",
      "### Added",
      "- api",
    ]);
  });

  test("--update only adds, keeps hand-written text and line ends, and turns Unreleased into the release", () => {
    const { m, commit, run, plain } = repository();
    commit("feat: start");
    m.git("tag v1.0.0");
    commit("fix: one");
    commit("feat: two");
    const file = (...lines: string[]) => `\uFEFF${lines.join("\r\n")}\r\n`;
    const head = ["# History", "", "By hand.", ""];
    const foot = ["", "## [1.0.0] - long ago", "", "In my words.", "", "[1.0.0]: https://example.com"];
    m.write({ "CHANGELOG.md": file(...head, "## [Unreleased]", "", "### Fixed", "", "- Mine", ...foot) });
    const update = (...args: string[]) => (run("--update", "CHANGELOG.md", ...args), plain(m.read("CHANGELOG.md")));
    const body = ["", "### Fixed", "", "- one", "- Mine", "", "### Added", "", "- two"];
    expect(update()).toBe(file(...head, "## [Unreleased]", ...body, ...foot));

    m.edit("CHANGELOG.md", "- two", "- Two, reworded");
    body[8] = "- Two, reworded";
    expect(run("--update", "CHANGELOG.md").stderr).toContain("up to date");
    m.git("tag v1.1.0");
    commit("fix: three");
    const released = ["## 1.1.1 - 2030-02-03", "", "### Fixed", "", "- three", "", "## 1.1.0 - 2030-01-02"];
    expect(update("--release", "v1.1.1", "--date", "2030-02-03")).toBe(file(...head, ...released, ...body, ...foot));
  });

  test("--update starts a file, and bad input gets one clear line", () => {
    const { m, commit, run, plain } = repository();
    commit("feat: start");
    run("--update", "CHANGELOG.md");
    expect(plain(m.read("CHANGELOG.md"))).toBe("# Changelog\n\n## Unreleased\n\n### Added\n\n- start\n");
    m.write({ "old.md": Buffer.from("caf\xe9", "latin1") });
    for (const args of [["v9..v10"], ["--release", "soon"], ["--update", "old.md"], ["--", "--output=written"]])
      expect(run(...args)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(/^error: .*\n$/) });
    expect(m.has("written")).toBe(false);
    expect(run("--nope").status).toBe(2);
  });

  test("every flag that the skill names is one of the script's", () => {
    const help = execFileSync(process.execPath, [SCRIPT, "--help"], { encoding: "utf8" });
    const named = machine()
      .read(SCRIPT.replace("scripts/changelog.mjs", "SKILL.md"))
      .match(/--[a-z-]*[a-z]/g);
    for (const flag of named!) expect(help).toContain(`  ${flag} `);
  });
});
