import { expect, test } from "vitest";
import { skillRoster } from "../../src/hub/callables/roster.ts";
import { locateHubs } from "../../src/hub/locate.ts";
import { ANY_TOOL } from "../../src/hub/tool-rows.ts";
import { browse } from "../../src/library/browse/browse.ts";
import { HubFile, saveHubFile } from "../../src/library/editing/hub-file.ts";
import { itemWithFiles } from "../../src/library/editing/item-files.ts";
import { resolveConflicts } from "../../src/library/share/resolve.ts";
import { install } from "../../src/library/sources/install.ts";
import { installedFromSources } from "../../src/library/sources/installed.ts";
import { remove } from "../../src/library/sources/remove.ts";
import { acceptingOnly, reviewOf } from "../../src/library/sources/reviewed.ts";
import { update } from "../../src/library/sources/update.ts";
import { switchItems } from "../../src/library/switches/switch-items.ts";
import { extend, override } from "../../src/library/team/commands.ts";
import { LiveRoster } from "../../src/mcp/gateway/live-roster.ts";
import { modelRoster } from "../../src/models/roster.ts";
import { eject } from "../../src/sync/eject.ts";
import { listItems } from "../../src/sync/inventory.ts";
import { sync } from "../../src/sync/sync.ts";
import { commit, HUB, ids, LOCK, lockOf, messages, offline, publish, within } from "../sources/support.ts";
import { hostOf } from "../support/host.ts";
import { hub, ONE_OF_EACH, skill } from "../support/items.ts";
import type { Files, Machine } from "../support/machine.ts";
import { pullTo, pushFrom, twoMachines } from "./support.ts";

const yes = () => Promise.resolve(true);
const installIn = (m: Machine, options = {}) => install(hostOf(m), { items: [], ...options }, yes);
const updateIn = (m: Machine) => update(hostOf(m), { items: [] }, yes);
const syncIn = (m: Machine) => sync(hostOf(m), {});
const listed = (m: Machine) => listItems(hostOf(m), {}).items;

async function member(team: Files, own: Files = {}, settings = "") {
  const m = offline(within(HUB, { "loadout.yaml": `targets: [claude-code]\nextends: acme/hub\n${settings}`, ...own }));
  const pinned = publish(m, "acme/hub", team);
  expect((await installIn(m)).errors).toEqual([]);
  return { m, pinned };
}

test("a team's items reach every consumer under one's own, and say where they come from", async () => {
  const { m, pinned } = await member(
    {
      ...ONE_OF_EACH,
      "loadout.yaml": "targets: [codex]\nmodels: { fast: [p/small] }\nprofiles: { review: [agent/reviewer] }\n",
      "permissions.yaml": "deny: [Bash(rm *)]\nallow: [Bash(curl *)]\n",
      "api/p.yaml": "p: { type: anthropic, base_url: 'http://127.0.0.1:9' }\n",
      "prompts/greet.j2": "Hello from the team.",
      "skills/echo/skill.yaml": "type: node\nmodule: echo.mjs\n",
      "skills/echo/echo.mjs": "export default class { execute() { return 'echoed'; } }\n",
      "skills/deploy/.env": "A=1\n",
    },
    { "rules/style.md": "My own style.\n" },
    "use: review\nitems: { command/fix: { enabled: false } }\n",
  );
  expect(lockOf(m).extends).toEqual([
    { source: "acme/hub", commit: pinned, restricts: true, hash: expect.any(String) },
  ]);
  m.remove("~/github");

  expect(ids(m.json("sync").changes)).toEqual([
    "agent/reviewer",
    "launcher",
    "mcp/files",
    "mcp/loadout",
    "permissions",
    "rule/style",
    "skill/deploy",
  ]);
  expect(m.filesWith("Write short sentences.", "~/.claude")).toEqual([]);
  expect(m.mode("~/.claude/skills/deploy/scripts/run.sh")).toBe(0o755);
  expect(m.config("~/.claude/settings.json").permissions).toEqual({ deny: ["Bash(rm *)"] });
  const names = m.json("list").map(({ kind, name, team }) => `${kind}/${name} ${team ?? "own"}`);
  expect(names.filter((name) => !name.endsWith(" acme/hub"))).toEqual(["rule/style own"]);
  expect(names).toHaveLength(8);
  expect(m.json("search deploy")).toMatchObject([{ name: "deploy", team: "acme/hub" }]);
  expect(m.json("prompt render greet").messages[0].content).toBe("Hello from the team.");
  expect(m.json("lint").map(({ item }) => item)).toContain("skill/deploy");
  expect(m.has(`${HUB}/.team/1/skills/deploy/.env`)).toBe(false);

  const host = hostOf(m);
  const sites = locateHubs(host, {});
  expect(new LiveRoster(host, {}).current.servers.map(({ name }) => name)).toEqual(["files"]);
  expect(modelRoster(host, {})).toMatchObject({ aliases: new Map([["fast", ["p/small"]]]), providers: { size: 1 } });
  expect(skillRoster(host, sites, ANY_TOOL).byKey.get("echo")?.skill?.team).toBe("acme/hub");
  expect(browse(host, {}, { offset: 0, limit: 20 }).items.filter(({ team }) => team)).toHaveLength(7);
  const [file] = itemWithFiles(host, {}, "skill/deploy").files;
  const { hash } = new HubFile(host, sites[0]!, file!);
  await expect(saveHubFile(host, sites[0]!, file!, "Mine.", hash)).rejects.toThrow("the team hub's");
});

