import { readdirSync, utimesSync } from "node:fs";
import { basename, dirname } from "node:path";
import { expect, test } from "vitest";
import { pruneRuns } from "../../src/agent/store/pruning.ts";
import { RunFolder } from "../../src/agent/store/run-folder.ts";
import { pruneCache, RETENTION, retentionOf } from "../../src/hub/retention.ts";
import { keepArchive } from "../../src/library/sources/upload.ts";
import { usageFileName, usageLog } from "../../src/models/usage-log.ts";
import { sync } from "../../src/sync/sync.ts";
import { pastBounds } from "../../src/system/pruning.ts";
import { DAY_MS } from "../../src/system/units.ts";
import { hostOf } from "../support/host.ts";
import { type Machine, machine, STATE } from "../support/machine.ts";
import { skill } from "../support/items.ts";

const SETTINGS = "~/.loadout/loadout.yaml";
const namesIn = (m: Machine, folder: string) => readdirSync(m.path(`${STATE}/${folder}`)).sort();
const numbers = (count: number) => Array.from({ length: count }, (_, at) => at);

function age(m: Machine, path: string, days: number): void {
  const time = new Date(Date.now() - days * DAY_MS);
  utimesSync(m.path(path), time, time);
}

test("each bound ends the list, and none touches the newest", () => {
  const entries = numbers(6).map((at) => ({ time: Date.now() - (at + 0.5) * DAY_MS, bytes: 2 ** 20 }));
  const none = { days: Infinity, count: Infinity, megabytes: Infinity };
  const spent = (bounds: object, floor = 0) => pastBounds(entries, { ...none, ...bounds }, floor).length;
  expect([spent({}), spent({ days: 2 }), spent({ count: 5 }), spent({ megabytes: 3 })]).toEqual([0, 4, 1, 3]);
  expect(spent({ days: 0.1, count: 1, megabytes: 0.1 }, 4)).toBe(2);
});

test("the settings are read as people type them, and a slip stops the pruning and not the sync", () => {
  const m = machine({ [SETTINGS]: "\uFEFFRetention:\r\n  Undo: Unlimited # all\r\n  usage: { Days: '30' }\r\n" });
  expect(retentionOf(hostOf(m), "undo")).toEqual({ days: Infinity, count: Infinity, megabytes: Infinity });
  expect(retentionOf(hostOf(m), "usage")).toEqual({ ...RETENTION.usage, days: 30 });
  m.write({ [SETTINGS]: "targets: [codex]\nretention:\n  undo:\n    days: 0\n" });
  expect(retentionOf(hostOf(m), "usage")).toBeUndefined();
  expect(m.json("lint", 1)).toMatchObject([{ line: 4, message: expect.stringContaining("above 0, or unlimited") }]);
  expect(m.json("sync").errors).toEqual([]);
});

test("the undo history loses its oldest runs, saves the hand edits in them, and says so", async () => {
  const [source, copy] = ["~/.loadout/skills/ship/SKILL.md", "~/.claude/skills/ship/SKILL.md"];
  const servers = (version: number) => ({ "~/.loadout/mcp/all.yaml": `files: { command: generated-${version} }` });
  const m = machine({ [SETTINGS]: "targets: [claude-code]\nretention: { undo: { count: 12 } }\n" });
  for (let run = 1; run <= 20; run += 1) {
    m.write({ [source]: skill("ship", `Step generated-${run}.`), ...servers(run) });
    if (run === 3) m.edit(copy, "generated-2", "typed by hand");
    if (run === 4) m.edit("~/.claude.json", "generated-3", "my-own-server");
    expect((await sync(hostOf(m), { global: true, force: true })).errors).toEqual([]);
  }
  expect(m.filesWith("typed by hand")).toEqual([expect.stringMatching(/saved\/\d+-3\/.*ship\/SKILL\.md$/)]);
  expect(m.filesWith("my-own-server")).toEqual([expect.stringMatching(/saved\/\d+-4\/.*\.claude\.json\.parts\.json$/)]);
  expect(m.filesWith("generated", `${STATE}/saved`)).toEqual([]);

  const gone = [{ message: expect.stringContaining("no longer in the undo history") }];
  expect(m.json("undo").warnings).toEqual([]);
  expect(m.json("undo --all")).toMatchObject({ undone: { length: 11 }, conflicts: [], warnings: gone });
  expect(m.read(copy) + m.read("~/.claude.json")).toMatch(/Step generated-8\..*"generated-8"/s);
  expect(m.json("eject")).toMatchObject({ released: ["mcp/files", "skill/ship"], warnings: gone });
});

