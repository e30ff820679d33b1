import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { processTree } from "../../bench/process-memory.mjs";
import { npmVariables } from "../../scripts/setup/install.mjs";
import { addLauncher, uninstallWindow } from "../../src/desktop/install/install.ts";
import lock from "../../src/desktop/install/packages-lock.json";
import { trayChoices } from "../../src/desktop/tray/choices.ts";
import { menuOf } from "../../src/desktop/tray/menu.ts";
import { wordsFor } from "../../src/desktop/tray/words.ts";
import { openWindow } from "../../src/desktop/window/window.ts";
import { modelRoster } from "../../src/models/roster.ts";
import { expectGone, type GatewayMachine } from "../gateway/support.ts";
import { hostOf } from "../support/host.ts";
import { CLI, type Files, Machine, machine, STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { openDesktop, traysOf } from "./desktop.ts";
import { appMachine, until } from "./support.ts";

const WINDOW = `${STATE}/desktop/window`;
const ENTRY = "~/.local/share/applications/loadout.desktop";
const [INDIGO, RED] = ["4f46e5", "dc2626"];

const skill = (name: string) => `---\nname: ${name}\ndescription: About ${name}.\n---\nDo it.\n`;
const HUB: Files = {
  "~/.loadout/loadout.yaml":
    "targets: [claude-code]\nmodels:\n  fast: [work/small]\nprofiles:\n  writing: [skill/prose]\n  data: [skill/sql]\n",
  "~/.loadout/api/work.yaml": "work:\n  type: anthropic\n  base_url: http://127.0.0.1:9\n  api_key: ${KEY:-none}\n",
  "~/.loadout/skills/prose/SKILL.md": skill("prose"),
  "~/.loadout/skills/sql/SKILL.md": skill("sql"),
};

/** With a `$BROWSER` that writes down what it is given. */
function userMachine(files: Files = {}): GatewayMachine {
  const m = appMachine({
    "~/browser": { text: '#!/bin/sh\necho "$1" >> ~/opened\n', mode: 0o755 },
    "~/opened": "",
    ...files,
  });
  m.env.BROWSER = m.path("~/browser");
  return m;
}
const opened = (m: Machine) => m.read("~/opened").split("\n").slice(0, -1);
const givesToken = async (link: string) => /name="loadout-token" content="[^"]/.test(await (await fetch(link)).text());

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

test("without the window it opens the browser, and --json opens nothing", async () => {
  const m = userMachine();
  expect(m.json("ui --screen cost")).toEqual({
    url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/\?link=.+#\/cost$/),
  });
  const { code, stdout, stderr } = m.run("ui", { env: { DISPLAY: "unused" } });
  expect([code, stderr]).toEqual([0, expect.stringContaining("loadout ui --install")]);
  await until(() => expect(opened(m)).toEqual([stdout.trim()]));
  expect(await givesToken(stdout.trim())).toBe(true);
  expect(m.run(["ui", "--screen", 'x";y']).code).toBe(2);
});

test("the tray's menu has what the hub knows, in the user's language", () => {
  const m = machine({
    ...HUB,
    "~/.loadout/api/local.yaml": "local:\n  type: anthropic\n  base_url: http://127.0.0.1:9\n",
  });
  const menu = (LANG: string) => {
    const host = { ...hostOf(m), env: { ...m.env, LANG } };
    const { entries } = menuOf(wordsFor(host), trayChoices(host, modelRoster(host, {})), {}, {} as any);
    return entries.map(
      ({ title, entries: below }) => below?.map((one) => one.title + (one.checked ? " *" : "")) ?? title,
    );
  };
  m.edit("~/.loadout/loadout.yaml", "models:", "use: data\nmodel: work/Large\nmodels:");
  expect(menu("en_GB.UTF-8").slice(1, 3)).toEqual([
    ["The tools' own providers", "fast", "work/Large *", "work/small", "local: choose a model…"],
    ["No profile", "writing", "data *"],
  ]);
  m.edit("~/.loadout/loadout.yaml", "model: work/Large\n", "");
  expect(menu("zh_CN.UTF-8").slice(0, 2)).toEqual([
    "打开 Loadout",
    ["各工具自带的供应商 *", "fast", "work/Large", "work/small", "local：选择模型…"],
  ]);
  m.write({ "~/.loadout/loadout.yaml": "models: [" });
  expect(menu("en")[0]).toMatch(/^Error: loadout\.yaml: /);
});

