import { describe, expect, test } from "vitest";
import { contentHash } from "../../src/library/sources/lock.ts";
import { fingerprint } from "../../src/system/hash.ts";
import { agent, hub, json, skill } from "../support/items.ts";
import { describeWith } from "../support/programs.ts";
import {
  commit,
  HUB,
  ids,
  LOCK,
  lockOf,
  messages,
  offline,
  publish,
  versioned,
  within,
  withSource,
} from "./support.ts";

const STEPS = "One.\n\nTwo.\n\nThree.";
const MAIN = `${HUB}/skills/a/SKILL.md`;
const servers = (server: object) => json({ mcpServers: { db: { command: "sh", ...server } } });

describeWith(["git"], "install", () => {
  test("restores exactly what is pinned on another machine, and --frozen fails on drift", () => {
    const m = offline(hub(".loadout", "claude-code"));
    const run = { text: "#!/bin/sh\n", mode: 0o755 };
    publish(m, "acme/kit", {
      "skills/a/SKILL.md": skill("a"),
      "skills/a/run.sh": run,
      "agents/b.md": agent("b"),
      "c.mdc": "C.\n",
      ".mcp.json": servers({}),
    });
    expect(messages(m.json("install --frozen", 1).errors)).toContain("no lock");
    m.json("add acme/kit --all --yes");
    publish(m, "acme/kit", { "skills/a/SKILL.md": skill("a", "Newer.") });
    const other = offline({ ...hub(".loadout", "claude-code"), "~/github": { link: m.path("~/github") } });
    other.write({ ".loadout/loadout.lock": m.read(".loadout/loadout.lock") });
    expect(other.json("install --frozen").installed).toHaveLength(4);
    expect(other.snapshot(".loadout")).toEqual(m.snapshot(".loadout"));

    other.edit(".loadout/agents/b.md", "brief", "long");
    expect(other.json("install --frozen", 1).conflicts).toMatchObject([
      { item: "agent/b", diff: expect.stringContaining("long") },
    ]);
    expect(messages(other.json("install").warnings)).toContain("local edits");
    other.json("install --force b");
    expect(other.snapshot(".loadout")).toEqual(m.snapshot(".loadout"));

    m.json("update --yes");
    other.write({ ".loadout/loadout.lock": m.read(".loadout/loadout.lock") });
    other.json("install --frozen");
    expect(other.read(".loadout/skills/a/SKILL.md")).toContain("Newer.");
  });

  test("a folder that is a repository gives what was pinned from its history", () => {
    const m = withSource({ "SKILL.md": skill("a") });
    const first = commit(m, "~/src");
    m.json("add ~/src --yes");
    commit(m, "~/src", { "SKILL.md": skill("a", "Newer.") });
    m.remove(`${HUB}/skills`);
    expect(m.json("install").installed).toMatchObject([{ commit: first }]);
    expect(m.read(MAIN)).toBe(skill("a"));
  });

  test("an entry with a hash alone is found by name, and gets its commit with an update", () => {
    const m = offline(hub(HUB, "claude-code"));
    const id = publish(m, "acme/kit", { "skills/a/SKILL.md": skill("a") });
    const hash = contentHash([{ name: "SKILL.md", ...fingerprint(Buffer.from(skill("a"))) }]);
    const text = json({
      version: 1,
      items: { "skill/a": { type: "git", source: "https://github.com/acme/kit.git", hash } },
    });
    m.write({ [LOCK]: text });
    m.json("install --frozen");
    expect([m.read(MAIN), m.read(LOCK)]).toEqual([skill("a"), text]);
    m.json("update");
    expect(lockOf(m).items["skill/a"]).toMatchObject({ commit: id, path: "skills/a", hash });
    m.write({ [LOCK]: text });
    publish(m, "acme/kit", { "skills/a/SKILL.md": skill("a", "Newer.") });
    expect(m.json("update --yes").updated).toMatchObject([{ item: "skill/a", action: "update" }]);
  });
});

