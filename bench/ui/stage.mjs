import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI } from "../../scripts/root.mjs";
import { makeSkills, writeFiles } from "../skills.mjs";

const TARGETS = "claude-code, codex, cursor, gemini-cli, opencode";

/** A throwaway home whose hub has this many skills, synced to five tools. */
export function stage(skills) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "loadout-bench-")));
  const state = join(home, "state");
  const env = { HOME: home, LOADOUT_STATE: state, LOADOUT_KEYCHAIN: "off", PATH: process.env.PATH };
  const run = (...args) =>
    execFileSync(process.execPath, [CLI, ...args], { cwd: home, env, stdio: "pipe", maxBuffer: Infinity });
  writeFiles(join(home, ".loadout/skills"), makeSkills(skills));
  writeFileSync(join(home, ".loadout/loadout.yaml"), `targets: [${TARGETS}]\n`);
  run("sync");
  return {
    skills,
    env,
    cwd: home,
    link: () => JSON.parse(run("ui", "--json")).url,
    daemon: () => JSON.parse(readFileSync(join(state, "daemon/daemon.json"), "utf8")).pid,
    /** No daemon runs, and nothing has been searched yet. */
    coolDown() {
      run("stop");
      rmSync(join(state, "search"), { recursive: true, force: true });
    },
    remove() {
      run("stop");
      rmSync(home, { recursive: true, force: true });
    },
  };
}
