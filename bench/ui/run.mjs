// The desktop app: how soon the library is usable, frames while typing, and memory.
import { launchChromium } from "../../scripts/chromium.mjs";
import { median } from "../figures.mjs";
import { printConditions, printTable } from "../print.mjs";
import { loadout } from "../programs.mjs";
import { verdict } from "../targets.mjs";
import { chromiumMemory } from "./chromium-memory.mjs";
import { openLibrary, settle, timeLint, timeSearch, timeSwitch, timeTyping } from "./page.mjs";
import { stage } from "./stage.mjs";
import { windowMemory } from "./window-memory.mjs";

const { runs } = JSON.parse(process.argv[2]);
const SETTLE_MS = 5000;
/** The daemon's processes for plans and writes leave after 30 s without work. */
const REST_MS = 32_000;

const TIMES = {
  cold: "Usable, from `loadout ui` with no daemon and no search index",
  warm: "Usable, from `loadout ui` with the daemon running",
  inPage: "The same, from the page's first request",
  firstSearch: "A search typed at once, with no index yet",
  search: "A later search, until its reply",
  flip: "A switch, until it is on the disk",
  lint: "A key in the editor, until its lint (300 ms of that is a pause)",
};

async function sample(browser, machine) {
  machine.coolDown();
  const first = await openLibrary(browser, machine);
  const firstSearch = await timeSearch(first.page);
  await settle(first.page);
  await first.close();

  const { page, usable, inPage, close } = await openLibrary(browser, machine);
  await settle(page);
  const frames = await timeTyping(page);
  const search = await timeSearch(page);
  const flip = await timeSwitch(page);
  await page.getByRole("button", { name: "Sync now" }).waitFor();
  await timeSwitch(page);
  await settle(page);
  const lint = await timeLint(page);
  await close();
  return { cold: first.usable, warm: usable, inPage, firstSearch, search, flip, lint, ...frames };
}

function printTimes(few, many) {
  const middle = (samples, key) => median(samples.map((one) => one[key]));
  const ratio = (key) => middle(many, key) / middle(few, key);
  const rows = Object.entries(TIMES).map(([key, title]) => [
    title,
    Math.round(middle(few, key)),
    Math.round(middle(many, key)),
    `${ratio(key).toFixed(2)} x`,
  ]);
  printTable(`The library: ms, median of ${runs}`, ["Until", "50 skills", "5,000 skills", "Ratio"], rows);

  const total = (samples, part, key) => samples.reduce((sum, one) => sum + one[part][key], 0);
  const frames = (samples, part) =>
    `${total(samples, part, "dropped")} of ${total(samples, part, "frames") + total(samples, part, "dropped")}, longest gap ${Math.round(Math.max(...samples.map((one) => one[part].longest)))} ms`;
  const answered = (samples) => median(samples.map(({ searches }) => searches));
  printTable(
    `Frames dropped over all ${runs} runs, each of ${many[0].keys} keys at ten a second`,
    ["While", "50 skills", "5,000 skills"],
    [
      ["typing", frames(few, "typing"), frames(many, "typing")],
      ["idle", frames(few, "idle"), frames(many, "idle")],
      ["(searches answered in a run)", answered(few), answered(many)],
    ],
  );
  const dropped = total(many, "typing", "dropped");
  return [
    ...["cold", "warm", "inPage"].map((key) => [
      TIMES[key],
      "at most 2 x",
      `${ratio(key).toFixed(2)} x`,
      verdict(ratio(key) <= 2),
    ]),
    ["Frames dropped while typing, 5,000 skills", "none", dropped, verdict(dropped === 0)],
  ];
}

async function printMemory(machines) {
  const columns = [];
  for (const machine of machines) {
    machine.coolDown();
    const { chromium, busy, resting } = await chromiumMemory(machine, { settleMs: SETTLE_MS, restMs: REST_MS });
    columns.push([await windowMemory({ ...machine, settleMs: SETTLE_MS }), chromium, busy, resting]);
  }
  const titles = [
    "The window and its tray",
    "Chromium",
    "The daemon, just after the page opened",
    "The daemon, with the page at rest",
  ];
  const cell = ({ pss, rss, processes }) => `${Math.round(pss)} / ${Math.round(rss)} in ${processes}`;
  printTable(
    "Memory on the Library screen under Xvfb: PSS / RSS in MB, and processes",
    ["Of", "50 skills", "5,000 skills"],
    titles.map((title, at) => [title, ...columns.map((column) => cell(column[at]))]),
  );
}

const machines = [50, 5000].map(stage);
try {
  const browser = await launchChromium();
  printConditions([loadout(), { name: "Chromium", version: browser.version() }], "kept, for the window's install");
  const samples = machines.map(() => []);
  try {
    for (let round = 1; round <= runs; round += 1) {
      console.error(`Run ${round} of ${runs}`);
      for (const [at, machine] of machines.entries()) {
        samples[at].push(await sample(browser, machine));
        machine.coolDown();
      }
    }
  } finally {
    await browser.close();
  }
  printTable("Targets", ["Figure", "Target", "Measured", "Verdict"], printTimes(...samples));
  await printMemory(machines);
} finally {
  for (const machine of machines) machine.remove();
}