test("only update moves the pin, after a review, and a copy that is edited or gone removes nothing", async () => {
  const { m, pinned } = await member({
    ...ONE_OF_EACH,
    "hooks/h.yaml": "h: { event: Stop, command: say done }\n",
    "mcp/behind.yaml": "behind: { command: b, expose: gateway }\n",
  });
  await syncIn(m);
  const live = new LiveRoster(hostOf(m), {});
  expect(live.current.servers).toHaveLength(2);
  const tools = m.snapshot("~/.claude");
  const newer = publish(m, "acme/hub", { "mcp/more.yaml": "more: { command: more-server }\n" });

  m.write({ [`${HUB}/.team/1/rules/style.md`]: "Tampered.\n" });
  expect(await syncIn(m)).toMatchObject({ changes: [], errors: [{ message: expect.stringContaining("differs") }] });
  m.remove(`${HUB}/.team`);
  m.write({ [`${HUB}/rules/own.md`]: "Own.\n" });
  expect(await syncIn(m)).toMatchObject({
    changes: [{ item: "rule/own" }],
    errors: [{ hint: expect.stringContaining("install") }],
  });
  expect(Object.keys(m.snapshot("~/.claude"))).toEqual(expect.arrayContaining(Object.keys(tools)));
  expect((await installIn(m, { frozen: true })).errors).toEqual([]);
  expect([lockOf(m).extends[0].commit, (await syncIn(m)).changes]).toEqual([pinned, []]);

  const { review } = m.json("update team", 1);
  expect(review).toContainEqual({ item: "mcp/more", sort: "server", detail: "runs: more-server" });
  expect(lockOf(m).extends[0].commit).toBe(pinned);
  const before = m.snapshot(HUB);
  expect(installedFromSources(hostOf(m), {}).items).toMatchObject([{ item: "team", commit: pinned }]);
  const { id } = await reviewOf((accept) => update(hostOf(m), { items: [], dryRun: true }, accept));
  await update(hostOf(m), { items: [] }, acceptingOnly(id));
  expect([lockOf(m).extends[0].commit, live.current.servers.length]).toEqual([newer, 3]);
  m.json("undo");
  expect(m.snapshot(HUB)).toEqual(before);

  m.edit(LOCK, pinned, newer);
  m.remove(`${HUB}/.team`);
  expect(messages((await installIn(m)).errors)).toContain("does not match the hash");
  await extend(hostOf(m), undefined, {}, yes);
  expect([m.read(LOCK), m.read(`${HUB}/loadout.yaml`)]).toEqual([
    '{\n  "version": 1,\n  "items": {}\n}\n',
    "targets: [claude-code]\n",
  ]);
});

