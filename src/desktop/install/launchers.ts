import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { userSite } from "../../hub/locate.ts";
import { LoadoutError } from "../../system/errors.ts";
import { appSettingsFolder, type Host, stateFolder, xdgDataHome } from "../../system/host.ts";
import { shellWord } from "../../system/shell-words.ts";
import { findCommand } from "../../system/which.ts";
import { iconIcns, iconIco, iconPng } from "../icon.ts";
import { windowFolder } from "../places.ts";

/** By this a launcher is known as ours. */
export const MARK = "Written by loadout ui --install";

export interface Launcher {
  /** What the user sees: a file, or an app's folder. */
  path: string;
  /** The file that holds the mark. */
  marked: string;
  /** By path, in the order of writing. A text that starts with `#!` is a program. */
  files: Record<string, string | Buffer>;
  /** Makes `path`, where the system has to. */
  finish?: () => void;
}

const startScript = (host: Host) => join(windowFolder(host), "start.cjs");

/** A desktop starts programs without the shell's variables. Servers that run `node` or `npx` need Node's folder. */
function startFile(host: Host): Launcher["files"] {
  const [node, program] = host.program;
  const places = { LOADOUT_STATE: stateFolder(host), LOADOUT_HOME: userSite(host).dir };
  const text = `// ${MARK}.
Object.assign(process.env, ${JSON.stringify(places)});
process.env.PATH = [${JSON.stringify(dirname(node))}, process.env.PATH].filter(Boolean).join(require("node:path").delimiter);
process.chdir(${JSON.stringify(host.home)});
process.argv.splice(2, Infinity, "ui");
require(${JSON.stringify(program)});
`;
  return { [startScript(host)]: text };
}

// The Desktop Entry Specification escapes twice: once for any value, and before that for an argument of Exec.
const entryValue = (text: string) => text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\r", "\\r");
const execArgument = (word: string) => `"${word.replace(/["`$\\]/g, "\\$&").replaceAll("%", "%%")}"`;

function desktopEntry(host: Host): Launcher {
  const path = join(xdgDataHome(host), "applications", "loadout.desktop");
  const icon = join(windowFolder(host), "icon.png");
  const text = `# ${MARK}.
[Desktop Entry]
Type=Application
Name=Loadout
Comment=Skills, MCP servers and providers for your AI coding tools
Comment[zh_CN]=管理 AI 编程工具的技能、MCP 服务器和供应商
Exec=${entryValue([host.program[0], startScript(host)].map(execArgument).join(" "))}
Icon=${entryValue(icon)}
Terminal=false
Categories=Development;
StartupWMClass=loadout
`;
  return { path, marked: path, files: { ...startFile(host), [icon]: iconPng(256), [path]: text } };
}

const APP_KEYS = {
  CFBundleName: "Loadout",
  CFBundleIdentifier: "local.loadout.launcher",
  CFBundleExecutable: "loadout",
  CFBundleIconFile: "icon",
  CFBundlePackageType: "APPL",
};

function appBundle(host: Host): Launcher {
  const path = join(host.home, "Applications", "Loadout.app");
  const inside = (name: string) => join(path, "Contents", name);
  const keys = Object.entries(APP_KEYS).map(([key, value]) => `  <key>${key}</key><string>${value}</string>\n`);
  const marked = inside("MacOS/loadout");
  const files = {
    ...startFile(host),
    [marked]: `#!/bin/sh\n# ${MARK}.\nexec ${[host.program[0], startScript(host)].map(shellWord).join(" ")}\n`,
    [inside("Info.plist")]:
      `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0">\n<dict>\n${keys.join("")}</dict>\n</plist>\n`,
    [inside("Resources/icon.icns")]: iconIcns(),
  };
  return { path, marked, files };
}

/** The values come in variables, so that no path is read as code. Style 7 keeps Node's console minimized. */
const MAKE_SHORTCUT = [
  "$ErrorActionPreference = 'Stop'",
  "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK_PATH)",
  "$link.TargetPath = $env:LINK_TARGET",
  "$link.Arguments = $env:LINK_ARGUMENTS",
  "$link.IconLocation = $env:LINK_ICON",
  "$link.Description = $env:LINK_DESCRIPTION",
  "$link.WindowStyle = 7",
  "$link.Save()",
].join("; ");

function startMenuShortcut(host: Host): Launcher {
  const path = join(appSettingsFolder(host), "Microsoft", "Windows", "Start Menu", "Programs", "Loadout.lnk");
  const icon = join(windowFolder(host), "icon.ico");
  const env = {
    ...host.env,
    LINK_PATH: path,
    LINK_TARGET: host.program[0],
    LINK_ARGUMENTS: `"${startScript(host)}"`,
    LINK_ICON: icon,
    LINK_DESCRIPTION: MARK,
  };
  const finish = () => {
    const args = ["-NoProfile", "-NonInteractive", "-Command", MAKE_SHORTCUT];
    const powershell = findCommand(host, "powershell");
    const made = powershell ? spawnSync(powershell, args, { env, encoding: "utf8", windowsHide: true }) : undefined;
    if (made?.status === 0) return;
    const reason = made ? (made.error?.message ?? made.stderr) : "it is not on PATH";
    throw new LoadoutError("unavailable", `PowerShell could not make the shortcut: ${reason}`, { path });
  };
  return { path, marked: path, files: { ...startFile(host), [icon]: iconIco(256) }, finish };
}

export function launcherOf(host: Host): Launcher {
  if (host.platform === "darwin") return appBundle(host);
  return host.platform === "win32" ? startMenuShortcut(host) : desktopEntry(host);
}
