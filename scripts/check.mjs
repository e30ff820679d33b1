import { join } from "node:path";
import { importProblems } from "./check/imports.mjs";
import { ROOT } from "./root.mjs";
import { ensureTools, tool } from "./setup/packages.mjs";
import { run } from "./setup/run.mjs";

const passes = (...command) => run(tool(...command)) === 0;
const lint = (...args) => passes("oxlint/bin/oxlint", "--deny-warnings", ...args);

const CHECKS = {
  format: () => passes("oxfmt/bin/oxfmt", "--check"),
  "lint of the source": () => lint("--type-aware", "src", "ui"),
  "lint of the rest": () => lint("test", "scripts", "bench", "examples"),
  types: () => passes("typescript/bin/tsc"),
  "types of the app": () => passes("typescript/bin/tsc", "--project", "ui"),
  "import direction": () => {
    const problems = importProblems(join(ROOT, "src"));
    for (const problem of problems) console.log(problem);
    return problems.length === 0;
  },
};

ensureTools();
const failed = [];
for (const [name, check] of Object.entries(CHECKS)) {
  console.log(`\n== ${name}`);
  if (!check()) failed.push(name);
}
console.log(failed.length > 0 ? `\nFailed: ${failed.join(", ")}.` : "\nAll checks passed.");
process.exitCode = failed.length > 0 ? 1 : 0;
