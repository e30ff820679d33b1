import { expect, test } from "vitest";
import { TOKEN } from "../../scripts/sample/files.mjs";
import { runMainJob } from "../../scripts/sample/main-job.mjs";
import { CLI } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

/** Runs the main job with a shell script in Loadout's place, in which `loadout` is the real thing. */
function mainJobWith(script: string) {
  const lines: string[] = [];
  const wrapper = `node=$0 cli=$1; shift; loadout() { "$node" "$cli" "$@"; }; ${script}`;
  const print = (line: string) => lines.push(line);
  const passed = runMainJob(["sh", "-c", wrapper, process.execPath, CLI], { print, output: "ignore" });
  return { passed, last: lines.at(-1) };
}

const after = (command: string, harm: string) => `loadout "$@" && if [ "$1" = ${command} ]; then ${harm}; fi`;

describeWith(["git"], "the main job on the sample machine", () => {
  test("passes", () => {
    expect(mainJobWith('loadout "$@"')).toEqual({ passed: true, last: expect.stringContaining("is as it was") });
  });

  test.each([
    ["exits with an error", "exit 3", "exit code 3"],
    ["does nothing", "true", "did not get the other tools' items: Claude Code, Codex"],
    ["edits an original", after("adopt", "echo >> ~/.claude/CLAUDE.md"), "changed: .claude/CLAUDE.md"],
    [
      "drops a comment",
      after("sync", 'kept=$(tail -n +2 ~/.codex/config.toml); echo "$kept" > ~/.codex/config.toml'),
      "not kept as written: .codex/config.toml",
    ],
    ["changes a mode", after("sync", "chmod 644 ~/.claude.json"), "not kept as written: .claude.json"],
    ["copies the token", after("sync", `echo ${TOKEN} > ~/.qwen/leak`), "the token was copied to: .qwen/leak"],
    ["does not optimize", '[ "$1" = optimize ] || loadout "$@"', "the idle server is still in: .claude.json"],
    ["leaves a folder behind", after("undo", "mkdir ~/.qwen"), "not as it was: .qwen"],
  ])("fails if Loadout %s", (_, script, complaint) => {
    expect(mainJobWith(script)).toEqual({ passed: false, last: expect.stringContaining(complaint) });
  });
});
