import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Host, stateFolder } from "../system/host.ts";
import lock from "./install/packages-lock.json";

/** The packages that `--install` takes its two binaries from, with their versions. */
export const PINNED = lock.packages[""].dependencies;

export const desktopFolder = (host: Host) => join(stateFolder(host), "desktop");

/** All that `--install` writes, but for the launcher. */
export const windowFolder = (host: Host) => join(desktopFolder(host), "window");

/** Named after what they are, so that another pin or another processor finds nothing installed. */
export function binaryPaths(host: Host): { webview: string; tray: string } {
  const folder = windowFolder(host);
  return {
    webview: join(folder, `webview-${PINNED["webview-napi"]}-${host.platform}-${process.arch}.node`),
    tray: join(folder, `tray-${PINNED.systray2}${host.platform === "win32" ? ".exe" : ""}`),
  };
}

export const installedWindow = (host: Host) => Object.values(binaryPaths(host)).every((path) => existsSync(path));

export const hasDisplay = ({ platform, env }: Host) =>
  platform === "darwin" || platform === "win32" || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
