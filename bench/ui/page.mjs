const VIEWPORT = { width: 1280, height: 800 };
const KEY_MS = 100;
const FRAME_MS = 1000 / 60;

/** In the page. Usable is the first frame after the search box and a row's switches are there. */
function noteWhenUsable() {
  window.usable = new Promise((done) => {
    const watcher = new MutationObserver(() => {
      if (!document.querySelector('[role="grid"] [role="switch"]') || !document.querySelector('[type="search"]'))
        return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now())));
    });
    watcher.observe(document, { childList: true, subtree: true });
  });
}

/** In a profile with nothing cached. `usable` counts from the request for the link. */
export async function openLibrary(browser, machine) {
  const context = await browser.newContext({ viewport: VIEWPORT, locale: "en" });
  const page = await context.newPage();
  page.setDefaultTimeout(120_000);
  await page.addInitScript(noteWhenUsable);
  const startedAt = performance.now();
  const link = machine.link();
  const command = performance.now() - startedAt;
  await page.goto(link, { waitUntil: "commit" });
  const inPage = await page.evaluate(() => window.usable);
  return { page, inPage, usable: command + inPage, close: () => context.close() };
}

/** Until the plan is in as well, which reads the whole hub. */
export const settle = (page) => page.getByText("Every tool is up to date").waitFor();

async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

const replyTo = (page, part) => page.waitForResponse((reply) => reply.url().includes(part) && reply.ok());

export const timeSearch = (page) =>
  timed(() => Promise.all([replyTo(page, "text=change"), page.locator('[type="search"]').fill("change")]));

export const timeSwitch = (page) =>
  timed(() => Promise.all([replyTo(page, "/api/switches"), page.locator('[role="switch"]').first().click()]));

export async function timeLint(page) {
  await Promise.all([
    replyTo(page, "/api/drafts"),
    page.evaluate(() => (location.hash = "#/library/user/skill/skill-007")),
  ]);
  await page.locator(".cm-content").click();
  return timed(() => Promise.all([replyTo(page, "/api/drafts"), page.keyboard.type("x")]));
}

/** The frames while `work` runs: how many there were, how many of 60 a second were left out, and the longest gap. */
async function framesDuring(page, work) {
  await page.evaluate(() => {
    const times = (window.frameTimes = []);
    const note = (time) => window.frameTimes === times && times.push(time) && requestAnimationFrame(note);
    requestAnimationFrame(note);
  });
  await work();
  const times = await page.evaluate(() => [window.frameTimes, (window.frameTimes = undefined)][0]);
  const gaps = times.slice(1).map((time, at) => time - times[at]);
  const dropped = gaps.reduce((sum, gap) => sum + Math.max(0, Math.round(gap / FRAME_MS) - 1), 0);
  return { frames: gaps.length, dropped, longest: Math.max(...gaps) };
}

/** Types two searches and deletes the first, ten keys a second. `idle` is the same time with no key. */
export async function timeTyping(page) {
  const keys = [..."skill-042", ...Array(9).fill("Backspace"), ..."make one change"];
  await page.locator('[type="search"]').focus();
  let searches = 0;
  page.on("requestfinished", (request) => (searches += request.url().includes("text=")));
  const idle = await framesDuring(page, () => page.waitForTimeout(keys.length * KEY_MS + 500));
  const last = replyTo(page, "text=make+one+change");
  const typing = await framesDuring(page, async () => {
    for (const key of keys) await page.keyboard.press(key, { delay: KEY_MS });
    await Promise.all([page.waitForTimeout(500), last]);
  });
  return { idle, typing, searches, keys: keys.length };
}
