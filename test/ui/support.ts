import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import type { Browser, BrowserContextOptions, Locator, Page, Response } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/chromium.mjs";
import { GatewayMachine, until } from "../gateway/support.ts";
import { AT_FILE_END } from "../support/file-end.ts";
import type { Files, RunOptions } from "../support/machine.ts";

export { until };

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

let browser: Promise<Browser> | undefined;
AT_FILE_END.push(async () => {
  await (await browser)?.close();
  browser = undefined;
});

/** A machine whose daemon ends with the test. */
export function appMachine(files: Files = {}): GatewayMachine {
  const m = new GatewayMachine(files);
  onTestFinished(() => m.closeClients().then(() => m.end()));
  return m;
}

export const linkTo = (m: GatewayMachine, options?: RunOptions): string => m.json("ui", 0, options).url;

/** Asks `/api` as a script would. `operation` is such as `GET /api/items?kind=skill`. */
export async function api(m: GatewayMachine, operation: string, body?: unknown, status = 200): Promise<any> {
  const [method, path] = operation.split(" ");
  const url = new URL(path, `http://127.0.0.1:${m.daemon.port}`);
  if (!url.searchParams.has("project")) url.searchParams.set("project", m.project);
  const authorization = `Bearer ${m.read("~/.local/state/loadout/daemon/token").trim()}`;
  // The next test's daemon may get the same port, and a socket kept from this one would then fail.
  const headers = { authorization, connection: "close" };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  const reply = await response.json();
  expect(response.status, JSON.stringify(reply)).toBe(status);
  return reply;
}

/** The app in a tab of its own. */
export class App {
  readonly page: Page;
  /** The text of every reply from `/api`, to look for secrets in. */
  readonly replies: string[] = [];
  readonly #faults: string[] = [];

  constructor(page: Page, origin: string, document: any) {
    this.page = page;
    page.on("pageerror", (error) => this.#faults.push(String(error.stack)));
    page.on("console", (line) => {
      // A refusal that the page handles is logged too. A breach of the content security policy is logged otherwise.
      if (line.type() === "error" && !line.text().startsWith("Failed to load resource")) this.#faults.push(line.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith(`${origin}/`)) this.#faults.push(`it asked for ${request.url()}`);
    });
    page.on("requestfinished", async (request) => {
      const response = await request.response().catch(() => null);
      if (response && request.url().startsWith(`${origin}/api/`)) await this.#check(response, document);
    });
  }

  /** Against what the OpenAPI document says of it. */
  async #check(response: Response, { paths, components }: any): Promise<void> {
    const [{ pathname }, method] = [new URL(response.url()), response.request().method().toLowerCase()];
    const text = await response.text().catch(() => undefined);
    if (text === undefined || pathname === "/api/events") return;
    this.replies.push(text);
    const isAt = (path: string) =>
      new RegExp(`^${path.replace(/\{\w+\}/, ".+")}$`).test(pathname) && paths[path][method];
    const { responses } = paths[Object.keys(paths).find(isAt)!][method];
    const { schema } = (responses[response.status()] ?? responses.default).content["application/json"];
    const { errorMessage } = new CfWorkerJsonSchemaValidator().getValidator({ ...schema, components })(
      JSON.parse(text),
    );
    if (errorMessage) this.#faults.push(`${method} ${pathname}: ${errorMessage}`);
  }

  /** A name is matched whole, unless it is a pattern. */
  role = (role: Parameters<Page["getByRole"]>[0], name?: string | RegExp, within: Page | Locator = this.page) =>
    within.getByRole(role, { name, exact: true });
  click = (name: string | RegExp, within?: Locator) => this.role("button", name, within).click();
  sees = (text: string | RegExp, within: Page | Locator = this.page) =>
    within.getByText(text).filter({ visible: true }).first().waitFor();
  go = (screen: string) => this.page.evaluate((to) => void (location.hash = to), `#/${screen}`);

  /** Also that nothing has gone wrong in the page so far. With `themes`, it is judged in each. */
  async expectAccessible(...themes: ("light" | "dark")[]): Promise<void> {
    const { page } = this;
    await page.waitForFunction(() => !document.querySelector('[aria-busy="true"], [data-loading]'));
    if (await page.evaluate(() => !("axe" in window))) await page.evaluate(AXE);
    for (const colorScheme of themes.length > 0 ? themes : (["light"] as const)) {
      await page.emulateMedia({ colorScheme });
      await page.waitForSelector(`html[data-mantine-color-scheme="${colorScheme}"]`, { state: "attached" });
      const { violations } = await page.evaluate(async () => {
        const isEndless = (animation: Animation) => animation.effect?.getTiming().iterations === Infinity;
        await new Promise(requestAnimationFrame);
        await Promise.allSettled(document.getAnimations().map((one) => isEndless(one) || one.finished));
        return (window as any).axe.run({ resultTypes: ["violations"], preload: false });
      });
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      expect(
        serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      ).toEqual([]);
    }
    this.expectNoFault();
  }

  expectNoFault(): void {
    expect(this.#faults).toEqual([]);
  }
}

/** Opens a screen, such as `library`, by a new link. The test fails on an error in the page, or a request that leaves the daemon. */
export async function openApp(m: GatewayMachine, screen = "", options: BrowserContextOptions & { link?: string } = {}) {
  // Debian's build of Chromium without its windows takes half the processor time.
  browser ??= launchChromium({ programs: ["chromium-headless-shell", "chromium"] });
  const { link = linkTo(m), ...more } = options;
  const started = await browser;
  const [context, document] = await Promise.all([
    started.newContext({
      viewport: { width: 1280, height: 800 },
      reducedMotion: "reduce",
      locale: "en",
      ...more,
    }),
    api(m, "GET /api/openapi.json"),
  ]);
  context.setDefaultTimeout(Number(process.env.LOADOUT_TEST_PATIENCE ?? 60_000));
  const app = new App(await context.newPage(), new URL(link).origin, document);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error(await app.page.locator("body").ariaSnapshot().catch(String));
    await context.close();
    app.expectNoFault();
  });
  await app.page.goto(`${link}#/${screen}`);
  return app;
}
