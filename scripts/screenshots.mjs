// Takes every screen of the demo in both themes and both languages: node scripts/screenshots.mjs FOLDER
import { appendFileSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { launchChromium } from "./chromium.mjs";
import { startDemo } from "./sample/demo.mjs";
import { ensureBuilt } from "./setup/built.mjs";

const [WIDTH, HEIGHT, TALLEST] = [1280, 800, 2400];
const [folder, ...only] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: node scripts/screenshots.mjs FOLDER [SCENE...]");
  process.exit(2);
}

const tab = (at) => (page) => page.getByRole("tab").nth(at).click();

/** `before` changes the machine, once; `act` is done in each page. */
const SCENES = [
  { name: "welcome", at: "welcome" },
  {
    name: "sync",
    at: "sync",
    async before({ run, machine }) {
      for (const args of [["adopt"], ["adopt", "--project"], ["sync", "skill/slow-query"]]) await run(args);
      appendFileSync(join(machine.home, ".agents/skills/slow-query/SKILL.md"), "Check the table's statistics first.\n");
    },
  },
  { name: "history", at: "sync/history", before: ({ run }) => run(["sync", "--force"]) },
  { name: "library", at: "library" },
  { name: "editor", at: "library/user/agent/reviewer", act: tab(1) },
  { name: "discover", at: "discover", before: ({ run }) => run(["add", "~/Downloads/team-skills", "--all", "--yes"]) },
  { name: "cost", at: "cost" },
  { name: "mcp", at: "mcp/tracker" },
  { name: "expose", at: "mcp/tracker", act: tab(1) },
  { name: "logs", at: "mcp/gauges", act: tab(2) },
  { name: "providers", at: "providers", before: ({ run }) => run(["provider", "use", "steady"]) },
  { name: "failover", at: "providers", act: tab(1) },
  { name: "spend", at: "providers", act: tab(2) },
  { name: "runs", at: "runs" },
  { name: "trace", at: "runs", act: (page) => page.locator('main a[href^="#/runs/"]').first().click() },
];

async function whenStill(page) {
  for (let times = 0; times < 2; times += 1) {
    await page.waitForTimeout(400);
    await page.waitForFunction(() => !document.querySelector('[aria-busy="true"], [data-loading]'));
  }
}

async function take(page, { name, act }, locale) {
  await page.setViewportSize({ width: WIDTH, height: HEIGHT });
  await whenStill(page);
  await act?.(page);
  await page.mouse.move(0, 0);
  await whenStill(page);
  // For the README, which shows a screen as the window would.
  const whole = process.env.UNSCROLLED ? 0 : await page.locator("main").evaluate((main) => main.scrollHeight);
  await page.setViewportSize({ width: WIDTH, height: Math.min(Math.max(whole, HEIGHT), TALLEST) });
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(400);
    await page.screenshot({ path: resolve(folder, `${name}-${colorScheme}-${locale}.png`) });
  }
}

ensureBuilt();
mkdirSync(folder, { recursive: true });
const demo = await startDemo();
try {
  const browser = await launchChromium();
  try {
    for (const scene of SCENES) {
      await scene.before?.(demo);
      for (const locale of only.length === 0 || only.includes(scene.name) ? ["en", "zh"] : []) {
        const page = await browser.newPage({ locale, reducedMotion: "reduce" });
        await page.goto(await demo.link(`#/${scene.at}`));
        await take(page, scene, locale);
        await page.close();
      }
    }
  } finally {
    await browser.close();
  }
} finally {
  await demo.close();
}
