import { join, resolve } from "node:path";
import { below, isWithin } from "./paths.ts";

/** The machine, passed in: nothing below the CLI and the export reads the real home or environment by itself. */
export interface Host {
  home: string;
  cwd: string;
  platform: NodeJS.Platform;
  env: Record<string, string | undefined>;
  /** The Node binary and the script that together run Loadout. */
  program: [node: string, script: string];
  /** The name of the token, no admin, whose request this is for. It shares no MCP server's process with others. */
  guest?: string;
}

export const withVariables = (host: Host, env: Host["env"]): Host => ({ ...host, env: { ...host.env, ...env } });

/** For a program that Loadout starts on a hub's word. The URL may hold a password. */
export const withoutRedisUrl = (env: Host["env"]): Host["env"] => ({ ...env, LOADOUT_REDIS_URL: undefined });

export function expandHome(host: Host, path: string): string {
  return path === "~" || path.startsWith("~/") ? join(host.home, path.slice(1)) : path;
}

/** The absolute path that a person means: from the working folder, or from `~`. */
export const typedPath = (host: Host, path: string) => resolve(host.cwd, expandHome(host, path));

/** The inverse of `expandHome`, for what lies below the home folder. */
export const shortenHome = ({ home }: Host, path: string) =>
  path !== home && isWithin(home, path) ? `~/${below(home, path)}` : path;

/** The folder that a variable names. An empty variable counts as unset. */
export function folderFromEnv(host: Host, name: string): string | undefined {
  const value = host.env[name];
  return value ? typedPath(host, value) : undefined;
}

export const xdgConfigHome = (host: Host) => folderFromEnv(host, "XDG_CONFIG_HOME") ?? join(host.home, ".config");
export const xdgDataHome = (host: Host) => folderFromEnv(host, "XDG_DATA_HOME") ?? join(host.home, ".local", "share");

/** Where desktop programs keep their settings. */
export function appSettingsFolder(host: Host): string {
  if (host.platform === "darwin") return join(host.home, "Library", "Application Support");
  if (host.platform === "win32") return folderFromEnv(host, "APPDATA") ?? join(host.home, "AppData", "Roaming");
  return xdgConfigHome(host);
}

export function stateFolder(host: Host): string {
  const own = folderFromEnv(host, "LOADOUT_STATE");
  return own ?? join(folderFromEnv(host, "XDG_STATE_HOME") ?? platformState(host), "loadout");
}

function platformState(host: Host): string {
  if (host.platform === "darwin") return appSettingsFolder(host);
  if (host.platform === "win32") return folderFromEnv(host, "LOCALAPPDATA") ?? join(host.home, "AppData", "Local");
  return join(host.home, ".local", "state");
}
