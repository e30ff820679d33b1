import { CLI, ROOT } from "./root.mjs";
import { runMainJob } from "./sample/main-job.mjs";
import { ensureBuilt } from "./setup/built.mjs";
import { run } from "./setup/run.mjs";

const ON_YOUR_OWN = `This runs on a sample machine, and does not touch your own files. To do the same on this one:

  npm start -- cost                  see what your tools send with every request
  npm start -- optimize --dry-run    see what could be saved
  npm start -- adopt --dry-run       see what would be taken into ~/.loadout
  npm start -- adopt                 take it
  npm start -- diff                  see what a sync would write
  npm start -- sync                  write it
  npm start -- undo                  take the last run back
  npm start -- ui                    do all of it in the app; with --demo, on the sample machine

For a \`loadout\` command that works in any project, run \`npm install --global .\` in ${ROOT}
`;

const args = process.argv.slice(2);
const loadout = [process.execPath, CLI];

ensureBuilt();
if (args[0] === "ui" && args.includes("--demo")) await (await import("./sample/show-demo.mjs")).showDemo(args.slice(1));
else if (args.length > 0) process.exitCode = run([...loadout, ...args], { cwd: process.env.INIT_CWD ?? process.cwd() });
else {
  console.log(ON_YOUR_OWN);
  if (runMainJob(loadout)) console.log("\n`npm start -- cost` shows your own bill.");
  else process.exitCode = 1;
}