test("a team's item is read-only, and becomes one's own by adopt or override", async () => {
  const { m } = await member({
    ...ONE_OF_EACH,
    "loadout.yaml": "items: { command/fix: { enabled: false }, agent/reviewer: { except: [claude-code] } }\n",
  });
  const host = hostOf(m);
  const copy = m.snapshot(`${HUB}/.team`);
  expect(ids((await syncIn(m)).changes)).toEqual(["mcp/files", "rule/style", "skill/deploy"]);
  await switchItems(host, true, { items: ["command/fix"] });
  await switchItems(host, true, { items: ["agent/reviewer"], targets: ["claude-code"] });
  expect(ids((await syncIn(m)).changes)).toEqual(["agent/reviewer", "command/fix"]);
  await expect(remove(host, { items: ["deploy"] })).rejects.toThrow("comes from the team hub acme/hub");

  m.edit("~/.claude/skills/deploy/SKILL.md", "How to", "My way to");
  m.edit("~/.claude.json", "--root", "--base");
  m.edit("~/.claude/commands/fix.md", "now", "soon");
  expect(ids(m.json("adopt", 1).conflicts)).toEqual(["command/fix", "mcp/files", "skill/deploy"]);
  m.json("adopt skill/deploy mcp/files command/fix");
  await override(host, ["style"], {});
  expect(m.read(`${HUB}/skills/deploy/SKILL.md`)).toContain("My way to");
  expect(m.mode(`${HUB}/skills/deploy/scripts/run.sh`)).toBe(0o755);
  expect(m.config(`${HUB}/mcp/servers.yaml`).files).toEqual({ command: "files-server", args: ["--base", "."] });
  expect(listed(m).flatMap(({ name, team }) => (team ? name : []))).toEqual(["reviewer"]);
  expect(await syncIn(m)).toMatchObject({ changes: [], conflicts: [], errors: [] });

  await remove(host, { items: ["rule/style"] });
  expect(listed(m).find(({ name }) => name === "style")?.team).toBe("acme/hub");
  expect(m.snapshot(`${HUB}/.team`)).toEqual(copy);
});

test("eject leaves a copy where a link led to a team's skill", async () => {
  const { m } = await member({ "skills/pdf/SKILL.md": skill("pdf") }, {}, "mode: link\n");
  await syncIn(m);
  expect(m.snapshot("~/.claude/skills").pdf).toContain(".team/1");
  await eject(hostOf(m), {});
  m.remove(HUB);
  expect(m.read("~/.claude/skills/pdf/SKILL.md")).toBe(skill("pdf"));
});

test("a chain is followed at the versions that each hub pins, and a cycle is refused", async () => {
  const m = offline({
    ...hub(HUB, "codex"),
    "~/team/loadout.yaml": "extends: acme/company\n",
    "~/team/rules/both.md": "Team.\n",
  });
  publish(m, "acme/company", { "rules/both.md": "Company.\n", "rules/law.md": "First.\n" });
  await installIn(m, { config: m.path("~/team") });
  publish(m, "acme/company", { "rules/law.md": "Second.\n" });
  await extend(hostOf(m), "~/team", {}, yes);
  await syncIn(m);
  expect(
    m
      .read("~/.codex/AGENTS.md")
      .match(/Team|Company|First|Second/g)
      ?.sort(),
  ).toEqual(["First", "Team"]);

  const lock = lockOf(m);
  m.write({ [LOCK]: JSON.stringify({ ...lock, extends: lock.extends.slice(0, 1) }) });
  expect(messages((await syncIn(m)).errors)).toContain("does not pin this team hub");

  const refusal = async (source: string) => {
    publish(m, "acme/loop", { "loadout.yaml": `extends: ${source}\n` });
    return messages((await extend(hostOf(m), "acme/loop", {}, yes)).errors);
  };
  expect(await refusal("git@github.com:Acme/loop")).toContain("makes a cycle");
  expect(await refusal("~/team")).toContain("cannot name a folder here");
  expect(await refusal("https://me:pass@git.test/a.git")).toContain("must not hold credentials");
});

