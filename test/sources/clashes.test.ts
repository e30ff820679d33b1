import { expect, test } from "vitest";
import { hub, skill } from "../support/items.ts";
import { type Machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { converse } from "../support/terminal.ts";
import { HUB, ids, lockOf, offline, versioned } from "./support.ts";

const MAIN = `${HUB}/skills/review/SKILL.md`;
const [FIRST, SECOND] = [versioned("review", "1.0.0", "From A."), versioned("review", "2.0.0", "From B.")];

function withBoth(): Machine {
  const m = offline({ ...hub(HUB, "claude-code"), "~/a/review/SKILL.md": FIRST, "~/b/review/SKILL.md": SECOND });
  m.json("add ~/a --yes");
  return m;
}

test("row 25: a name from another source stops the add and offers an alias, and both stay updatable", () => {
  const m = withBoth();
  const before = m.snapshot();
  const [conflict] = m.json("add ~/b --yes", 1).conflicts;
  expect(conflict.reason).toMatch(/~\/a \(1\.0\.0\).*~\/b \(2\.0\.0\).*the new one has the higher version/);
  expect(conflict).toMatchObject({
    hint: expect.stringContaining("--as NAME"),
    diff: expect.stringContaining("-From A.\n+From B."),
  });
  expect(m.snapshot()).toEqual(before);

  m.json("add ~/b --as second --yes");
  for (const source of ["a", "b"]) m.edit(`~/${source}/review/SKILL.md`, "From", "Newer, from");
  expect(ids(m.json("update --yes").updated)).toEqual(["skill/review", "skill/second"]);
  m.json("sync");
  expect(m.read("~/.claude/skills/review/SKILL.md")).toContain("Newer, from A.");
  expect(m.read("~/.claude/skills/second/SKILL.md")).toMatch(/name: second\n[^]*Newer, from B\./);
});

test("the higher version replaces the other, and switch brings that back with its edits", () => {
  const m = withBoth();
  m.edit(MAIN, "From", "Edited, from");
  expect(m.json("add ~/b --on-clash higher --yes").added).toMatchObject([
    { action: "replace", step: "1.0.0 to 2.0.0, major" },
  ]);
  expect(m.read(MAIN)).toBe(SECOND);
  m.json("switch review");
  expect([m.read(MAIN), lockOf(m).items["skill/review"].source]).toEqual([
    FIRST.replace("From", "Edited, from"),
    "~/a",
  ]);
  m.json("switch review ~/b");
  expect(m.read(MAIN)).toBe(SECOND);
});

test("one that was turned down can be switched to later", () => {
  const m = withBoth();
  m.json("add ~/b --on-clash keep");
  expect(m.read(MAIN)).toBe(FIRST);
  m.json("switch skill/review");
  expect(m.read(MAIN)).toBe(SECOND);
  expect(lockOf(m).alternatives["skill/review"]).toMatchObject([{ source: "~/a" }]);
});

test("two that were both kept trade names, and can still be restored", () => {
  const m = withBoth();
  m.json("add ~/b --on-clash both --yes");
  const before = m.snapshot(HUB);
  m.json("switch review");
  m.remove(`${HUB}/skills`);
  m.json("install --frozen");
  expect([m.read(MAIN), m.read(`${HUB}/skills/review-b/SKILL.md`)]).toEqual([
    SECOND,
    FIRST.replace("review", "review-b"),
  ]);
  m.json("switch review");
  expect(m.snapshot(HUB)).toEqual(before);
});

test("an item that the user wrote is a clash too, and is never lost", () => {
  const m = offline({
    ...hub(HUB, "claude-code", { "skills/review/SKILL.md": skill("review") }),
    "~/b/SKILL.md": SECOND,
  });
  expect(m.json("add ~/b --yes --on-clash higher", 1).conflicts[0].reason).toContain("your own");
  m.json("add ~/b --yes --on-clash replace");
  m.json("switch review own");
  expect([m.read(MAIN), lockOf(m).items]).toEqual([skill("review"), {}]);
});

describeWith(["script"], "on a terminal", () => {
  test("the user picks, is offered the higher version with the diff, and confirms", async () => {
    const m = withBoth();
    m.write({ "~/b/unwanted/SKILL.md": skill("unwanted") });
    expect((await converse(m, "add ~/b", [["Which items", "\x03"]])).code).toBe(1);
    const { code, screen } = await converse(m, "add ~/b", [
      ["Which items", " \r"],
      ["The hub has another", "\r"],
      ["Add these?", "y"],
    ]);
    expect(screen).toMatch(/\+From B\.[^]*\(2\.0\.0\), the higher version/);
    expect([code, m.read(MAIN), Object.keys(lockOf(m).items)]).toEqual([0, SECOND, ["skill/review"]]);
  });
});
