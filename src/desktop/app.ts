import type { Narrowing } from "../hub/locate.ts";
import { daemonStatus } from "../server/control.ts";
import { readRecord } from "../system/daemon-record.ts";
import type { Host } from "../system/host.ts";
import { newLink } from "./link.ts";
import type { Outcome } from "./tray/menu.ts";
import { Tray } from "./tray/tray.ts";
import { type AppWindow, openWindow, type WindowFailure } from "./window/window.ts";

export interface AppOptions {
  narrowing: Narrowing;
  screen?: string;
  /** Closing the window then ends nothing, as long as there is a tray to open it from. */
  staysInTray?: boolean;
  signal: AbortSignal;
  onProblems: (problems: Outcome) => void;
}

/** Runs the window and the tray, and resolves when both are gone: to the window's failure, if that is why. */
export async function runApp(host: Host, options: AppOptions): Promise<WindowFailure | undefined> {
  const { narrowing, staysInTray, signal, onProblems } = options;
  let window: AppWindow | undefined;
  /** The process that gave the window its token, which ends with it. */
  let daemon: number | undefined;
  let isOver = false;
  let finish: (failure?: WindowFailure) => void;
  const finished = new Promise<WindowFailure | undefined>((resolve) => (finish = resolve));
  signal.addEventListener("abort", () => finish());

  function onClosed(closed: AppWindow, failure?: WindowFailure): void {
    if (closed !== window) return;
    window = undefined;
    if (failure || !staysInTray || !tray.isShown) finish(failure);
  }

  async function open(screen?: string): Promise<void> {
    if (window && (await daemonStatus(host))?.pid === daemon) return window?.raise(screen);
    const link = await newLink(host, narrowing, screen);
    daemon = readRecord(host)?.pid;
    if (isOver || signal.aborted) return;
    window?.close();
    const opened = (window = openWindow(host, link));
    void opened.shown.then(() => tray.start());
    void opened.closed.then((failure) => onClosed(opened, failure));
  }

  const tray = new Tray(host, narrowing, { open, onProblems, quit: () => finish(), onLost: () => window ?? finish() });
  await open(options.screen);
  const failure = await finished;
  isOver = true;
  window?.close();
  await Promise.all([window?.closed, tray.end()]);
  return failure;
}
