import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The system's own, kept from calling home. */
export function launchChromium(options = {}) {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = paths.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Install chromium.");
  const args = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];
  return chromium.launch({ executablePath, args, ...options });
}
