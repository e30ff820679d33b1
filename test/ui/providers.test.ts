import { expect, test } from "vitest";
import { usageFileName } from "../../src/models/usage-log.ts";
import { fails, json, Upstream } from "../proxy/upstream.ts";
import { STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, openApp, until } from "./support.ts";

const SETTINGS = "~/.loadout/loadout.yaml";
const CLAUDE = "~/.claude/settings.json";
const KEYS = {
  wrong: "wrong-key-typed-first",
  right: "right-key-typed-later",
  inFile: "plain-key-in-the-file",
  inHeader: "Hd7kQ2mZ9xW4vB8n",
  inOddHeader: "plain-key-in-a-header",
  inQuery: "plain-key-in-the-query",
};
const OWN_SETTINGS = '{\n  "theme": "dark"\n}\n';
const HUB = `targets: [claude-code, codex]
models:
  steady: # in this order
    - old/one
    - old/two
prices:
  old/one: { input: 2, output: 10 }
`;

function usage() {
  const at = Date.now();
  const tokens = { fresh: 1_000_000, cacheRead: 0, cacheWrite: 0, output: 100_000 };
  const lines = ["one", "one", "unheard-of"].map((model) => ({
    version: 1,
    at,
    provider: "old",
    model,
    usage: tokens,
    ms: 5,
  }));
  return { [`${STATE}/usage/${usageFileName(at)}`]: lines.map((line) => `${JSON.stringify(line)}\n`).join("") };
}

