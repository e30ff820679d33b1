import { accessSync, constants, statSync } from "node:fs";
import { resolve } from "node:path";
import { expandHome, type Host } from "./host.ts";

const DEFAULT_PATHEXT = ".COM;.EXE;.BAT;.CMD";

/** Windows ignores the letter case of a variable's name, and a copy of its environment spells this one `Path`. */
export function variableOf({ env, platform }: Host, name: string): string | undefined {
  const matches = (key: string) => (platform === "win32" ? key.toUpperCase() === name.toUpperCase() : key === name);
  return Object.entries(env).find(([key]) => matches(key))?.[1];
}

function isProgram(host: Host, path: string): boolean {
  try {
    if (host.platform !== "win32") accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function fileNames(host: Host, name: string): string[] {
  if (host.platform !== "win32") return [name];
  const endings = (variableOf(host, "PATHEXT") || DEFAULT_PATHEXT).split(";").filter(Boolean);
  if (endings.some((ending) => name.toLowerCase().endsWith(ending.toLowerCase()))) return [name];
  return endings.flatMap((ending) => [name + ending.toLowerCase(), name + ending]);
}

/** The file that a command's name would start, without starting it. A name with a slash is a path from `host.cwd`. */
export function findCommand(host: Host, name: string): string | undefined {
  const isWindows = host.platform === "win32";
  const isPath = (isWindows ? /[\\/]/ : /\//).test(name);
  const listed = (variableOf(host, "PATH") ?? "").split(isWindows ? ";" : ":").filter(Boolean);
  const folders = isPath ? [""] : listed.map((folder) => (isWindows ? folder.replaceAll('"', "") : folder));
  const files = fileNames(host, isPath ? expandHome(host, name) : name);
  return folders
    .flatMap((folder) => files.map((file) => resolve(host.cwd, folder, file)))
    .find((path) => isProgram(host, path));
}
