import { describe, expect, test } from "vitest";
import { adopt } from "../../src/sync/adopt/adopt.ts";
import { sync } from "../../src/sync/sync.ts";
import { TOOLS } from "../../src/targets/catalogue.ts";
import { hub } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { expectedOf, hostOf, hubFiles, HUBS, idOf, ONLY, SCOPES, toolFiles } from "./helpers.ts";

const CLEAN = { conflicts: [], errors: [] };
const IDS = TOOLS.map(({ id }) => id);

describe.each(SCOPES)("every tool at once, in the %s scope", (scope) => {
  const everything = () => machine({ ...hub(HUBS[scope], IDS.join(", "), hubFiles()), "~/.local/state/keep": "" });

  test("each gets what it would get alone, and undo takes it all back", () => {
    const m = everything();
    const before = toolFiles(m);
    const { changes, losses, ...report } = m.json("sync");
    expect(report).toMatchObject(CLEAN);
    const isServed = (id: string, item: string) =>
      changes.some((change) => change.item === item && change.targets.includes(id));
    const unserved = IDS.flatMap((id) =>
      expectedOf(id, scope).flatMap(({ sort }) => (isServed(id, idOf(sort)) ? [] : `${id} ${sort}`)),
    );
    expect(unserved).toEqual([]);
    expect(losses.filter(({ field }) => field === "dialect")).toEqual([]);
    expect(m.json("sync")).toMatchObject({ ...CLEAN, changes: [] });
    m.json("undo");
    expect(toolFiles(m)).toEqual(before);
  });

  test.each(["linux", "darwin", "win32"] as const)(
    "on %s, nothing is adopted back and removal is whole",
    async (os) => {
      const m = everything();
      const host = hostOf(m, os);
      m.env.LOADOUT_STATE = m.path("~/.local/state/loadout");
      const before = toolFiles(m);
      expect(await sync(host, ONLY[scope])).toMatchObject(CLEAN);
      expect(await adopt(host, ONLY[scope])).toMatchObject({ ...CLEAN, adopted: [] });
      for (const folder of ["skills", "mcp", "rules", "agents", "commands"]) m.remove(`${HUBS[scope]}/${folder}`);
      expect(await sync(host, ONLY[scope])).toMatchObject(CLEAN);
      expect(toolFiles(m)).toEqual(before);
    },
  );
});
