import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../root.mjs";
import { hasBytecode } from "./bytecode.mjs";
import { ensureTools, tool } from "./packages.mjs";
import { runStep } from "./run.mjs";

const BUNDLES = ["dist/loadout.cjs", "dist/main.cjs"];
/** The build writes this file last, so its time is that of the last build that finished. */
const LAST_OUTPUT = "dist/THIRD-PARTY-LICENSES.txt";
const PAGE = "dist/ui/index.html";
const BUILD_FILES = [
  "tsconfig.json",
  ...["build", "setup/bytecode", "setup/skill-sdk", "vocabularies/extract"].map((name) => `scripts/${name}.mjs`),
];
const PACKAGES = ["package.json", "package-lock.json"];

const statsIn = (root, path) => statSync(join(root, path), { throwIfNoEntry: false });

function isNewer(root, output, folder, files) {
  const built = statsIn(root, output)?.mtimeMs;
  if (built === undefined) return false;
  // Folders count too: a deleted file shows only in its folder's time.
  const sources = readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path));
  return [...PACKAGES, ...files, folder, ...sources].every((path) => statsIn(root, path)?.mtimeMs < built);
}

export const isBuilt = (root) =>
  BUNDLES.every((path) => statsIn(root, path)) && isNewer(root, LAST_OUTPUT, "src", BUILD_FILES);

export function ensureBuilt() {
  ensureTools();
  if (!isBuilt(ROOT) || !hasBytecode(join(ROOT, "dist"))) {
    console.error("Building...");
    runStep([process.execPath, "scripts/build.mjs"]);
  }
  if (isNewer(ROOT, PAGE, "ui", [])) return;
  console.error("Building the app...");
  const env = { ...process.env, NODE_ENV: "production" };
  runStep(tool("vite/bin/vite.js", "build", "ui", "--configLoader", "native"), { env });
}
