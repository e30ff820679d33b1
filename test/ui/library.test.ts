import { expect, test } from "vitest";
import { agent, hub, skill } from "../support/items.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, linkTo, openApp, until } from "./support.ts";

const SETTINGS = "~/.loadout/loadout.yaml";
const tagged = (name: string, body: string) =>
  `---\nname: ${name}\ndescription: Use for ${name}.\ntags: [docs]\n---\n${body}\n`;
const many = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`skills/s${100 + at}/SKILL.md`, skill(`s${100 + at}`)]));

describeWith(["chromium"], "the library", () => {
  test("finds, switches, groups and removes items, and follows the disk", async () => {
    const m = appMachine({
      ...hub("~/.loadout", "claude-code, codex", {
        "skills/pdf/SKILL.md": tagged("pdf", "Merge and split documents."),
        "skills/slides/SKILL.md": tagged("slides", "做演示文稿。"),
        "agents/reviewer.md": agent("reviewer"),
        "commands/bad.md": "---\ndescription: [\n---\nText.\n",
      }),
      ...hub(".loadout", "claude-code", { "rules/style.md": "Be brief.\n" }),
    });
    m.edit(SETTINGS, /^/, "# Mine.\n");
    const before = m.read(SETTINGS);
    const app = await openApp(m, "library");
    const { page } = app;
    const listed = (names: string[]) =>
      until(async () => expect(await app.role("grid").getByRole("link").allTextContents()).toEqual(names));
    const switches = () => m.config(SETTINGS).items;
    await listed(["pdf", "slides", "style", "reviewer", "bad"]);
    await app.sees("1 fault in the hub");
    await app.expectAccessible("dark", "light");
    m.remove("~/.loadout/commands");
    await listed(["pdf", "slides", "style", "reviewer"]);

    await page.keyboard.press("/");
    for (const [text, names] of [
      ["split", ["pdf"]],
      ["演示", ["slides"]],
      ["r", ["reviewer"]],
    ] as const) {
      await app.role("searchbox").fill(text);
      await listed([...names]);
    }
    await app.role("searchbox").fill("nothing like it");
    await app.click("Clear the filters");
    await page.getByRole("radiogroup").getByText("Project").click();
    await listed(["style"]);
    await app.role("switch", "style").click();
    await until(() => expect(m.config(".loadout/loadout.yaml").items).toEqual({ "rule/style": { enabled: false } }));
    await page.getByRole("radiogroup").getByText("All").click();

    // By the keyboard: from the name, past the item's own switch and Claude Code's.
    await app.role("link", "pdf").focus();
    for (const key of ["ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "Space"]) await page.keyboard.press(key);
    await until(() => expect(switches()).toEqual({ "skill/slides": { except: ["codex"] } }));
    await app.click("Sync now");
    await app.sees("Every tool is up to date");
    expect([m.has("~/.claude/skills/slides"), m.has("~/.agents/skills/slides"), m.has("~/.agents/skills/pdf")]).toEqual(
      [true, false, true],
    );
    await app.role("switch", "slides in Codex").click();
    await until(() => expect(m.read(SETTINGS)).toBe(before));

    await app.role("combobox", "Any tag").click();
    await app.role("option", "docs").click();
    await listed(["pdf", "slides"]);
    await app.role("checkbox", "Select all").click();
    await app.click("Turn off");
    await app.role("menuitem", "In Claude Code").click();
    const except = { except: ["claude-code"] };
    await until(() => expect(switches()).toEqual({ "skill/pdf": except, "skill/slides": except }));
    await app.click("Add to a profile");
    await app.role("combobox", "Profile").fill("office");
    await app.click("Add");
    await until(() => expect(m.config(SETTINGS).profiles).toEqual({ office: ["skill/pdf", "skill/slides"] }));
    await page.getByRole("switch", { name: "pdf", exact: true, checked: false }).waitFor();
    await app.click("Profiles");
    await app.role("switch", "office").click();
    await until(() => expect(m.config(SETTINGS).use).toBe("office"));
    await app.expectAccessible();
    await app.click("Take out skill/pdf");
    await until(() => expect(m.config(SETTINGS).profiles.office).toEqual(["skill/slides"]));
    await app.click("Delete the profile office");
    await app.sees("No profiles yet");
    expect(Object.keys(m.config(SETTINGS))).toEqual(["targets", "items"]);
    await page.keyboard.press("Escape");

    await app.role("checkbox", "Select pdf").click();
    await app.click("Remove");
    await app.click("Remove", app.role("dialog"));
    await listed(["slides"]);
    expect(m.has("~/.loadout/skills/pdf")).toBe(false);
    await app.click("Undo", app.role("status").filter({ hasText: "Removed 1 item" }));
    await listed(["pdf", "slides"]);

    await app.click("Tools");
    await app.role("combobox", "Tools").fill("gemini cli");
    await app.role("option", "Gemini CLI").click();
    await page.keyboard.press("Tab");
    await app.click("Save");
    await app.role("columnheader", "Gemini CLI").waitFor();
    expect(m.read(SETTINGS)).toMatch(/^# Mine\.\ntargets: \[claude-code, codex, gemini-cli\]/);
  });

  test("reaches the end of a long list by the keyboard, and switches all of it", async () => {
    const m = appMachine(hub("~/.loadout", "claude-code", many(250)));
    const app = await openApp(m, "library");
    await app.role("link", "s100").press("End");
    await until(async () => expect(await app.page.locator(":focus").textContent()).toBe("s349"));
    expect(await app.role("row").count()).toBeLessThan(30);
    await app.role("checkbox", "Select all").click();
    await app.click("Turn off");
    await app.role("menuitem", "The item itself").click();
    await until(() => expect(Object.keys(m.config(SETTINGS).items)).toHaveLength(250));
  });
});

test("a page says of each item what `list` and a sync say", async () => {
  const needing = "---\nname: zz\ndescription: Needs it.\ndependencies: { mcp: [db] }\n---\nText.\n";
  const m = appMachine({
    ...hub("~/.loadout", "claude-code, pi", {
      ...many(3),
      "skills/zz/SKILL.md": needing,
      "skills/calc/skill.yaml": "type: subprocess\ncommand: [calc]\ndescription: Adds numbers.\n",
      "mcp/servers.yaml": "db: { command: db }\nidle: { command: idle }\n",
      "prompts/letter.j2": "Dear {{ name }}",
    }),
    ...hub(".loadout", "claude-code", { "skills/s100/SKILL.md": skill("s100") }),
  });
  m.json("disable mcp/db mcp/idle skill/s101");
  linkTo(m);
  const pages = await Promise.all([0, 2, 4, 6, 8].map((offset) => api(m, `GET /api/items?offset=${offset}&limit=2`)));
  const items = pages.flatMap((page) => page.items);
  expect(items.filter(({ overruled }) => !overruled)).toMatchObject(m.json("list"));
  expect(items.filter(({ overruled }) => overruled)).toMatchObject([{ name: "s100", scope: "user" }]);
  expect(items.filter(({ enabled }) => !enabled).map(({ name }) => name)).toEqual(["s101", "idle"]);
  const names = async (query: string) => (await api(m, `GET /api/items?${query}`)).items.map(({ name }) => name);
  expect(await names("text=numbers")).toEqual(["calc"]);
  expect(await names("text=lett")).toEqual(["letter"]);
  expect(await names("enabled=false&kind=mcp")).toEqual(["idle"]);
  expect(await names("target=claude-code&scope=user&kind=mcp")).toEqual(["db"]);

  await api(m, "POST /api/switches", { items: ["skill/s100"], enabled: true, targets: ["emacs"] }, 400);
  await api(m, "PUT /api/profiles/a?scope=user", { add: ["skill/none"] }, 400);
  await api(m, "PUT /api/profiles/a%3A%20b?scope=user", { add: ["skill/s100"] }, 400);
  m.write({
    [SETTINGS]: "Profiles:\r\n  A: [skill/s100, 'model:p/m'] # Work.\r\n  b: { items: [skill/s100], model: p/m }\r\n",
  });
  for (const name of ["a", "b"]) await api(m, `PUT /api/profiles/${name}?scope=user`, { add: ["tag:x"] });
  expect(m.config(SETTINGS).Profiles).toEqual({
    A: ["skill/s100", "tag:x", "model:p/m"],
    b: { items: ["skill/s100", "tag:x"], model: "p/m" },
  });
  expect(m.read(SETTINGS)).toContain("# Work.\r\n");

  m.write({ [SETTINGS]: "target: []\n" });
  expect(await api(m, "GET /api/items")).toMatchObject({ total: 0, errors: [{ path: m.path(SETTINGS), line: 1 }] });
  const { hash } = await api(m, "GET /api/files/loadout.yaml?scope=user");
  await api(m, "PUT /api/files/loadout.yaml?scope=user", { text: "targets: [pi]\n", base: hash });
  expect((await api(m, "GET /api/items?scope=user")).tools).toEqual(["pi"]);
});