test("a run of a newer format stays, with all after it, and so does the start of a step that stays", async () => {
  const run = (id: number, more = {}) => [
    `${STATE}/runs/${id}.json`,
    JSON.stringify({ version: 1, id, command: "sync", time: "2026-01-01", joins: false, hubs: [], ...more }),
  ];
  const keptAfterSync = async (...odd: string[][]) => {
    const m = machine({
      [SETTINGS]: "targets: [claude-code]\nretention: { undo: { count: 1 } }\n",
      "~/.loadout/rules/one.md": "One.",
      ...Object.fromEntries([...numbers(19).map((at) => run(at + 1)), ...odd]),
    });
    await sync(hostOf(m), { global: true });
    return Math.min(...namesIn(m, "runs").flatMap((name) => parseInt(name) || []));
  };
  expect(await keptAfterSync()).toBe(11);
  expect(await keptAfterSync(run(11, { joins: true }), run(10, { joins: true }))).toBe(9);
  expect(await keptAfterSync(run(5, { version: 2 }))).toBe(4);
});

test("the agent's old runs go, but for one that is going and one of a newer format", () => {
  const ids = numbers(14).map((at) => `20250101-0000000${10 + at}-abcd`);
  const journal = (id: string) => `${STATE}/agent/runs/${id}/run.jsonl`;
  const m = machine(Object.fromEntries(ids.map((id, at) => [journal(id), `{"version":${at === 0 ? 2 : 1}}\n`])));
  const going = new RunFolder(hostOf(m), ids[1]);
  going.hold();
  for (const [at, id] of ids.entries()) age(m, journal(id), 400 - at);
  for (const path of [`lock/${process.pid}`, "results"]) age(m, `${going.path}/${path}`, 400);
  pruneRuns(hostOf(m));
  going.release();
  expect(namesIn(m, "agent/runs")).toEqual(ids.toSpliced(2, 2));
});

test("a new day's usage file removes the old days, but for one of a newer format", async () => {
  const day = (ago: number) => usageFileName(Date.now() - ago * DAY_MS);
  const file = (ago: number, version = 1) => ({ [`${STATE}/usage/${day(ago)}`]: `{"version":${version}}\n` });
  const m = machine({ [SETTINGS]: "retention: { usage: { days: 10 } }", ...file(9), ...file(12), ...file(13, 2) });
  const log = usageLog(hostOf(m));
  log.add({ at: Date.now(), provider: "a", model: "m", ms: 1 });
  await log.flush();
  expect(namesIn(m, "usage")).toEqual([day(13), day(9), day(0)]);
});

test("an old archive goes unless a lock names it, even one of a project that is away", async () => {
  const m = machine({ ".loadout/loadout.yaml": "targets: [claude-code]", ".loadout/rules/one.md": "One." });
  const keep = (text: string) => keepArchive(hostOf(m), "skill.zip", Buffer.from(text));
  const [ofUser, ofProject, ofUndo, unused] = ["one", "two", "pulled", "three"].map(keep);
  await sync(hostOf(m), { project: true });
  m.write({ "~/.loadout/loadout.lock": ofUser, ".loadout/loadout.lock": ofProject });
  m.write({
    [`${STATE}/runs/9.json`]: JSON.stringify({ version: 1, id: 9, command: "hub pull", hubs: [] }),
    [`${STATE}/runs/9.bin`]: ofUndo,
  });
  for (const path of [ofUser, ofProject, ofUndo, unused]) age(m, path, 31);
  const expected = [ofUser, ofProject, ofUndo, keep("four")].map((path) => basename(dirname(path))).sort();
  expect(namesIn(m, "archives")).toEqual(expected);
  m.remove(".loadout");
  keep("four");
  expect(namesIn(m, "archives")).toEqual(expected);
});

test("a cache folder keeps its newest", () => {
  const path = (at: number) => `${STATE}/mcp/listings/${100 + at}.json`;
  const m = machine(Object.fromEntries(numbers(60).map((at) => [path(at), '{"version":1}'])));
  for (const at of numbers(60)) age(m, path(at), at + 36.5);
  pruneCache(hostOf(m), dirname(m.path(path(0))), 1);
  expect(namesIn(m, "mcp/listings")).toEqual(numbers(54).map((at) => basename(path(at))));
});
