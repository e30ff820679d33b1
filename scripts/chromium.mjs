import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The first of the system's `programs` that is there, kept from calling home. */
export function launchChromium({ programs = ["chromium"], ...options } = {}) {
  const paths = programs.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = paths.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Install chromium.");
  const args = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];
  return chromium.launch({ executablePath, args, ...options });
}
