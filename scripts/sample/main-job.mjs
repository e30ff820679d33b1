import { spawnSync } from "node:child_process";
import { snapshot } from "../snapshot.mjs";
import {
  allAsItWas,
  everyToolReached,
  Failure,
  originalsKept,
  originalsUntouched,
  serverBecameSkill,
  tokenNotCopied,
} from "./checks.mjs";
import { FILES, PROJECT } from "./files.mjs";
import { createSampleMachine } from "./machine.mjs";

const MAIN_TOOLS = "claude-code,codex,gemini-cli,opencode,qwen-code,copilot-cli,pi,cursor,github-copilot";

const STEPS = [
  { why: "Gather what the tools hold into one hub.", args: ["adopt"], checks: [originalsUntouched] },
  { why: "Give the project a hub of its own.", args: ["adopt", "--project"], checks: [originalsUntouched] },
  {
    why: "Write both hubs to nine tools. What a tool cannot express is listed as a loss.",
    args: ["sync", "--targets", MAIN_TOOLS],
    checks: [everyToolReached, originalsKept, tokenNotCopied],
  },
  { why: "Take all of it back.", args: ["undo", "--all"], checks: [allAsItWas] },
  {
    why: "See what it all adds to every request, and how often it was used. This needs no hub.",
    args: ["cost", "--targets", "claude-code,gemini-cli"],
    checks: [allAsItWas],
  },
  { why: "Apply the recommended advice.", args: ["optimize", "--yes"], checks: [serverBecameSkill, tokenNotCopied] },
  { args: ["undo"], checks: [(before, after) => `after one \`loadout undo\`, ${allAsItWas(before, after)}`] },
];

/**
 * Adopts, syncs, undoes, bills and optimizes on the sample machine, checking each step and showing those with a `why`.
 * `loadout` is the command that starts the CLI. Returns whether everything held.
 */
export function runMainJob([program, ...leading], { print = console.log, output = "inherit" } = {}) {
  const machine = createSampleMachine();
  const { TERM, NO_COLOR } = process.env;
  const options = { cwd: machine.project, env: { ...machine.env, TERM, NO_COLOR }, stdio: ["ignore", output, output] };
  try {
    print(`A sample home folder, in ${machine.home}:\n`);
    for (const name of Object.keys(FILES).toSorted()) print(`  ~/${name}`);
    print(`\nIt also has a month of made-up transcripts. The commands run in ~/${PROJECT}.`);
    const before = snapshot(machine.home);
    for (const { why, args, checks } of STEPS) {
      if (why) print(`\n# ${why}\n$ loadout ${args.join(" ")}`);
      const { status, signal, error } = spawnSync(
        program,
        [...leading, ...args],
        why ? options : { ...options, stdio: "ignore" },
      );
      if (status !== 0)
        throw new Failure(error?.message ?? `the command ended with ${signal ?? `exit code ${status}`}`);
      const after = snapshot(machine.home);
      for (const check of checks) print(`Checked: ${check(before, after)}.`);
    }
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    print(`FAILED: ${error.message}`);
    return false;
  } finally {
    machine.remove();
  }
}
