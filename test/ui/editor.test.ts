import { basename } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hideTokens, restoreTokens } from "../../src/library/editing/hidden-tokens.ts";
import { inLayoutOf, plainLines } from "../../src/library/editing/line-ends.ts";
import { hub, skill, token } from "../support/items.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, linkTo, openApp, until } from "./support.ts";

const HOSTILE = `---
name: trap
description: <img src=x onerror="window.hacked=1"> Use when testing.
---
# Title

<script>window.hacked = 1</script>
<iframe src="/health"></iframe>

[click](javascript:window.hacked=1) [site](https://example.com/) ![pixel](http://127.0.0.1:9/pixel.png)
`;

describeWith(["chromium"], "the editor", () => {
  test("lints a draft, shows what each tool would get, and never saves over a change on disk", async () => {
    const m = appMachine(hub("~/.loadout", "claude-code, codex", { "skills/trap/SKILL.md": HOSTILE }));
    const app = await openApp(m, "library");
    const { page } = app;
    await app.sees('<img src=x onerror="window.hacked=1">');
    await app.role("link", "trap").click();
    const preview = app.role("tabpanel");
    await app.sees("<script>window.hacked = 1</script>", preview);
    expect(await preview.locator("script, iframe, img").count()).toBe(0);
    expect(
      await preview.locator("a").evaluateAll((links) => links.map((link: any) => [link.href, link.target])),
    ).toEqual([["https://example.com/", "_blank"]]);
    expect(await page.evaluate(() => "hacked" in window)).toBe(false);

    await app.go("library");
    await app.click("New item");
    await app.role("combobox", "Kind").click();
    await app.role("option", "Subagent").click();
    await app.role("textbox", "Name").fill("two words");
    await app.click("Create");
    await app.sees("cannot be used as a name");
    await app.role("textbox", "Name").fill("critic");
    await page.keyboard.press("Enter");
    const [path, code] = ["~/.loadout/agents/critic.md", app.role("textbox", "Text of agents/critic.md")];
    await code.waitFor();
    const made = m.read(path);

    const typeAll = async (text: string) => {
      await code.press("Control+a");
      await page.keyboard.insertText(text);
    };
    await typeAll("---\ndescription: [\n---\nText.\n");
    await app.role("region", "Problems").getByLabel("Error").waitFor();
    const draft = "---\nname: critic\ndescription: Use when asked to review.\ntools: Read\n---\nFind the flaws.\n";
    await typeAll(draft);
    await app.role("tab", /What each tool gets.*loss/).click();
    await app.sees('sandbox_mode = "read-only"');
    await app.sees("cannot enforce this restriction", preview);
    const promised = await preview.locator("pre").filter({ visible: true }).textContent();
    await app.expectAccessible("dark", "light");
    expect(m.read(path)).toBe(made);
    await app.click("Language");
    await app.role("menuitem", "简体中文").click();
    await app.sees("该工具无法强制执行此限制，已改用文字写入提示词");
    await app.click("语言");
    await app.role("menuitem", "English").click();

    // A look at another screen loses nothing.
    await app.go("discover");
    await app.role("heading", "Discover").waitFor();
    await page.goBack();
    await code.press("Control+s");
    await until(() => expect(m.read(path)).toBe(draft));
    await app.click("Sync now");
    await until(() => expect(m.read("~/.codex/agents/critic.toml")).toBe(promised));

    m.edit(path, "flaws", "faults");
    await app.sees("Find the faults.", code);
    await typeAll(draft.replace("flaws", "bugs"));
    m.edit(path, "faults", "slips");
    await code.press("Control+s");
    await app.click("Compare");
    await app.sees("Find the slips.", app.role("dialog"));
    await app.expectAccessible();
    expect(m.read(path)).toContain("slips");
    await app.click("Go on with mine");
    await app.click("Save");
    await until(() => expect(m.read(path)).toContain("bugs"));
    await m.output("undo");
    expect(m.read(path)).toContain("slips");
  });

  test("keeps a draft and a notice with their project, and a draft when the daemon has gone", async () => {
    const m = appMachine({
      ...hub(".loadout", "claude-code", { "rules/units.md": "Use metres.\n" }),
      "~/site/.git/HEAD": "",
      ...hub("~/site/.loadout" as any, "claude-code", { "rules/units.md": "Use feet.\n" }),
    });
    m.json("sync", 0, { cwd: "~/site" });
    const app = await openApp(m, "library/project/rule/units");
    const { page } = app;
    const code = app.role("textbox", "Text of rules/units.md");
    const pick = async (name: RegExp, text: string) => {
      await app.click(/^Project/);
      await app.role("menuitem", name).first().click();
      await app.sees(text, code);
    };
    await code.fill("Use fathoms.");
    await app.click("Save");
    const notice = app.role("status").filter({ hasText: "Sync now" });
    await notice.waitFor();
    // Under the pointer, it stays.
    await notice.hover();
    await code.fill("Use knots.");
    await app.role("button", /^Project/).press("Enter");
    await app.role("menuitem", /^site/).press("Enter");
    await app.sees("Use feet.", code);
    await app.click("Sync now", notice);
    await app.sees("Made 1 change");
    expect(m.json("sync --dry-run").changes).toEqual([]);
    await pick(new RegExp(`^${basename(m.project)}`), "Use knots.");

    m.write({ ".loadout/loadout.yaml": "targets: [\n" });
    await app.sees(`${m.path(".loadout/loadout.yaml")}:2`);

    await page.clock.install();
    const turn = (value: string) =>
      page.evaluate((state) => {
        Object.defineProperty(document, "visibilityState", { value: state, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    const hungUp = page.waitForEvent("requestfailed", (request) => request.url().includes("/api/events"));
    await turn("hidden");
    await hungUp;
    await Promise.all([page.waitForResponse(/\/health$/), page.clock.fastForward(61_000)]);

    await page.route(/\/api\/events/, (route) => route.continue({ headers: { authorization: "Bearer ended" } }));
    await turn("visible");
    await app.sees("These edits were not saved");
    await app.sees("Use knots.", app.role("region", m.path(".loadout/rules/units.md")));
  });
});

test("a key under any name is in no reply, and is not given to another address", async () => {
  const keys = {
    header: "9f8e7d6c5b4a39281706",
    query: "0b1c2d3e-4f5a-6b7c-8d9e-0f1a2b3c4d5e",
    segment: "7c1f0e9d2b8a3746f5e4",
    flag: "Zk3q9Xw2Lm7Pv4Rt",
    fallback: "a1b2c3d4e5f6a7b8c9",
    named: "correct-horse",
    short: "tiny",
    plain: "opensesame",
  };
  const files = {
    "mcp/all.yaml": `web:
  url: http://127.0.0.1:9/${keys.segment}/mcp?profile=${keys.query}
  headers: { X-Tenant: ${keys.header} }
db:
  command: node
  args: [-e, "console.error(process.argv, process.env.DSN)", --, --licence, ${keys.flag}]
  env: { DSN: "\${DSN:-${keys.fallback}}", API_KEY: ${keys.named} }
`,
    "api/all.yaml": `near: { type: anthropic, base_url: "http://127.0.0.1:9?api-version=2&code=${keys.plain}", api_key: ${keys.short} }
one: { type: anthropic, base_url: "http://127.0.0.1:9", api_key: "\${secret:BOTH}" }
two: { type: anthropic, base_url: "http://127.0.0.1:8", api_key: "\${secret:BOTH}" }
`,
  };
  const m = appMachine(hub("~/.loadout", "claude-code", files));
  linkTo(m);
  const said = [await api(m, "GET /api/mcp/servers"), await api(m, "POST /api/mcp/servers/db/check", {})];
  for (const [name, text] of Object.entries(files)) {
    const file = await api(m, `GET /api/files/${name}`);
    said.push(file, await api(m, `PUT /api/files/${name}`, { text: `# Mine.\n${file.text}`, base: file.hash }));
    expect(m.read(`~/.loadout/${name}`)).toBe(`# Mine.\n${text}`);
  }
  // Halfway through an edit, the name that gave a token away is gone.
  const text = said[2].text.replace("API_KEY", "API_K");
  for (const item of ["mcp/web", "mcp/db"]) {
    const tried = await api(m, "POST /api/drafts", { file: "mcp/all.yaml", text, item });
    expect(tried.deliveries[0].copies[0].text).toContain("********");
    said.push(
      tried,
      await api(m, `GET /api/sync/diff?${new URLSearchParams({ item, path: m.path("~/.claude.json") })}`),
    );
  }
  await until(async () => {
    said.push(await api(m, "GET /api/mcp/servers/db/logs"));
    expect(JSON.stringify(said.at(-1))).toContain("--licence");
  });
  for (const key of Object.values(keys)) expect(JSON.stringify(said)).not.toContain(key);
  expect(said[4].text).toContain("api-version=2&");

  await api(m, "PUT /api/providers/one/key", { api_key: "new-key" });
  expect(m.config("~/.loadout/api/all.yaml")).toMatchObject({
    one: { api_key: "${secret:ONE_API_KEY}" },
    two: { api_key: "${secret:BOTH}" },
  });
});

test("a save keeps the BOM, line ends, mode and tokens, which no reply holds", async () => {
  const [secret, password] = [token(), "correct-horse-9"];
  const servers = `\uFEFF# Mine.\r\ndb:\r\n  command: db\r\n  env: { KEY: ${secret} }\n  args:\r\n    - --password\r\n    - ${password}\r\n`;
  const m = appMachine(
    hub("~/.loadout", "claude-code, codex", {
      "mcp/servers.yaml": servers,
      "hooks/hooks.yaml": "fmt: { event: PostToolUse, matcher: Edit, command: make fmt }\n",
      "skills/pdf/SKILL.md": skill("pdf"),
      "skills/pdf/run.sh": { text: "#!/bin/sh\n", mode: 0o750 },
    }),
  );
  m.json("sync");
  linkTo(m);
  const file = await api(m, "GET /api/files/mcp/servers.yaml");
  const text = file.text.replace("command: db", "command: pg");
  const tried = await api(m, "POST /api/drafts", { file: "mcp/servers.yaml", text, item: "mcp/db" });
  expect(tried.findings).toContainEqual(
    expect.objectContaining({ line: 4, message: expect.stringContaining("token") }),
  );
  const saved = await api(m, "PUT /api/files/mcp/servers.yaml", { text, base: file.hash });
  expect(m.read("~/.loadout/mcp/servers.yaml")).toBe(servers.replace("command: db", "command: pg"));
  expect(saved).toEqual(await api(m, "GET /api/files/mcp/servers.yaml"));
  expect(JSON.stringify([file, tried, saved, await api(m, "GET /api/items")])).not.toMatch(
    new RegExp(`${secret}|${password}`),
  );
  await api(m, "PUT /api/files/mcp/servers.yaml", { text: "", base: file.hash }, 409);
  const torn = hideTokens("mcp/a.yaml", `${plainLines(servers)}torn: [\n`, "key");
  expect([...torn.tokens.values()]).toEqual([secret, password]);
  // A mark from another file is no way to copy its token.
  const script = await api(m, "GET /api/files/skills/pdf/run.sh");
  await api(m, "PUT /api/files/skills/pdf/run.sh", { text, base: script.hash }, 422);
  await api(m, "PUT /api/files/skills/pdf/run.sh", { text: "x".repeat(5 * 2 ** 20), base: script.hash }, 413);
  await api(m, "PUT /api/files/skills/pdf/run.sh", { text: "exit\n", base: script.hash });
  expect([m.read("~/.loadout/skills/pdf/run.sh"), m.mode("~/.loadout/skills/pdf/run.sh")]).toEqual(["exit\n", 0o750]);

  const before = m.snapshot("~", { skip: ["~/.local"] });
  const draft = async (name: string, item: string, from: string, to: string) => {
    const edited = m.read(`~/.loadout/${name}`).replace(from, to);
    return (await api(m, "POST /api/drafts", { file: name, text: edited, item })).deliveries[0].copies[0].text;
  };
  expect(await draft("skills/pdf/SKILL.md", "skill/pdf", "How to", "Why to")).toBe(skill("pdf", "Why to pdf."));
  expect(await draft("hooks/hooks.yaml", "hook/fmt", "make fmt", "make tidy")).toContain("make tidy");
  expect(m.snapshot("~", { skip: ["~/.local"] })).toEqual(before);
});

test("nothing outside a hub is read or written", async () => {
  const m = appMachine({
    ...hub("~/.loadout", "claude-code", {
      "skills/pdf/SKILL.md": skill("pdf"),
      "skills/pdf/.env": "KEY=private\n",
      "skills/pdf/env.md": { link: ".env" },
      "skills/pdf/out": { link: "~/private" },
      "rules/linked.md": { link: "~/private/notes.md" },
      "secret.key": "private\n",
      ".git/config": "private\n",
    }),
    ...hub(".loadout", "claude-code", {
      "rules/linked.md": { link: "../../README.md" },
      skills: { link: "~/private" },
    }),
    "README.md": "private\n",
    "~/private/notes.md": "private\n",
  });
  linkTo(m);
  const before = m.snapshot("~", { skip: ["~/.local"] });
  const refused = {
    user: [
      "../private/notes.md",
      "rules/../../private/notes.md",
      m.path("~/private/notes.md"),
      "rules\\..\\..\\x.md",
      "rules/a\0.md",
      "skills/pdf/.env",
      "skills/pdf/env.md",
      "skills/pdf/out/notes.md",
      "skills/pdf/out/new.md",
      "rules/linked.md",
      "secret.key",
      ".git/config",
      "loadout.lock",
    ],
    project: ["rules/linked.md", "skills/notes.md", "../README.md", "owned"],
  };
  for (const [scope, names] of Object.entries(refused)) {
    for (const name of names) {
      const address = `/api/files/${encodeURIComponent(name)}?scope=${scope}`;
      await api(m, `GET ${address}`, undefined, 403);
      await api(m, `PUT ${address}`, { text: "new", base: "absent" }, 403);
      await api(m, `POST /api/drafts?scope=${scope}`, { file: name, text: "new" }, 403);
    }
  }
  await api(m, "GET /api/items/skill/..%2F..%2Fprivate", undefined, 404);
  await api(m, "POST /api/items", { kind: "rule", name: "../../escape" }, 400);
  expect(m.snapshot("~", { skip: ["~/.local"] })).toEqual(before);
});

test("any text comes back from the editor as it was, and an added line changes no other", () => {
  const piece = fc.constantFrom(
    "a",
    "b: 1",
    "\n",
    "\r\n",
    "\r",
    " ",
    `key: ${token()}`,
    "•••hidden-0123abcd•••",
    "$&",
    "中",
  );
  const texts = fc
    .tuple(fc.constantFrom("", "\uFEFF"), fc.array(piece, { maxLength: 30 }))
    .map(([bom, all]) => bom + all.join(""));
  fc.assert(
    fc.property(texts, (stored) => {
      const { text, tokens } = hideTokens("a.yaml", plainLines(stored), "key");
      expect(inLayoutOf(stored, restoreTokens(text, tokens))).toBe(stored);
      expect(inLayoutOf(stored, restoreTokens(`new\n${text}`, tokens)).replace(/new\r?\n/, "")).toBe(stored);
    }),
    { seed: 8, numRuns: 300 },
  );
});
