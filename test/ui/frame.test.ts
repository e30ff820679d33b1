import { request } from "node:http";
import { expect, test } from "vitest";
import { expectGone } from "../gateway/support.ts";
import { hub, skill } from "../support/items.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, linkTo, openApp, until } from "./support.ts";

const HUB = hub("~/.loadout", "claude-code", { "skills/pdf/SKILL.md": skill("pdf") });

const tokenIn = (page: string) => /name="loadout-token" content="(.*?)"/.exec(page)![1];

/** The next test's daemon may get the same port, and a socket kept from this one would then fail. */
const get = (url: string, headers = {}) => fetch(url, { headers: { ...headers, connection: "close" } });

/** `fetch` would tidy the path, and lets nobody set `Host`. */
const statusOf = (port: number, path: string, headers = {}) =>
  new Promise((done, fail) =>
    request({ host: "127.0.0.1", port, path, headers }, (reply) => done(reply.resume().statusCode))
      .on("error", fail)
      .end(),
  );

test("a link gives its token once, and that token opens /api alone, as the caller", async () => {
  const m = appMachine({ ...HUB, ...hub("~/other" as any, "codex", { "rules/far.md": "Far away.\n" }) });
  const link = linkTo(m);
  const { origin } = new URL(link);
  const lasting = m.read("~/.local/state/loadout/daemon/token").trim();
  expect(link).not.toContain(lasting);

  const first = await get(link);
  const token = tokenIn(await first.text());
  expect(token).toMatch(/^[\w-]{43}$/);
  expect(token).not.toBe(lasting);
  expect(first.headers.get("cache-control")).toBe("no-store");
  expect(first.headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'$/,
  );
  expect(first.headers.get("content-security-policy")).not.toMatch(/unsafe|data:|\*/);
  for (const [address, status] of [
    [link, 403],
    [`${origin}/?link=guess`, 403],
    [origin, 200],
  ] as const) {
    const reply = await get(address);
    expect([reply.status, tokenIn(await reply.text())]).toEqual([status, ""]);
  }
  expect(m.filesWith(token)).toEqual([]);

  const { port } = m.daemon;
  const authorization = `Bearer ${token}`;
  expect(await statusOf(port, "/api/items", { authorization })).toBe(200);
  expect(await statusOf(port, "/api/items")).toBe(401);
  expect(
    await statusOf(port, "/api/items", { authorization: `Bearer ${new URL(link).searchParams.get("link")}` }),
  ).toBe(401);
  for (const path of ["/mcp", "/v1/models"]) expect(await statusOf(port, path, { authorization })).toBe(401);
  expect(await statusOf(port, "/api/items", { authorization, origin: "https://example.com" })).toBe(403);
  expect(await statusOf(port, "/", { host: "example.com" })).toBe(403);
  for (const path of ["/assets/../../main.cjs", "/assets/..%2F..%2Fmain.cjs", "/assets/none.js"])
    expect([401, 404]).toContain(await statusOf(port, path));

  // The daemon was started by another caller, with another hub.
  const other = tokenIn(await (await get(linkTo(m, { env: { LOADOUT_HOME: m.path("~/other") } }))).text());
  const listed: any = await (await get(`${origin}/api/items`, { authorization: `Bearer ${other}` })).json();
  expect(listed.items).toMatchObject([{ name: "far" }]);

  const fixed = tokenIn(await (await get(m.json(`ui --config ${m.path("~/other")}`).url)).text());
  const inScope = (scope: string) => statusOf(port, `/api/items?scope=${scope}`, { authorization: `Bearer ${fixed}` });
  expect([await inScope("user"), await inScope("project")]).toEqual([200, 403]);
});

test("wrong input is refused, and a process of the hub's routes that dies is replaced", async () => {
  const m = appMachine(HUB);
  linkTo(m);
  for (const [query, words] of [
    ["limt=1", "limt"],
    ["limit=many", "limit"],
    ["kind=thing", "kind"],
    ["scope=both", "scope"],
  ])
    expect((await api(m, `GET /api/items?${query}`, undefined, 400)).error.message).toContain(words);
  expect((await api(m, "GET /api/items?text=1")).total).toBe(0);

  const { pid } = m.daemon;
  const workers = () => m.read(`/proc/${pid}/task/${pid}/children`).trim().split(" ").map(Number);
  const [worker] = workers();
  process.kill(worker, "SIGKILL");
  await expectGone([worker]);
  await until(async () => expect((await api(m, "GET /api/items")).total).toBe(1));
  m.remove("~/.loadout");
  m.write({ "~/.loadout": "a plain file" });
  expect((await api(m, "GET /api/health", undefined, 500)).error).toEqual({
    type: "ConfigError",
    message: "a file stands where a folder is needed",
    path: m.path("~/.loadout/loadout.yaml"),
  });

  const left = workers();
  process.kill(pid, "SIGKILL");
  await expectGone(left);
});

describeWith(["chromium"], "the frame", () => {
  test("is used by keyboard, in either language and theme, and says when the daemon has gone", async () => {
    const m = appMachine({
      ...HUB,
      "~/work/site/.git/HEAD": "",
      ...hub("~/work/site/.loadout" as any, "codex", { "rules/site.md": "The site.\n" }),
    });
    const link = linkTo(m);
    const app = await openApp(m, "", { link });
    const { page } = app;
    await app.role("link", "pdf").waitFor();
    expect(page.url()).toBe(`${new URL(link).origin}/#/library`);
    expect(await page.content()).not.toContain(await page.evaluate(() => sessionStorage.getItem("loadout-token")));

    const command = async (text: string, first: string | RegExp) => {
      await page.keyboard.press("Control+k");
      await page.keyboard.type(text);
      await page.getByRole("option", { name: first, selected: true }).waitFor();
      await page.keyboard.press("Enter");
    };
    await command("sync now", "Sync now");
    await app.sees("Every tool is up to date");
    expect(m.read("~/.claude/skills/pdf/SKILL.md")).toBe(skill("pdf"));
    await page.keyboard.press("Control+k");
    await app.role("option", "Library").waitFor();
    await app.expectAccessible();
    await page.keyboard.press("Escape");
    await command("pdf", /pdf/);
    await app.role("heading", "pdf").waitFor();
    await command("dark", "Theme: Dark");
    await command("中文", "Language: 简体中文");
    await app.role("link", "资源库").click();

    await page.reload();
    await app.role("heading", "资源库").waitFor();
    expect(
      await page.evaluate(() => [document.documentElement.lang, document.documentElement.dataset.mantineColorScheme]),
    ).toEqual(["zh-CN", "dark"]);
    await app.click("语言");
    await app.role("menuitem", "English").click();

    await app.click(/^Project/);
    await app.role("menuitem", "Open another folder…").click();
    await app.role("textbox", "Folder").fill("~/nowhere");
    await page.keyboard.press("Enter");
    await app.sees("project should be the full path of a folder");
    await app.role("textbox", "Folder").fill("~/work/site");
    await page.keyboard.press("Enter");
    await app.role("link", "site").waitFor();

    const used = await openApp(m, "", { link });
    await used.sees("This link has been used or has run out");
    await m.output("stop");
    await app.sees("The daemon has stopped");
  });
});
