import { expect, test } from "vitest";
import { SYNC_ROUTES } from "../../src/server/api/app/sync-routes.ts";
import type { HubRoute } from "../../src/server/api/route.ts";
import { tryLock } from "../../src/system/lock.ts";
import { hostOf } from "../support/host.ts";
import { hub, json, ONE_OF_EACH, skill, token } from "../support/items.ts";
import { machine, STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { api, appMachine, linkTo, openApp, until } from "./support.ts";

const HUB = "~/.loadout/skills/deploy/SKILL.md";
const CLAUDE = "~/.claude/skills/deploy/SKILL.md";
const QWEN = "~/.agents/skills/deploy/SKILL.md";

describeWith(["chromium"], "the Sync screen", () => {
  test("it shows the plan, settles two tools' edits one by one, and takes runs back", async () => {
    const m = appMachine(hub("~/.loadout", "claude-code, qwen-code", ONE_OF_EACH));
    const files = () => m.snapshot("~", { skip: ["~/.local"] });
    const start = files();
    const app = await openApp(m, "sync");

    await app.sees("files-server --root .", app.role("region", "Your tools will run these commands"));
    await app.click(/^Rule style/);
    await app.sees("Write short sentences.", app.page.locator("ins"));
    expect(files()).toEqual(start);
    await app.click("Sync skill/deploy");
    // A notice stays for as long as the pointer is on it.
    const notice = app.role("status").filter({ hasText: "Made 2 changes" });
    await notice.hover();
    expect([m.read(QWEN), m.has("~/.claude.json")]).toEqual([skill("deploy"), false]);
    await app.role("button", "Sync skill/deploy").waitFor({ state: "detached" });

    // The notice's Undo is for its own run, and another has come since.
    await app.role("button", /^Sync \d+ changes/).press("Enter");
    await app.sees("Everything is in sync");
    const synced = files();
    await app.click("Undo", notice);
    await app.sees("so nothing was taken back");
    expect(files()).toEqual(synced);

    m.write({ [CLAUDE]: skill("deploy", "Deploy on Fridays."), [QWEN]: skill("deploy", "Never on Fridays.") });
    const edited = files();
    const [inClaude, inQwen] = ["Claude Code", "Qwen Code"].map((tool) =>
      app.role("article", `skill/deploy in ${tool}`),
    );
    await app.sees("Theirs: the copy in Qwen Code", inQwen);
    await app.sees("It also conflicts in Qwen Code", inClaude);
    await app.sees("The hub's version replaces the copy in Claude Code.", inClaude);
    expect(await inClaude.locator("del, ins").allTextContents()).toEqual(["How to deploy.", "Deploy on Fridays."]);
    await app.expectAccessible("light", "dark");

    await app.click("Keep mine", inClaude);
    const kept = app.role("status").filter({ hasText: "Kept the hub's version" });
    await kept.hover();
    await inClaude.waitFor({ state: "detached" });
    expect([m.read(CLAUDE), m.read(QWEN)]).toEqual([skill("deploy"), skill("deploy", "Never on Fridays.")]);
    await app.click("Undo", kept);
    await until(() => expect(files()).toEqual(edited));

    await app.click("Keep theirs", inClaude);
    await inClaude.waitFor({ state: "detached" });
    expect([m.read(HUB), m.read(QWEN)]).toEqual([m.read(CLAUDE), skill("deploy", "Never on Fridays.")]);
    await app.sees("Deploy on Fridays.", inQwen);
    await app.click("Keep both", inQwen);
    await app.sees("The tool's version is now skill/deploy-qwen-code");
    expect(m.read(QWEN)).toBe(skill("deploy", "Deploy on Fridays."));
    for (const folder of ["~/.loadout", "~/.claude", "~/.agents"]) {
      expect(m.read(`${folder}/skills/deploy-qwen-code/SKILL.md`)).toMatch(
        /name: deploy-qwen-code\n[^]*Never on Fridays/,
      );
      expect(m.mode(`${folder}/skills/deploy-qwen-code/scripts/run.sh`)).toBe(0o755);
    }

    await app.role("tab", "History").click();
    await app.click(/^Keep both/);
    await app.sees("~/.loadout/skills/deploy-qwen-code");
    await app.role("button", "Undo to here").first().click();
    await app.role("dialog", "Undo the last 2 runs?").waitFor();
    await app.expectAccessible();
    await app.click("Undo 2 runs");
    await app.role("dialog").waitFor({ state: "detached" });
    expect(files()).toEqual(edited);

    // The first sync wrote the two copies that were edited since.
    await app.go("sync/history/undo");
    await app.sees("agent/reviewer", app.role("dialog", "Undo the last run?"));
    await app.click("Undo 1 run");
    await app.role("button", "Undo to here").waitFor({ state: "detached" });
    await app.click("Undo", app.role("region", "What was done"));
    await app.click("Undo 1 run");
    await app.sees("~/.agents/skills/deploy/SKILL.md", app.role("dialog", "Some files have changed since"));
    await app.click("Overwrite them");
    await app.sees("so it was saved", app.role("dialog"));
    expect(files()).toEqual(start);
    expect(m.filesWith("Never on Fridays.")).toEqual([expect.stringContaining(`${STATE}/saved/`)]);
  });
});

test("a sync that has waited for the lock is refused if the hub has changed meanwhile", async () => {
  const m = machine(hub("~/.loadout", "claude-code", ONE_OF_EACH));
  const ask = (id: string, body?: object): any =>
    (SYNC_ROUTES.find((route) => route.id === id) as HubRoute).handle({ host: hostOf(m), hubs: {}, body } as never);
  const shown = ask("planSync");
  const { release } = tryLock(m.path(`${STATE}/lock`));
  const syncing = ask("sync", { plan: shown.id });
  m.edit("~/.loadout/mcp/servers.yaml", "files-server", "other-server");
  release!();
  await expect(syncing).rejects.toThrow("the plan has changed since it was shown");
  expect(m.has("~/.claude.json")).toBe(false);
});

test("keep both works for each kind that can have two, and what was not shown is refused", async () => {
  const [stored, typed] = [token("a"), token("b")];
  const m = appMachine({
    "~/.claude.json": json({ mcpServers: { tracker: { command: "tracker", env: { API_TOKEN: stored } } } }),
    "~/.gemini/settings.json": "{}\n",
  });
  linkTo(m);
  expect(await api(m, "GET /api/sync")).toMatchObject({ hasHub: false, changes: [], errors: [] });
  m.write(
    hub("~/.loadout", "claude-code, gemini-cli", {
      ...ONE_OF_EACH,
      "hooks/hooks.yaml": "check:\n  event: PreToolUse\n  command: ./check\n",
    }),
  );
  await api(m, "POST /api/adopt", { hubs: [{ scope: "user" }] });

  const shown = await api(m, "GET /api/sync");
  m.edit("~/.loadout/mcp/servers.yaml", "files-server", "other-server");
  await api(m, "POST /api/sync", { plan: shown.id }, 409);
  await api(m, "POST /api/sync", { items: ["skill/nothing"] }, 400);
  await api(m, "POST /api/sync?dry_run=true", {}, 400);
  await api(m, "GET /api/sync/diff?item=rule/style&path=/elsewhere", undefined, 404);
  expect(m.has("~/.claude/skills")).toBe(false);
  const { run } = await api(m, "POST /api/sync", { plan: (await api(m, "GET /api/sync")).id });
  expect((await api(m, "POST /api/sync")).run).toBeUndefined();

  const files = () => m.snapshot("~", { skip: [`${STATE}/runs`, `${STATE}/hubs`, `${STATE}/daemon`] });
  const conflictOver = async (item: string) => {
    const { path } = (await api(m, "GET /api/sync")).conflicts.find((one: any) => one.item === item);
    const detail = await api(m, `GET /api/sync/conflict?${new URLSearchParams({ item, path })}`);
    expect(JSON.stringify(detail)).not.toMatch(new RegExp(`${stored}|${typed}`));
    return { ways: detail.ways, asked: { item, path, id: detail.id } };
  };
  const EDITS = [
    ["rule/style", "~/.gemini/GEMINI.md", "short", "long", "rules/style-gemini-cli.md", "Write long sentences."],
    ["command/fix", "~/.gemini/commands/fix.toml", "now", "soon", "commands/fix-gemini-cli.md", "Fix $ARGUMENTS soon."],
    // Gemini's copy has no word for the model, and the new subagent still does.
    [
      "agent/reviewer",
      "~/.gemini/agents/reviewer.md",
      "brief",
      "kind",
      "agents/reviewer-gemini-cli.md",
      "name: reviewer-gemini-cli\ndescription: The reviewer.\ntools: Read, Grep\nmodel: haiku\n---\n\nYou are the reviewer. Be kind.",
    ],
  ];
  for (const [item, file, from, to, made, text] of EDITS) {
    m.edit(file, from, to);
    const before = files();
    const done = await api(m, "POST /api/sync/conflict", { ...(await conflictOver(item)).asked, keep: "both" });
    expect(done).toMatchObject({ newItem: `${item}-gemini-cli`, conflicts: [], errors: [] });
    expect(m.read(`~/.loadout/${made}`)).toContain(text);
    expect(m.read(file)).toContain(from);
    expect(await api(m, "GET /api/sync")).toMatchObject({ changes: [], conflicts: [] });
    await api(m, "POST /api/undo", { runs: [run] }, 409);
    await api(m, "POST /api/undo", { runs: [done.run] });
    expect(files()).toEqual(before);
    m.edit(file, to, from);
  }

  // The two look the same once they are masked.
  m.edit("~/.claude.json", stored, token("c"));
  const earlier = await conflictOver("mcp/tracker");
  m.edit("~/.claude.json", token("c"), typed);
  await api(m, "POST /api/sync/conflict", { ...earlier.asked, keep: "mine" }, 409);
  const { asked } = await conflictOver("mcp/tracker");
  await api(m, "POST /api/sync/conflict", { ...asked, keep: "both" });
  expect(m.config("~/.loadout/mcp/servers.yaml")["tracker-claude-code"].env.API_TOKEN).toMatch(
    /^\$\{secret:TRACKER_CLAUDE/,
  );
  expect(m.config("~/.loadout/loadout.yaml").items["mcp/tracker-claude-code"]).toEqual({ enabled: false });
  for (const secret of [stored, typed]) expect(m.filesWith(secret)).toContain(`${STATE}/secrets.json`);
  expect(m.filesWith(typed, "~/.loadout")).toEqual([]);
  await api(m, "POST /api/sync/conflict", { ...asked, keep: "mine" }, 409);

  m.edit("~/.claude/settings.json", "./check", "./check --all");
  const hook = await conflictOver("hook/check");
  expect(hook.ways).toEqual({ mine: {}, theirs: {}, both: { obstacle: "runs-twice" } });
  await api(m, "POST /api/sync/conflict", { ...hook.asked, keep: "both" }, 422);
  m.edit("~/.claude/settings.json", "--all", "--fast");
  await api(m, "POST /api/sync/conflict", { ...hook.asked, keep: "mine" }, 409);
  await api(m, "POST /api/sync/conflict", { ...(await conflictOver("hook/check")).asked, keep: "theirs" });
  expect(m.config("~/.loadout/hooks/hooks.yaml").check.command).toBe("./check --fast");

  m.write({
    "~/.loadout/api/acme.yaml": "acme:\n  type: anthropic\n  base_url: http://127.0.0.1:9\n  api_key: ${ACME_KEY}\n",
  });
  m.json("provider use acme/large --targets claude-code");
  const address = m.config("~/.claude/settings.json").env.ANTHROPIC_BASE_URL;
  m.edit("~/.claude/settings.json", address, "http://127.0.0.1:8");
  const model = await conflictOver("model");
  expect(model.ways).toEqual({ mine: {}, theirs: { obstacle: "model" }, both: { obstacle: "model" } });
  await api(m, "POST /api/sync/conflict", { ...model.asked, keep: "mine" });
  expect(m.config("~/.claude/settings.json").env.ANTHROPIC_BASE_URL).toBe(address);

  m.edit("~/.claude/settings.json", "{", '{ "permissions": { "deny": ["Skill(deploy)"] },');
  m.edit("~/.loadout/loadout.yaml", "items:\n", "items:\n  skill/deploy: { expose: search }\n");
  const guard = await conflictOver("skill/deploy");
  expect(guard.ways.mine).toEqual({ obstacle: "guard" });
  await api(m, "POST /api/sync/conflict", { ...guard.asked, keep: "mine" }, 422);

  expect(await api(m, "GET /api/history?limit=1")).toMatchObject({ runs: [{ command: "keep mine" }], hasMore: true });

  // A project's import line is no item, and is settled without syncing the rest.
  m.write(hub(".loadout", "claude-code, codex", { "rules/units.md": "Use metres.\n" }));
  m.write({ "CLAUDE.md": "# Tides\n" });
  await api(m, "POST /api/sync?scope=project");
  const wired = m.read("CLAUDE.md");
  m.edit("CLAUDE.md", "@AGENTS.md", "@OTHER.md");
  m.write({ ".loadout/skills/tides/SKILL.md": skill("tides") });
  const wiring = await conflictOver("wiring");
  expect(wiring.ways.theirs).toEqual({ obstacle: "no-item" });
  const rewired = await api(m, "POST /api/sync/conflict", { ...wiring.asked, keep: "mine" });
  expect([m.read("CLAUDE.md"), m.has(".claude/skills")]).toEqual([wired, false]);
  m.edit("CLAUDE.md", "@AGENTS.md", "@THIRD.md");
  expect((await api(m, "POST /api/undo", { runs: [rewired.run] })).conflicts).toMatchObject([{ item: "wiring" }]);
  expect((await api(m, "POST /api/undo", { runs: [rewired.run], edited: "keep" })).undone).toHaveLength(1);
  expect(m.read("CLAUDE.md")).toContain("@THIRD.md");

  await api(m, "GET /api/history/1-1", undefined, 404);
  await api(m, "POST /api/undo", { runs: [] }, 400);
});
