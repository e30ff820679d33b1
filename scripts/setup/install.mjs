import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { runStep } from "./run.mjs";

const UNFINISHED = ".install-unfinished";

const readJson = (...path) => (existsSync(join(...path)) ? JSON.parse(readFileSync(join(...path), "utf8")) : undefined);

/** Whether `node_modules` holds the versions that the folder's manifest and lock file pin. */
export function isInstalled(folder) {
  if (existsSync(join(folder, UNFINISHED))) return false;
  const { dependencies, devDependencies } = readJson(folder, "package.json");
  const direct = Object.entries({ ...dependencies, ...devDependencies });
  const locked = Object.entries(readJson(folder, "package-lock.json")?.packages ?? {});
  return [
    ...direct.map(([name, version]) => [`node_modules/${name}`, version]),
    ...locked.filter(([path, { optional }]) => path && !optional).map(([path, { version }]) => [path, version]),
  ].every(([path, version]) => readJson(folder, path, "package.json")?.version === version);
}

function npm(args, cwd) {
  const script = process.env.npm_execpath ?? "";
  const command = basename(script) === "npm-cli.js" ? [process.execPath, script] : ["npm"];
  // The npm that started this script hands its flags down. Those of `install -g` or `pack --dry-run` do not apply here,
  // and `--silent` would hide why an install failed.
  const overrides = ["--global=false", "--location=project", "--dry-run=false", "--loglevel=error"];
  runStep([...command, ...args, ...overrides], { cwd });
}

/** Installs a folder's packages unless they are there. Only the packages in `withScripts` get to run install scripts. */
export function ensureInstalled(name, folder, withScripts = []) {
  if (isInstalled(folder)) return;
  console.error(`Installing ${name}...`);
  // Beside node_modules, since `npm ci` empties that.
  writeFileSync(join(folder, UNFINISHED), "");
  const install = existsSync(join(folder, "package-lock.json")) ? ["ci"] : ["install", "--no-package-lock"];
  // `--include` wins over NODE_ENV=production. Native binaries come as optional packages.
  npm([...install, "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"], folder);
  if (withScripts.length > 0) npm(["rebuild", ...withScripts, "--ignore-scripts=false"], folder);
  rmSync(join(folder, UNFINISHED), { force: true });
}

/** What npm needs of this machine to reach its registry from a throwaway home. */
export const npmVariables = () => ({
  npm_config_userconfig: `${process.env.HOME}/.npmrc`,
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(?:npm_config_(?:registry|cafile|userconfig)|https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name),
    ),
  ),
});
