import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { attempt } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { follow, namesInFolder } from "../../system/looking.ts";
import { isWithin } from "../../system/paths.ts";
import { findCommand } from "../../system/which.ts";

/** Not the whole prefix, which can be `~/.local` or `~/.cargo`, with a login in it. */
const PARTS = ["bin", "lib", "lib64", "libexec", "ssl", "conda-meta", "pyvenv.cfg", "Python", "Resources"];
/** Those of pyenv, rbenv and asdf. */
const MANAGER_PARTS = ["shims", "bin", "lib", "libexec", "versions", "version", "installs", "plugins", "pyenv.d"];

const textOf = (path: string) => attempt([], path, () => readFileSync(path, "utf8")) ?? "";

export const isShim = (program: string) => basename(dirname(program)) === "shims";

/** The program that a script's first line names. */
function interpreterOf(host: Host, script: string): string | undefined {
  const start = Buffer.alloc(256);
  attempt([], script, () => {
    const file = openSync(script, "r");
    try {
      readSync(file, start);
    } finally {
      closeSync(file);
    }
  });
  const name = /^#!\s*(?:\S*\/env\s+(?:-S\s*)?)?([^\s\0]+)/.exec(start.toString())?.[1];
  return name && findCommand(host, name);
}

/** The folders that `.pth` files add, as an editable install does. Nothing in them is run. */
function editableFolders(prefix: string): string[] {
  const versions = namesInFolder(join(prefix, "lib")).filter((name) => name.startsWith("python"));
  return versions.flatMap((version) => {
    const packages = join(prefix, "lib", version, "site-packages");
    const lists = namesInFolder(packages).filter((name) => name.endsWith(".pth"));
    return lists.flatMap((name) => textOf(join(packages, name)).split(/\r?\n/)).filter((line) => isAbsolute(line));
  });
}

function partsBeside(host: Host, folder: string): string[] {
  const prefix = dirname(folder);
  const parts = { bin: PARTS, shims: MANAGER_PARTS }[basename(folder)];
  if (!Array.isArray(parts) || isWithin(prefix, follow(host.home))) return [];
  const base = /^home\s*=\s*(.*\S)/m.exec(textOf(join(prefix, "pyvenv.cfg")))?.[1];
  const own = parts.map((part) => join(prefix, part));
  if (base === undefined) return own;
  return [...own, ...PARTS.map((part) => join(dirname(base), part)), ...editableFolders(prefix)];
}

/** What a program needs to read of itself, wherever it is installed: with its links, its libraries and its interpreter. */
export function installationOf(host: Host, program: string, isInterpreter = false): string[] {
  const real = follow(program);
  const inPackages = /^.*?\/node_modules(?=\/)/.exec(real) ?? [];
  const userPackages = join(host.home, ".local", "lib");
  const forPython = basename(real).startsWith("python") ? namesInFolder(userPackages) : [];
  const interpreter = isInterpreter ? undefined : interpreterOf(host, real);
  return [
    program,
    ...[program, real].flatMap((path) => partsBeside(host, dirname(path))),
    ...inPackages,
    ...forPython.filter((name) => name.startsWith("python")).map((name) => join(userPackages, name)),
    ...(interpreter ? installationOf(host, interpreter, true) : []),
  ].filter((path) => !isWithin(follow(path), follow(host.home)));
}