describeWith(["gio"], "launchers", () => {
  /** Loadout's place is taken by a script that says how it was started. */
  function launching(platform: NodeJS.Platform) {
    const state = "~/a b \"c\" 'd' $HOME `e` \\f %u 中";
    const report = `fs.writeFileSync(process.env.HOME + "/started", JSON.stringify([process.argv.slice(2), process.env.LOADOUT_STATE]))`;
    const m = machine({ [`${state}/cli.cjs`]: `const fs = require("fs"); ${report}` });
    const env = { ...m.env, LOADOUT_STATE: m.path(state) };
    const host = { ...hostOf(m), platform, env, program: [process.execPath, m.path(`${state}/cli.cjs`)] as any };
    const expectStarted = () => until(() => expect(JSON.parse(m.read("~/started"))).toEqual([["ui"], m.path(state)]));
    return { m, host, expectStarted };
  }

  test.each([
    ["linux", ENTRY, (path: string) => ["gio", "launch", path]],
    ["darwin", "~/Applications/Loadout.app", (path: string) => [join(path, "Contents/MacOS/loadout")]],
  ] as const)(
    "that of %s starts the app from any path, and someone else's is kept",
    async (platform, place, command) => {
      const { m, host, expectStarted } = launching(platform);
      const path = m.path(place);
      expect(addLauncher(host)).toEqual({ launcher: path, changed: [path], warnings: [] });
      expect(addLauncher(host).changed).toEqual([]);
      const [program, ...args] = command(path);
      execFileSync(program, args, { env: { ...m.env, DBUS_SESSION_BUS_ADDRESS: "disabled:" }, stdio: "pipe" });
      await expectStarted();
      expect(uninstallWindow(host).changed).toContain(path);
      expect(m.has(place)).toBe(false);

      m.write({ [platform === "linux" ? place : `${place}/Contents/MacOS/loadout`]: "mine" });
      const before = m.snapshot(place);
      for (const report of [addLauncher(host), uninstallWindow(host)])
        expect(report).toMatchObject({ changed: [], warnings: [{ path }] });
      expect(m.snapshot(place)).toEqual(before);
    },
  );

  test("that of Windows is asked of PowerShell, for which a script stands in", () => {
    const { m, host } = launching("win32");
    host.env.PATH = m.path("~/bin");
    expect(addLauncher(host).warnings[0].message).toContain("PowerShell could not");
    const save = `const { env } = process; require("fs").writeFileSync(env.LINK_PATH, [env.LINK_TARGET, env.LINK_ARGUMENTS, env.LINK_DESCRIPTION].join("|"), "utf16le")`;
    m.write({ "~/bin/powershell.exe": { text: `#!${process.execPath}\n${save}`, mode: 0o755 } });
    const path = m.path("~/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Loadout.lnk");
    expect(addLauncher(host).changed).toEqual([path]);
    const script = join(host.env.LOADOUT_STATE, "desktop/window/start.cjs");
    expect(readFileSync(path, "utf16le").split("|").slice(0, 2)).toEqual([process.execPath, `"${script}"`]);
    expect(addLauncher(host)).toMatchObject({ changed: [], warnings: [] });
    expect(uninstallWindow(host).changed).toContain(path);
  });
});

