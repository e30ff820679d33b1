import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { FILES, PROJECT } from "./files.mjs";
import { daysAgo, transcripts } from "./transcripts.mjs";

/**
 * Lays the sample out in a temporary folder. Nothing in `env` leads to the real home or its settings.
 * `more` gives the files beside the tools' own, for the project's path.
 */
export function createSampleMachine(more = transcripts) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "loadout-sample-")));
  const home = join(root, "home");
  const project = join(home, PROJECT);
  // The undo history outlives an undo, so it is kept beside the home folder that has to come back unchanged.
  const state = join(root, "state");
  const env = { HOME: home, USERPROFILE: home, LOADOUT_STATE: state, PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };

  for (const [name, content] of Object.entries({ ...FILES, ...more(project) })) {
    const { text, mode = 0o644 } = typeof content === "string" ? { text: content } : content;
    const path = join(home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    chmodSync(path, mode);
    if (name in FILES) utimesSync(path, daysAgo(90), daysAgo(90));
  }
  execFileSync("git", ["init", "--quiet"], { cwd: project, env, stdio: "pipe" });

  return { root, home, project, state, env, remove: () => rmSync(root, { recursive: true, force: true }) };
}
