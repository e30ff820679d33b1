import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "../../scripts/chromium.mjs";
import { virtualDisplay } from "../../scripts/virtual-display.mjs";
import { treeMemory } from "../process-memory.mjs";
import { openLibrary, settle } from "./page.mjs";

/** Of Chromium with a window of its own on the Library screen, and of the daemon meanwhile: at first, and at rest. */
export async function chromiumMemory(machine, { settleMs, restMs }) {
  const display = await virtualDisplay(machine.env.HOME);
  const browser = await launchChromium({ headless: false, env: { ...machine.env, ...display.env } });
  try {
    await settle((await openLibrary(browser, machine)).page);
    await sleep(settleMs);
    const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    const chromium = treeMemory(processInfo.find(({ type }) => type === "browser").id);
    const busy = treeMemory(machine.daemon());
    await sleep(restMs);
    return { chromium, busy, resting: treeMemory(machine.daemon()) };
  } finally {
    await browser.close();
    await display.close();
  }
}
