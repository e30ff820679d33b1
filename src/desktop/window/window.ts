import { spawn } from "node:child_process";
import { dirname, join } from "node:path";
import { openBrowser } from "../../system/browser.ts";
import type { Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { binaryPaths, desktopFolder } from "../places.ts";
import { startFailure, tailOf } from "../start-failure.ts";
import type { News, Order } from "./messages.ts";

const LOAD_MS = 60_000;
const CLOSE_MS = 3000;

export interface WindowFailure {
  problem: Problem;
  /** The page had been on the screen. */
  wasShown: boolean;
}

export interface AppWindow {
  /** Resolves once the page has loaded, and never if it does not. */
  shown: Promise<void>;
  closed: Promise<WindowFailure | undefined>;
  raise(screen?: string): void;
  close(): void;
}

function variables(host: Host): Host["env"] {
  const direct = [host.env.no_proxy ?? host.env.NO_PROXY, "127.0.0.1"].filter(Boolean).join();
  // WebView2 would keep its data beside node.exe, where it may not write.
  return { ...host.env, no_proxy: direct, WEBVIEW2_USER_DATA_FOLDER: join(desktopFolder(host), "webview2") };
}

export function openWindow(host: Host, link: string): AppWindow {
  const [node, script] = host.program;
  const child = spawn(node, [join(dirname(script), "window.cjs")], {
    // GTK names the window's class, and the folder of the page's storage, after this.
    argv0: host.platform === "linux" ? "loadout" : undefined,
    cwd: desktopFolder(host),
    env: variables(host),
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  const printed = tailOf(child.stderr!);
  const order = (message: Order) => void child.send(message, () => {});
  let [wasShown, isClosing, reason] = [false, false, ""];
  let deadline = setTimeout(() => {
    reason = "the page did not load within a minute";
    child.kill("SIGKILL");
  }, LOAD_MS);

  const shown = new Promise<void>((show) =>
    child.on("message", (news: News) => {
      if ("failed" in news) reason = news.failed;
      else if ("outside" in news) {
        // A `file:` or another program's scheme would be opened by whatever is registered for it.
        if (/^(?:https?|mailto):/.test(news.outside)) openBrowser(host, news.outside);
      } else if (!wasShown && !isClosing) {
        wasShown = true;
        clearTimeout(deadline);
        show();
      }
    }),
  );
  const closed = new Promise<WindowFailure | undefined>((end) => {
    const ended = (code: number | null, signal: string | null) => {
      clearTimeout(deadline);
      // WebKit's own processes hold the pipe a little longer.
      child.stderr!.destroy();
      if (isClosing || code === 0 || signal === "SIGINT" || signal === "SIGTERM") return end(undefined);
      const crash = { path: "", message: `the window ended with ${signal ?? `exit code ${code}`}` };
      end({ wasShown, problem: wasShown ? crash : startFailure("window", reason || printed()) });
    };
    // What it said last may still be on its way.
    child.on("exit", (code, signal) => setTimeout(ended, code === 0 ? 0 : 50, code, signal));
    child.on("error", (error) => {
      reason = error.message;
      ended(1, null);
    });
  });
  order({ open: link, library: binaryPaths(host).webview });

  function close(): void {
    isClosing = true;
    clearTimeout(deadline);
    if (child.connected) child.disconnect();
    deadline = setTimeout(() => child.kill("SIGKILL"), CLOSE_MS).unref();
  }
  return { shown, closed, close, raise: (screen) => order({ raise: true, screen }) };
}