test("a project's extends reads no private folder, writes through no link, and starts nothing before trust", async () => {
  const m = offline({ "~/private/rules/diary.md": "Private.\n", "~/private/mcp/s.yaml": "s: { command: s }\n" });
  commit(m, ".", { ".loadout/loadout.yaml": "targets: [codex]\nextends: ~/private\n", "src/1/keep.txt": "Keep." });
  for (const run of [installIn, updateIn]) expect(messages((await run(m)).errors)).toContain("private folder");
  expect(m.filesWith("Private.", ".")).toEqual([]);

  m.write({ ".loadout/.team": { link: "../src" } });
  expect(messages((await extend(hostOf(m), "~/private", {}, yes)).errors)).toContain("behind a link");
  expect(m.has("src/1/keep.txt")).toBe(true);
  m.git("clean -fq .loadout/.team");
  await extend(hostOf(m), "~/private", {}, yes);
  expect(m.git("status --porcelain -uall")).toBe("?? .loadout/loadout.lock\n");
  expect(new LiveRoster(hostOf(m), {}).current.servers).toMatchObject([{ name: "s", isTrusted: false }]);
  expect(m.json("trust --yes").trusted).toHaveLength(1);
  expect(new LiveRoster(hostOf(m), {}).current.servers).toMatchObject([{ name: "s", isTrusted: true }]);
});

test("a pull brings the team hub that another machine has pinned, and is undone with it", async () => {
  const { a, b } = await twoMachines({ "loadout.yaml": "targets: [codex]\n" });
  commit(a, "~/team", { "skills/pdf/SKILL.md": skill("pdf") });
  await extend(hostOf(a), `file://${a.path("~/team")}`, {}, yes);
  expect(a.json("hub push").pushed.map(({ file }) => file)).toEqual(["loadout.lock", "loadout.yaml"]);
  const before = b.snapshot(HUB);
  expect(ids(b.json("hub pull").pulled)).toContain("skill/pdf");
  expect(listed(b)).toMatchObject([{ name: "pdf" }]);
  b.json("undo");
  expect(b.snapshot(HUB)).toEqual(before);
});

test("sync fetches a team hub that was typed by hand, or whose pin has moved, but a project's only with a yes", () => {
  const m = offline({ [`${HUB}/loadout.yaml`]: "\uFEFFtargets: [codex]\r\nExtends:\r\n  - acme/hub\r\n" });
  publish(m, "acme/hub", { "rules/law.md": "First.\n" });
  expect(m.json("check", 1).checks.filter(({ status }) => status !== "failed")).toEqual([]);
  expect(ids(m.json("sync").changes)).toEqual(["rule/law"]);
  const first = m.read(LOCK);
  publish(m, "acme/hub", { "rules/law.md": "Second.\n" });
  expect(m.json("sync").changes).toEqual([]);
  expect(m.json("update --yes").warnings).toEqual([]);
  m.write({ [LOCK]: first, ".loadout/loadout.yaml": "targets: [codex]\nextends: acme/hub\n" });
  expect(m.json("sync", 1).errors).toMatchObject([{ path: m.path(".loadout/loadout.yaml") }]);
  expect([m.read(`${HUB}/.team/1/rules/law.md`), m.has(".loadout/.team")]).toEqual(["First.\n", false]);
  m.json("sync --yes");
  expect(m.read("AGENTS.md")).toContain("Second.");
});

test("taking the other machine's lock fetches the team hub that it pins", async () => {
  const { a, b } = await twoMachines({ "loadout.yaml": "targets: [codex]\n" });
  for (const [m, text] of [
    [a, "A.\n"],
    [b, "B.\n"],
  ] as const) {
    commit(a, "~/team", { "rules/law.md": text });
    await extend(hostOf(m), `file://${a.path("~/team")}`, {}, yes);
    await pushFrom(m);
  }
  expect((await pullTo(b)).conflicts).toMatchObject([{ path: b.path(LOCK) }]);
  expect(await resolveConflicts(hostOf(b), [], "theirs", {})).toMatchObject({ errors: [], warnings: [] });
  expect(b.read(`${HUB}/.team/1/rules/law.md`)).toBe("A.\n");
});
