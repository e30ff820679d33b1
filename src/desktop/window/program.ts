// The window's own process. A webview that cannot start aborts whatever process it is in, and a sync in the tray's
// process must not freeze the page.
import { iconPixels } from "../icon.ts";
import { guardScript } from "./guard.ts";
import { FROM_PAGE, type News, type Order } from "./messages.ts";

/** What is used of webview-napi. */
interface Library {
  Application: new () => {
    createBrowserWindow(options: { title: string; width: number; height: number }): NativeWindow;
    pollEvents(): { exitRequested: boolean };
  };
}
interface NativeWindow {
  createWebview(options: { url: string; preload: string; [flag: string]: unknown }): {
    onIpcMessage(listener: (error: Error | null, message: string) => void): void;
    evaluateScript(script: string): void;
  };
  setWindowIcon(pixels: Buffer, width: number, height: number): void;
  setMinimized(isMinimized: boolean): void;
  focus(): void;
}

// The library's own loop would block Node, so its events are fetched: often while somebody uses the page.
const BUSY_POLL_MS = 4;
const IDLE_POLL_MS = 50;
const BUSY_FOR_MS = 2000;
const ICON_SIZE = 64;

const tell = (news: News) => process.send?.(news, undefined, {}, () => {});

function open(url: string, library: string): (screen?: string) => void {
  const binding = { exports: {} as Library };
  process.dlopen(binding, library);
  const app = new binding.exports.Application();
  const window = app.createBrowserWindow({ title: "Loadout", width: 1280, height: 820 });
  const preload = guardScript(new URL(url).origin);
  const view = window.createWebview({ url, preload, clipboard: true, hotkeysZoom: true, enableDevtools: false });
  let busyAt = Date.now();
  view.onIpcMessage((_error, message) => {
    busyAt = Date.now();
    if (message === FROM_PAGE.loaded) tell({ shown: true });
    else if (message !== FROM_PAGE.busy) tell({ outside: message });
  });
  const poll = () => {
    if (app.pollEvents().exitRequested) process.exit(0);
    setTimeout(poll, Date.now() - busyAt < BUSY_FOR_MS ? BUSY_POLL_MS : IDLE_POLL_MS);
  };
  // The first poll makes the native window.
  poll();
  window.setWindowIcon(iconPixels(ICON_SIZE), ICON_SIZE, ICON_SIZE);
  return (screen) => {
    window.setMinimized(false);
    window.focus();
    if (screen) view.evaluateScript(`location.hash = ${JSON.stringify(`#/${screen}`)}`);
  };
}

let raise: ReturnType<typeof open> | undefined;
process.on("message", (order: Order) => {
  if ("raise" in order) raise?.(order.screen);
  else raise = open(order.open, order.library);
});
process.on("uncaughtException", (error) =>
  process.send?.({ failed: error.message } satisfies News, () => process.exit(1)),
);
// This comes also when the parent is killed.
process.on("disconnect", () => process.exit(0));
