import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import spawn from "cross-spawn";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { OWNER_ONLY } from "../../system/stored.ts";
import { findCommand } from "../../system/which.ts";
import { binaryPaths, desktopFolder, PINNED, windowFolder } from "../places.ts";
import { tailOf } from "../start-failure.ts";
import lock from "./packages-lock.json";

/** By platform: how the webview's file name ends, and the tray's file. */
const BUILDS: Partial<Record<NodeJS.Platform, [abi: string, tray: string]>> = {
  linux: [process.arch === "arm" ? "-gnueabihf" : "-gnu", "tray_linux_release"],
  darwin: ["", "tray_darwin_release"],
  win32: ["-msvc", "tray_windows_release.exe"],
};

// webview-napi asks for Node 24 and runs on 20. The rest undoes what an npm that started Loadout hands down.
const NPM_FLAGS =
  "ci --ignore-scripts --engine-strict=false --no-audit --no-fund --no-update-notifier --no-bin-links " +
  "--loglevel=error --global=false --location=project --dry-run=false --package-lock=true";

/** The lock has each package's hash and no address, so the user's own registry serves and npm checks what it gets. */
async function fetchPackages(host: Host, folder: string): Promise<void> {
  const npm = findCommand(host, "npm");
  if (!npm) throw new LoadoutError("unavailable", "npm is not on PATH, and the window is installed with it");
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: lock.name, private: true, dependencies: PINNED }));
  writeFileSync(join(folder, "package-lock.json"), JSON.stringify(lock));
  const args = [...NPM_FLAGS.split(" "), `--prefix=${folder}`];
  const child = spawn(npm, args, { cwd: folder, env: host.env, stdio: ["ignore", "ignore", "pipe"] });
  const complaint = tailOf(child.stderr!);
  const code = await new Promise((end, fail) => child.on("close", end).on("error", fail));
  if (code === 0) return;
  const reason = complaint()
    .replace(/^npm (?:error|ERR!) ?/gm, "")
    .trim()
    .split("\n")
    .slice(0, 4)
    .join(" ");
  throw new LoadoutError("unavailable", `npm could not install the window: ${reason}`, {
    hint: "Nothing was installed. `loadout ui` still opens the browser.",
  });
}

/** Replaces the window's folder with one that has this platform's two binaries, and their licences. */
export async function installBinaries(host: Host): Promise<void> {
  const unsupported = new LoadoutError("unavailable", `there is no window for ${host.platform} on ${process.arch}`, {
    hint: "`loadout ui` opens the browser.",
  });
  const [abi, tray] = BUILDS[host.platform] ?? [];
  if (!tray) throw unsupported;
  mkdirSync(desktopFolder(host), { recursive: true, mode: OWNER_ONLY.folder });
  const work = mkdtempSync(join(desktopFolder(host), "installing-"));
  try {
    await fetchPackages(host, work);
    const paths = binaryPaths(host);
    const kept = {
      [basename(paths.webview)]: `webview-napi/webview-napi.${host.platform}-${process.arch}${abi}.node`,
      [basename(paths.tray)]: `systray2/traybin/${tray}`,
      "webview-napi.LICENSE": "webview-napi/LICENSE",
      "systray2.LICENSE": "systray2/LICENSE",
    };
    const ready = join(work, "ready");
    mkdirSync(ready);
    for (const [name, source] of Object.entries(kept)) {
      if (!existsSync(join(work, "node_modules", source))) throw unsupported;
      copyFileSync(join(work, "node_modules", source), join(ready, name));
    }
    // The package ships it without the execute bit.
    chmodSync(join(ready, basename(paths.tray)), 0o755);
    rmSync(windowFolder(host), { recursive: true, force: true });
    renameSync(ready, windowFolder(host));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