test("row 27: LF and CRLF give one hash, and a binary is left alone", () => {
  const files = (end: string, binary = "\0\r\n") => ({
    "SKILL.md": skill("a").replaceAll("\n", end),
    "b/c.txt": `c${end}`,
    "d.bin": binary,
  });
  const m = offline({
    ...within("~/lf", files("\n")),
    ...within("~/crlf", files("\r\n")),
    ...within("~/bin", files("\n", "\0\n")),
  });
  const [lf, crlf, binary] = ["lf", "crlf", "bin"].map((name) => {
    m.json(`add ~/${name} --yes --config ~/hub-${name}`);
    return lockOf(m, `~/hub-${name}/loadout.lock`).items["skill/a"].hash;
  });
  expect([crlf === lf, binary === lf]).toEqual([true, false]);
  const lock = `\uFEFF${m.read("~/hub-lf/loadout.lock").replaceAll("\n", "\r\n")}`;
  m.write({ ...within("~/hub-lf/skills/a", files("\r\n")), "~/hub-lf/loadout.lock": lock });
  expect(m.json("install --frozen --config ~/hub-lf")).toMatchObject({ installed: [], warnings: [] });
  expect(m.json("update --config ~/hub-lf")).toMatchObject({ updated: [], warnings: [] });
  expect(m.read("~/hub-lf/loadout.lock")).toBe(lock);
});

