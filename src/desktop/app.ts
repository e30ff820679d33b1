import type { Narrowing } from "../hub/locate.ts";
import { toProblem } from "../system/errors.ts";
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
  const firstLink = await newLink(host, narrowing, options.screen);
  if (signal.aborted) return undefined;

  let window: AppWindow | undefined;
  let isOver = false;
  let finish: (failure?: WindowFailure) => void;
  const finished = new Promise<WindowFailure | undefined>((resolve) => (finish = resolve));
  signal.addEventListener("abort", () => finish());

  function onClosed(failure?: WindowFailure): void {
    window = undefined;
    if (failure || !staysInTray || !tray.isShown) finish(failure);
  }

  function show(link: string): void {
    if (window || isOver) return;
    window = openWindow(host, link);
    void window.shown.then(() => tray.start());
    void window.closed.then(onClosed);
  }

  function open(screen?: string): void {
    if (window) return window.raise(screen);
    newLink(host, narrowing, screen).then(show, (error: unknown) => onProblems({ errors: [toProblem(error, "")] }));
  }

  const tray = new Tray(host, narrowing, { open, onProblems, quit: () => finish(), onLost: () => window ?? finish() });
  show(firstLink);
  const failure = await finished;
  isOver = true;
  window?.close();
  await Promise.all([window?.closed, tray.end()]);
  return failure;
}
