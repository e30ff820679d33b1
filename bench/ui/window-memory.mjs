import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { CLI } from "../../scripts/root.mjs";
import { npmVariables } from "../../scripts/setup/install.mjs";
import { virtualDisplay } from "../../scripts/virtual-display.mjs";
import { FailedRun } from "../measure.mjs";
import { processTree, totalMemory } from "../process-memory.mjs";

export { treeMemory } from "../process-memory.mjs";

const SHOW_MS = 90_000;

/** Needs npm's registry unless the machine has the window, so call it before the network is taken away. */
export function installWindow({ env, cwd }) {
  execFileSync(process.execPath, [CLI, "ui", "--install"], { cwd, env: { ...env, ...npmVariables() }, stdio: "pipe" });
}

const isTray = ({ args }) => /\/tray-[\d.]+$/.test(args[0]);

/**
 * `{processes, rss, pss}`, in MB, of `loadout ui` on the Library screen: the command, the window, WebKit's processes
 * and the tray. The daemon is not among them, and is left running. Needs Xvfb and trayer.
 */
export async function windowMemory({ env, cwd, settleMs = 5000 }) {
  installWindow({ env, cwd });
  // So that the daemon is no child of the command.
  execFileSync(process.execPath, [CLI, "ui", "--json"], { cwd, env, stdio: "pipe" });
  const display = await virtualDisplay(env.HOME);
  // A window that fails would otherwise start the machine's browser.
  const options = { cwd, env: { ...env, ...display.env, BROWSER: "true" }, stdio: ["ignore", "ignore", "pipe"] };
  const app = spawn(process.execPath, [CLI, "ui", "--screen", "library"], options);
  const ended = once(app, "close");
  let said = "";
  app.stderr.on("data", (chunk) => (said += chunk));
  try {
    // The tray starts once the page has loaded.
    for (const deadline = Date.now() + SHOW_MS; !processTree(app.pid).some(isTray); await sleep(100))
      if (said || Date.now() > deadline) throw new FailedRun(`the window and its tray did not open. ${said}`);
    await sleep(settleMs);
    const tree = processTree(app.pid);
    if (said || !tree.some(isTray)) throw new FailedRun(`the window and its tray did not stay open. ${said}`);
    return totalMemory(tree);
  } finally {
    app.kill();
    await ended;
    await display.close();
  }
}
