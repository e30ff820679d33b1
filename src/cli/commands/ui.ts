import { runApp } from "../../desktop/app.ts";
import { showInBrowser } from "../../desktop/browser.ts";
import { type InstallReport, installWindow, uninstallWindow } from "../../desktop/install/install.ts";
import { newLink } from "../../desktop/link.ts";
import { hasDisplay, installedWindow } from "../../desktop/places.ts";
import { narrowingOf } from "../../hub/locate.ts";
import { ENDING_SIGNALS } from "../../system/signals.ts";
import { problemsJson, showProblems } from "../show-problems.ts";
import type { Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

interface Flags {
  browser?: boolean;
  screen?: string;
  tray?: boolean;
  install?: boolean;
  uninstall?: boolean;
}

function showInstall(terminal: Terminal, report: InstallReport, verb: string, closing: string): number {
  const { changed, folder, launcher } = report;
  terminal.json({ changed, folder, launcher: launcher ?? null, ...problemsJson({ ...report, errors: [] }) });
  terminal.print(changed.map((path) => `${verb} ${terminal.path(path)}`));
  showProblems(terminal, report);
  terminal.print([changed.length > 0 ? closing : "Nothing was changed."]);
  return 0;
}

/** Gives the exit code, or nothing where there can be no window, after saying why. */
async function inWindow({ host, terminal, flags }: Context<Flags>): Promise<number | undefined> {
  if (!hasDisplay(host)) return void terminal.message(["There is no display for a window."]);
  if (!installedWindow(host))
    return void terminal.message(["`loadout ui --install` gives the app a window of its own, and a tray menu."]);
  const stop = new AbortController();
  for (const signal of ENDING_SIGNALS) process.on(signal, () => stop.abort());
  const failure = await runApp(host, {
    narrowing: narrowingOf(flags),
    screen: flags.screen,
    staysInTray: flags.tray,
    signal: stop.signal,
    onProblems: (problems) => showProblems(terminal, problems),
  });
  if (!failure) return 0;
  showProblems(terminal, { [failure.wasShown ? "errors" : "warnings"]: [failure.problem] });
  return failure.wasShown ? 1 : undefined;
}

export async function uiCommand(context: Context<Flags>): Promise<number> {
  const { host, terminal, flags } = context;
  if (flags.install)
    return showInstall(terminal, await installWindow(host), "Installed", "`loadout ui` now opens a window.");
  if (flags.uninstall)
    return showInstall(terminal, uninstallWindow(host), "Removed", "`loadout ui` now opens the browser.");
  const code = flags.json || flags.browser ? undefined : await inWindow(context);
  if (code !== undefined) return code;
  const url = await newLink(host, flags, flags.screen);
  terminal.json({ url });
  if (flags.json) return 0;
  const isOpened = showInBrowser(host, url);
  terminal.message([`${isOpened ? "Opening the browser" : "Open this in a browser"}. The link works once:`]);
  terminal.print([url]);
  return 0;
}
