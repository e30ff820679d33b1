// `npm start -- ui --demo`. Of the real machine it uses the display, the browser and the installed window.
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { importSource } from "../import-source.mjs";
import { CLI } from "../root.mjs";
import { startDemo } from "./demo.mjs";

const FLAGS = ["--demo", "--json", "--browser"];
const DESKTOP_VARIABLES = /^(?:(?:WAYLAND_)?DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|LANG|LC_.*)$/;

/** Lends the sample machine the real one's window, if that has one. */
async function openInWindow(demo, real) {
  const { windowFolder, hasDisplay, installedWindow } = await importSource("desktop/places.ts");
  if (!hasDisplay(real) || !installedWindow(real)) return false;
  const borrowed = windowFolder({ ...real, ...demo.machine });
  mkdirSync(dirname(borrowed), { recursive: true });
  symlinkSync(windowFolder(real), borrowed, "junction");
  const desktop = Object.entries(real.env).filter(([name]) => DESKTOP_VARIABLES.test(name));
  const env = { XAUTHORITY: join(real.home, ".Xauthority"), ...Object.fromEntries(desktop) };
  demo.start(["ui", "--screen", "welcome"], { env, stdio: "inherit" });
  return true;
}

async function show(demo, flags) {
  if (flags.includes("--json")) return console.log(JSON.stringify({ url: await demo.link() }, null, 2));
  const real = (await importSource("cli/process.ts")).realHost(CLI);
  if (!flags.includes("--browser") && (await openInWindow(demo, real))) return;
  const url = await demo.link();
  (await importSource("desktop/browser.ts")).showInBrowser(real, url);
  console.log(url);
}

export async function showDemo(flags) {
  const odd = flags.find((flag) => !FLAGS.includes(flag));
  if (odd) {
    console.error(`--demo goes only with --json and --browser, and not with ${odd}.`);
    process.exitCode = 2;
    return;
  }
  let isStopped = false;
  // npm passes a Ctrl-C on, so it comes twice.
  const stopped = new Promise((stop) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop((isStopped = true)));
  });
  let demo;
  try {
    demo = await startDemo();
    console.error(`This is a sample machine, in ${demo.machine.home}. Ctrl-C stops the demo and removes it.`);
    if (!isStopped) await show(demo, flags);
    await stopped;
  } catch (error) {
    if (!isStopped) throw error;
  } finally {
    await demo?.close();
  }
}