describe("update", () => {
  test("shows the diff, the version step and a review of what is new, and waits for a yes", () => {
    const m = withSource({
      "SKILL.md": versioned("a", "1.0.0", "Old."),
      "old.sh": "#!/bin/sh\n",
      "gone.md": "Gone.\n",
    });
    m.json("add ~/src --yes");
    m.write(within("~/src", { "SKILL.md": versioned("a", "1.1.0", "New."), "new.sh": "#!/bin/sh\n" }));
    m.remove("~/src/gone.md");
    const before = m.snapshot(HUB);
    const { code, stdout } = m.run("update");
    expect([code, m.snapshot(HUB)]).toEqual([1, before]);
    expect(stdout).toMatch(/1\.0\.0 to 1\.1\.0, minor[^]*-Old\.\n +\+New\./);
    expect(m.json("update a --yes").review).toMatchObject([{ sort: "script", file: "new.sh" }]);
    expect(m.snapshot(`${HUB}/skills/a`)).toEqual(m.snapshot("~/src"));
    m.json("undo");
    expect(m.snapshot(HUB)).toEqual(before);
  });

  test("row 26: a damaged install is not up to date, in either scope, and repair keeps local edits", () => {
    const m = withSource({ "SKILL.md": skill("a"), "notes.md": "Notes.\n" });
    for (const [scope, dir] of [
      ["--global", HUB],
      ["--project", ".loadout"],
    ]) {
      m.json(`add ~/src --yes ${scope}`);
      m.remove(`${dir}/skills/a/notes.md`);
    }
    m.edit(MAIN, "How", "Mine: how");
    expect(m.json("update", 1).pending).toMatchObject([
      { action: "repair", scope: "user", kept: ["SKILL.md"] },
      { action: "repair", scope: "project" },
    ]);
    m.json("update --yes");
    for (const dir of [HUB, ".loadout"]) expect(m.read(`${dir}/skills/a/notes.md`)).toBe("Notes.\n");
    expect(m.read(MAIN)).toContain("Mine: how");
    expect(messages(m.json("update").warnings)).toBe("skill/a has local edits in SKILL.md, which are kept");
  });

  test("merges local edits, and a true conflict loses nothing", () => {
    const m = withSource({ "a/SKILL.md": skill("a", STEPS), ".mcp.json": servers({ args: ["1"] }) });
    m.json("add ~/src --all --yes");
    const crlf = (text: string) => text.replaceAll("\n", "\r\n");
    m.write({
      [MAIN]: crlf(skill("a", STEPS.replace("One", "Mine"))),
      [`${HUB}/skills/a/mine.md`]: "Mine.\n",
      [`${HUB}/skills/a/.env`]: "K=1\n",
    });
    m.write({
      [`${HUB}/mcp/servers.yaml`]: "# my servers\ndb:\n  command: sh\n  args: ['1']\n  env: { A: b } # mine\n",
    });
    m.write(
      within("~/src", {
        "a/SKILL.md": skill("a", STEPS.replace("Three", "Theirs")),
        ".mcp.json": servers({ args: ["2"] }),
      }),
    );
    m.json("update --yes");
    expect(m.read(MAIN)).toBe(crlf(skill("a", "Mine.\n\nTwo.\n\nTheirs.")));
    expect(m.config(`${HUB}/mcp/servers.yaml`).db).toEqual({ command: "sh", args: ["2"], env: { A: "b" } });
    expect(m.read(`${HUB}/mcp/servers.yaml`)).toMatch(/# my servers[^]*# mine/);

    m.write({ "~/src/a/SKILL.md": skill("a", "First.\n\nTwo.\n\nLast.") });
    const before = m.snapshot(HUB);
    expect(m.json("update --yes", 1).conflicts).toMatchObject([
      { item: "skill/a", diff: expect.stringContaining("+First.") },
    ]);
    expect(m.snapshot(HUB)).toEqual(before);
    m.json("update a --keep --yes");
    expect([m.read(MAIN), m.has(`${HUB}/skills/a/mine.md`)]).toEqual([
      crlf(skill("a", "Mine.\n\nTwo.\n\nLast.")),
      true,
    ]);
    m.json("update a --force --yes");
    expect(Object.keys(m.snapshot(`${HUB}/skills/a`))).toEqual(["", ".env", "SKILL.md"]);
    expect(m.read(MAIN)).toBe(m.read("~/src/a/SKILL.md"));
  });

  test("follows an item that moved, and leaves one that is gone", () => {
    const m = withSource({ "a/SKILL.md": skill("a"), "b/SKILL.md": skill("b") });
    m.json("add ~/src --all --yes");
    m.remove("~/src");
    m.write({ "~/src/skills/a/SKILL.md": skill("a", "Moved.") });
    const report = m.json("update --yes", 1);
    expect([ids(report.updated), messages(report.errors)]).toEqual([
      ["skill/a"],
      "skill/b: the source no longer has it",
    ]);
    expect([lockOf(m).items["skill/a"].path, m.has(`${HUB}/skills/b`)]).toEqual(["skills/a", true]);
  });
});

describeWith(["git"], "update of a clone", () => {
  test("merges from the pinned commit on a machine that never fetched it", () => {
    const m = offline(hub(HUB, "claude-code"));
    publish(m, "acme/kit", { "a/SKILL.md": skill("a", STEPS), "a/run.sh": "echo\n" });
    m.json("add acme/kit --yes");
    m.remove("~/.local/state");
    m.edit(MAIN, "One", "Mine");
    const id = publish(m, "acme/kit", {
      "a/SKILL.md": skill("a", STEPS.replace("Three", "Theirs")),
      "a/run.sh": { text: "echo\n", mode: 0o755 },
    });
    m.json("update --yes");
    expect([m.read(MAIN), m.mode(`${HUB}/skills/a/run.sh`)]).toEqual([skill("a", "Mine.\n\nTwo.\n\nTheirs."), 0o755]);
    publish(m, "acme/kit", { "README.md": "Other.\n" });
    m.json("update");
    expect(lockOf(m).items["skill/a"].commit).toBe(id);
  });
});

describe("remove", () => {
  test("row 7: --all spares what was written by hand, and can be undone", () => {
    const m = withSource({ "a/SKILL.md": skill("a"), "a/deep/x.md": "X.\n", ".mcp.json": servers({}) });
    m.write({ [`${HUB}/skills/mine/SKILL.md`]: skill("mine"), [`${HUB}/mcp/servers.yaml`]: "own: { command: sh }\n" });
    m.json("add ~/src --all --yes");
    m.write({ [`${HUB}/loadout.yaml`]: "targets: [claude-code]\nitems:\n  skill/a: { enabled: true }\n" });
    m.json("sync");
    const before = m.snapshot(HUB);
    const report = m.json("remove --all");
    expect([ids(report.removed), report.unmanaged]).toEqual([
      ["mcp/db", "skill/a"],
      ["skill/mine", "mcp/own"],
    ]);
    expect([m.has(`${HUB}/skills/a`), lockOf(m).items, m.read(`${HUB}/mcp/servers.yaml`)]).toEqual([
      false,
      {},
      "own: { command: sh }\n",
    ]);
    expect(m.json("sync").changes.map(({ action }: any) => action)).toEqual(["delete", "delete"]);
    m.json("undo 2");
    expect(m.snapshot(HUB)).toEqual(before);
  });

  test("takes any item by name, and of a linked folder only the link", () => {
    const m = offline({
      "~/mine/SKILL.md": skill("x"),
      ...hub(HUB, "claude-code", { "skills/x": { link: "~/mine" }, "rules/y.md": "---\nbroken" }),
    });
    expect(m.run("remove").code).toBe(2);
    expect(ids(m.json("remove x rule/y").removed)).toEqual(["rule/y", "skill/x"]);
    expect([`${HUB}/skills/x`, `${HUB}/rules/y.md`, "~/mine/SKILL.md", LOCK].map(m.has)).toEqual([
      false,
      false,
      true,
      false,
    ]);
  });
});
