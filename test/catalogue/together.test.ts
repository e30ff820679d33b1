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

  test("an edit in the hub reaches every copy, whatever the item's name", async () => {
    const m = everything();
    const odd = (marker: string) => ({
      "agents/team/Code Owl.md": `Odd ${marker}\n\n  - with: "quotes" # and more\n`,
      "commands/git/commit.md": `Odd ${marker}\n`,
      "rules/db/sql.md": `---\nactivation: auto\ndescription: "SQL: ${marker}"\n---\n\nOdd ${marker}\n`,
      "mcp/odd.yaml": `a.b c: { url: "https://example.com/${marker}", headers: { A: b } }\n`,
    });
    const inTools = (text: string) => m.filesWith(text).filter((path) => !/loadout\//.test(path));
    m.write(hub(HUBS[scope], IDS.join(", "), odd("-marker")));
    expect(await sync(hostOf(m), ONLY[scope])).toMatchObject(CLEAN);
    const copies = inTools("-marker");
    const edited = Object.entries(hubFiles()).map(([file, text]) => [file, text.replace("-marker", "-edited")]);
    m.write(hub(HUBS[scope], IDS.join(", "), { ...Object.fromEntries(edited), ...odd("-edited") }));
    expect(await sync(hostOf(m), ONLY[scope])).toMatchObject(CLEAN);
    expect([inTools("-marker"), inTools("-edited")]).toEqual([[], copies]);
    expect(await sync(hostOf(m), ONLY[scope])).toMatchObject({ ...CLEAN, changes: [] });
    expect(await adopt(hostOf(m), ONLY[scope])).toMatchObject({ ...CLEAN, adopted: [] });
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
