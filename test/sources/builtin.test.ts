import { expect, test } from "vitest";
import { machine } from "../support/machine.ts";

test("Loadout's own skills are a source, locked without a path of this machine", () => {
  const m = machine();
  expect(m.json("add builtin --list").available.map(({ item }) => item)).toEqual(["skill/changelog", "skill/loadout"]);
  m.json("add builtin:changelog --yes --project");
  expect(JSON.parse(m.read(".loadout/loadout.lock")).items).toMatchObject({
    "skill/changelog": { type: "folder", source: "builtin", path: "changelog" },
  });
  const added = m.snapshot(".loadout");
  m.remove(".loadout/skills");
  m.remove("~/.local");
  m.json("install --frozen");
  expect([m.snapshot(".loadout"), m.json("update --yes").updated]).toEqual([added, []]);
  m.json("add builtin:nothing --yes", 1);
});
