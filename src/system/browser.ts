import spawn from "cross-spawn";
import type { Host } from "./host.ts";
import { shellWords } from "./shell-words.ts";
import { findCommand } from "./which.ts";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  // `start` would go through cmd, which ends an address at its first `&`.
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** `$BROWSER` is a program or a command line, or on POSIX several with colons between. `%s` stands for the address. */
function commandsOf(host: Host): string[][] {
  const { BROWSER } = host.env;
  if (!BROWSER) return [OPENERS[host.platform] ?? ["xdg-open"]];
  const lines = [BROWSER, ...(host.platform === "win32" ? [] : BROWSER.split(":"))];
  return lines.flatMap((line) => [[line], shellWords(line).words]);
}

/** Says whether there was a browser to start. No shell sees the address. */
export function openBrowser(host: Host, address: string): boolean {
  const [program, ...words] = commandsOf(host).find(([name]) => name && findCommand(host, name)) ?? [];
  if (program === undefined) return false;
  const args = words.some((word) => word.includes("%s"))
    ? words.map((word) => word.replaceAll("%s", () => address))
    : [...words, address];
  spawn(findCommand(host, program)!, args, { env: host.env, stdio: "ignore", detached: true })
    // The address is on the screen as well.
    .on("error", () => {})
    .unref();
  return true;
}