describeWith(["chromium"], "the providers screen", () => {
  test("adds, tests and switches a provider, orders a chain and shows the spend, and never shows a key", async () => {
    const provider = await new Upstream().listen();
    provider.otherwise = (heard) => {
      const { authorization, "x-api-key": inHeader = "", "x-tenant": odd = "" } = heard.headers;
      const isRight = authorization === `Bearer ${KEYS.right}`;
      const refusal = fails(401, `refused ${authorization} ${String(inHeader)} ${String(odd)} at ${heard.url}`);
      (isRight ? json(200, { data: [{ id: "large" }, { id: "small" }] }) : refusal)(heard);
    };
    const old = `old:
  type: openai-compatible # as it was
  base_url: ${provider.url}/v1?code=${KEYS.inQuery}
  api_key: ${KEYS.inFile}
  headers: { X-Api-Key: ${KEYS.inHeader}, X-Tenant: ${KEYS.inOddHeader} }
`;
    const m = appMachine({ [SETTINGS]: HUB, [CLAUDE]: OWN_SETTINGS, "~/.loadout/api/old.yaml": old, ...usage() });
    m.atEnd(() => provider.close());
    const app = await openApp(m, "providers");
    const { page, role, click, sees } = app;
    const pages: string[] = [];
    const notePage = async () => pages.push(await page.content());

    await click("Test", role("region", "old"));
    await sees(/Refused Bearer \*+ \*+ \*+ at \/v1\/models\?code=\*+/);
    await sees("Key written in the hub’s file");

    await click("Add a provider");
    await role("textbox", "Search the presets").fill("deeps");
    await click(/^DeepSeek api/);
    await role("textbox", "Address").fill(`${provider.url}/v1`);
    await page.getByLabel("API key").fill(KEYS.wrong);
    await notePage();
    await click("Add");
    const card = role("region", "deepseek");
    await sees("Failed with HTTP 401", card);
    await sees("Key stored", card);
    await notePage();
    expect(m.filesWith(KEYS.wrong, "~/.loadout")).toEqual([]);
    await click("More for deepseek");
    await role("menuitem", "Replace the key").click();
    await page.getByLabel("API key").fill(KEYS.right);
    await click("Save");
    await sees(/^[\d.]+ m?s · 2 models/, card);

    await click("Use", card);
    await role("checkbox", "Codex").uncheck();
    await app.expectAccessible();
    await click("Switch");
    await sees("Through the proxy", role("row", /^Claude Code deepseek\/large/, role("dialog")));
    expect(m.config(CLAUDE).env.ANTHROPIC_BASE_URL).toContain(`:${m.daemon.port}/for/claude-code`);
    expect(m.config(SETTINGS).model).toEqual({ for: { "claude-code": "deepseek/large" } });
    expect(m.has("~/.codex/config.toml")).toBe(false);
    await page.keyboard.press("Escape");
    await sees("In use", card);
    await sees("Its own provider", role("row", /^Codex/));
    await app.expectAccessible("light", "dark");
    await notePage();

    // An address that was edited since needs a decision, and only about what was shown.
    m.edit(CLAUDE, /127\.0\.0\.1:\d+\/for\/claude-code/, "127.0.0.1:1/mine");
    await click("Back to their own");
    await click("Go back");
    await sees("An address or key was edited");
    await api(m, "POST /api/model/reset", { force: "something else" }, 409);
    await click("Put everything back");
    await sees("Your tools use their own providers");
    expect([m.read(CLAUDE), m.read(SETTINGS)]).toEqual([OWN_SETTINGS, HUB]);

    await role("tab", "Failover").click();
    await role("combobox", "Add a fallback").fill("deepseek/sm");
    await role("option", "deepseek/small").click();
    await click("Add a fallback");
    await role("button", "Move deepseek/small up").focus();
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    await click("Remove old/two");
    const reordered = HUB.replace("old/one\n    - old/two", "deepseek/small\n    - old/one");
    await until(() => expect(m.read(SETTINGS)).toBe(reordered));
    await click("New chain");
    await role("textbox", "Name").fill("cheap");
    await role("combobox", "First model").fill("deepseek/other");
    await click("Create");
    await role("region", "cheap").waitFor();
    expect(m.config(SETTINGS).models.cheap).toEqual(["deepseek/other"]);
    await click("Undo", role("status").filter({ hasText: "Saved cheap" }));
    await until(() => expect(m.read(SETTINGS)).toBe(reordered));

    await role("tab", "Spend").click();
    await role("row", "old 3 3.3M 1 $6.00").waitFor();
    await sees("Requests with 1.1M tokens, left out of the spend");
    await role("radiogroup", "Group by").getByText("Model").click();
    await role("row", "unheard-of 1 1.1M 1 –").waitFor();
    await app.expectAccessible();
    await role("switch", "As a table").check();
    await role("row", /\$6\.00 \$0\.00$/).waitFor();

    await role("tab", "Providers").click();
    m.write({ [SETTINGS]: `${reordered}model: steady\n` });
    await role("row", /^Codex steady Waits for a sync/).waitFor();
    await click("Sync now", role("region", "In use: steady"));
    await role("row", /^Codex steady Through the proxy/).waitFor();
    expect(m.read("~/.codex/config.toml")).toContain("/for/codex");
    await click("More for deepseek");
    await role("menuitem", "Remove").click();
    await click("Remove");
    await card.waitFor({ state: "detached" });
    expect(m.has("~/.loadout/api/deepseek.yaml")).toBe(false);

    const said = [await api(m, "PUT /api/providers/old/key", { api_key: KEYS.right })];
    expect(m.read("~/.loadout/api/old.yaml")).toBe(old.replace(KEYS.inFile, "${secret:OLD_API_KEY}"));
    // A project could name any secret of the user's.
    m.write({
      ".loadout/api/team.yaml": `team: { type: anthropic, base_url: "${provider.url}?code=${KEYS.inQuery}", api_key: "\${secret:OLD_API_KEY}" }`,
    });
    const before = m.snapshot("~/.loadout");
    for (const [operation, body, status] of [
      ["PUT /api/providers/team/key", { api_key: KEYS.wrong }, 403],
      ["PUT /api/providers/old/key", { api_key: " " }, 400],
      ["POST /api/providers/nobody/test", {}, 404],
      ["POST /api/providers/old/remove", { revision: "stale" }, 409],
      ["POST /api/providers", { name: "x", base_url: `http://me:${KEYS.wrong}@127.0.0.1:1` }, 400],
      ["PUT /api/model", { model: "nobody/m" }, 404],
      ["PUT /api/model", { model: "old/one", targets: ["no-such-tool"] }, 400],
      ["PUT /api/aliases/steady", { models: ["old/one"], was: ["old/two"] }, 409],
      ["PUT /api/aliases/steady", { models: [], was: ["deepseek/small", "old/one"] }, 422],
      ["PUT /api/aliases/fresh", { models: ["nobody/m"], was: [] }, 404],
      ["PUT /api/aliases/fresh", { models: ["no model"], was: [] }, 422],
      ["PUT /api/aliases/__proto__", { models: ["old/one"], was: [] }, 400],
      ["GET /api/spend?by=colour", undefined, 400],
    ] as const)
      said.push(await api(m, operation, body, status));
    expect(m.snapshot("~/.loadout")).toEqual(before);

    m.write({ "~/.loadout/api/torn.yaml": `torn: { api_key: "${KEYS.inFile}\n` });
    said.push(await api(m, "GET /api/providers"), await api(m, "GET /api/health"), await api(m, "GET /api/trust"));
    const everything = [JSON.stringify(said), ...app.replies, ...pages, await page.content()].join();
    for (const key of Object.values(KEYS)) expect(everything).not.toContain(key);
  });
});