describeWith(["Xvfb", "trayer", "xdotool", "import", "/usr/bin/python3"], "the real window", () => {
  let installer: Machine;
  let desktop: Awaited<ReturnType<typeof openDesktop>>;

  beforeAll(async () => {
    installer = new Machine();
    const { changed } = installer.json("ui --install", 0, {
      env: { ...npmVariables(), npm_config_engine_strict: "true" },
    });
    expect(changed).toEqual([WINDOW, ENTRY].map((path) => installer.path(path)));
    desktop = await openDesktop(installer);
  });
  afterAll(async () => {
    await desktop?.close();
    installer.dispose();
  });

  function windowMachine(files?: Files): GatewayMachine {
    const m = userMachine(files);
    cpSync(installer.path(WINDOW), m.path(WINDOW), { recursive: true });
    Object.assign(m.env, desktop.env);
    return m;
  }

  function startApp(m: GatewayMachine, args: string) {
    const { child, done } = m.start(args);
    m.atEnd(() => (child.kill(), done));
    const trays = () => traysOf(child.pid!);
    const pids = () => processTree(child.pid, m.daemon.pid).map(({ pid }) => pid);
    return { child, done, trays, pids };
  }

  const icon = () => desktop.colours("24x24+0+0");

  test("shows the app, and its tray switches provider and profile", async () => {
    const m = windowMachine(HUB);
    const app = startApp(m, "ui --tray --screen library");
    await until(() => expect(app.trays()).toHaveLength(1));
    const window = await desktop.place(120);
    // The page stores the token that its link was traded for, and draws its logo in the sidebar.
    await until(() => expect(m.filesWith("loadout-token", "~/.local/share/loadout")).not.toEqual([]));
    await until(() => expect(desktop.colours("200x80+120+40").get(INDIGO)).toBeGreaterThan(100));
    expect(
      processTree(app.child.pid)
        .flatMap(({ args }) => args)
        .join(),
    ).not.toContain("link=");

    const closed = app.pids().filter((pid) => ![app.child.pid, ...app.trays()].includes(pid));
    desktop.askToClose(window);
    await expectGone(closed);

    await desktop.click("Down Down", 3, 3);
    await until(() => expect(m.config("~/.claude/settings.json").model).toBe("small"));
    expect(m.config("~/.loadout/loadout.yaml").model).toBe("work/small");
    await desktop.click("Down Down Down", 2, 3);
    await until(() => expect(m.read("~/.claude/skills/prose/SKILL.md")).toContain("Do it."));
    expect(m.has("~/.claude/skills/sql")).toBe(false);
    await desktop.click("Down Down", 1, 3);
    await until(() => expect(m.has("~/.claude/settings.json")).toBe(false));

    // A profile that is new in the hub shows up, and a conflict that it meets turns the icon red.
    const [oldTray] = app.trays();
    m.write({ "~/.claude/skills/sql/SKILL.md": `${skill("sql")}Mine.\n` });
    m.edit(
      "~/.loadout/loadout.yaml",
      "  data: [skill/sql]\n",
      "  data: [skill/sql]\n  both: [skill/sql, skill/prose]\n",
    );
    await expectGone([oldTray]);
    await until(() => expect([icon().has(INDIGO), icon().has(RED)]).toEqual([true, false]));
    await desktop.click("Down Down Down", 4, 4);
    await until(() => expect(icon().has(RED)).toBe(true));
    expect(m.config("~/.loadout/loadout.yaml").use).toBe("both");
    expect(m.read("~/.claude/skills/sql/SKILL.md")).toContain("Mine.");

    // The conflict is the first entry, and opens the window again.
    await desktop.choose("Down");
    await desktop.place(120);
    await until(() => expect([icon().has(INDIGO), icon().has(RED)]).toEqual([true, false]));
    const pids = app.pids();
    await desktop.choose("Up");
    expect(await app.done).toEqual({ code: 0, output: expect.stringMatching(/conflict.*skills\/sql/) });
    await expectGone(pids);
    expect(opened(m)).toEqual([]);
  });

  test("two share one tray, and neither a kill nor the close button leaves a process", async () => {
    const m = windowMachine();
    const first = startApp(m, "ui");
    await until(() => expect(first.trays()).toHaveLength(1));
    const behind = await desktop.place(600);
    const second = startApp(m, "ui");
    const window = await desktop.place(120, behind);
    await until(() => expect(desktop.colours("200x80+120+40").get(INDIGO)).toBeGreaterThan(100));
    expect(second.trays()).toEqual([]);

    const killed = first.pids();
    first.child.kill("SIGKILL");
    await expectGone(killed);
    await until(() => expect(second.trays()).toHaveLength(1));
    const closed = second.pids();
    desktop.askToClose(window);
    expect(await second.done).toEqual({ code: 0, output: "" });
    await expectGone(closed);
  });

  test("hands an outside link to the browser, and does not go there", async () => {
    const m = windowMachine();
    const visits: string[] = [];
    const outside = await serve((request, response) => response.end(void visits.push(request.url!)));
    const links = [`href="${outside}/plain"`, `href="file:///"`, `href="${outside}/blank" target="_blank"`];
    const rows = links.map((link) => `<a ${link} style="display: block; height: 200px; background: #${RED}"></a>`);
    const page = await serve((_request, response) =>
      response.setHeader("content-type", "text/html").end(rows.join("")),
    );
    const window = openWindow(hostOf(m), page);
    onTestFinished(async () => void (window.close(), await window.closed));
    await window.shown;
    await until(() => expect(desktop.colours("1x1+500+500").has(RED)).toBe(true));
    for (const y of [100, 300, 500]) desktop.xdotool(`mousemove 500 ${y} click 1`);
    await until(() => expect(opened(m).toSorted()).toEqual([`${outside}/blank`, `${outside}/plain`]));
    expect(visits).toEqual([]);
  });

  test("gives way to the browser where it cannot load, and says why", async () => {
    const m = windowMachine();
    const expectBrowser = async (env: Record<string, string>, reason: RegExp) => {
      const { code, stdout, stderr } = m.run("ui", { env });
      expect([code, stderr]).toEqual([0, expect.stringMatching(reason)]);
      await until(() => expect(opened(m)).toContain(stdout.trim()));
    };
    await expectBrowser({ DISPLAY: "" }, /no display/);
    await expectBrowser({ DISPLAY: "nonsense" }, /window could not start: .*gtk/i);
    const library = join(
      m.path(WINDOW),
      readdirSync(m.path(WINDOW)).find((name) => name.endsWith(".node"))!,
    );
    const needing = readFileSync(library, "latin1").replaceAll("libwebkit2gtk-4.1.so.0", "libwebkit2gtk-4.1.so.9");
    m.write({ [library]: Buffer.from(needing, "latin1") });
    await expectBrowser({}, /libwebkit2gtk-4\.1\.so\.9 is missing\n.*Install libwebkit2gtk-4\.1-0 on Debian/);
  });

  test("is installed once, only from the pinned archives, and can be removed", async () => {
    const before = installer.snapshot("~/.local", { times: true });
    expect(installer.json("ui --install", 0, { env: { PATH: "" } }).changed).toEqual([]);
    expect(installer.snapshot("~/.local", { times: true })).toEqual(before);
    expect(installer.json("ui --uninstall").changed).toHaveLength(2);
    expect([WINDOW, ENTRY].filter(installer.has)).toEqual([]);

    const m = userMachine();
    const registry: string = await serve((request, response) => {
      const name = request.url!.slice(1);
      if (name.endsWith(".tgz")) return response.end(execFileSync("tar", ["cz", "-C", m.home, "browser"]));
      const { version } = lock.packages[`node_modules/${name}`];
      const versions = { [version]: { name, version, dist: { tarball: `${registry}/${name}.tgz` } } };
      return response.end(JSON.stringify({ name, versions }));
    });
    const { code, output } = await m.later("ui --install", {
      env: { npm_config_registry: registry, npm_config_fetch_retries: "0" },
    });
    expect([code, output]).toEqual([1, expect.stringContaining("EINTEGRITY")]);
    expect([readdirSync(m.path(`${STATE}/desktop`)), m.has(ENTRY)]).toEqual([[], false]);
  });
});

test("the demo runs on a sample machine until it is interrupted, and leaves nothing", async () => {
  const m = machine({ "~/tmp/.keep": "" });
  const before = m.snapshot();
  const script = join(dirname(CLI), "../scripts/start.mjs");
  const env = { ...m.env, TMPDIR: m.path("~/tmp") };
  const demo = spawn(process.execPath, [script, "ui", "--demo", "--json"], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(demo, "exit");
  onTestFinished(async () => void (demo.kill(), await ended));
  const { url } = JSON.parse(String((await Promise.race([once(demo.stdout, "data"), ended]))[0]));
  expect(url).toMatch(/#\/welcome$/);
  expect(await givesToken(url)).toBe(true);
  const pids = processTree(demo.pid).map(({ pid }) => pid);
  demo.kill("SIGINT");
  expect(await ended).toEqual([0, null]);
  await expectGone(pids);
  expect(m.snapshot()).toEqual(before);
});
