import { describe, expect, test } from "vitest";
import { adopt } from "../../src/sync/adopt/adopt.ts";
import { sync } from "../../src/sync/sync.ts";
import { valueAt } from "../../src/system/values.ts";
import { DIALECTS } from "../../src/targets/dialects/index.ts";
import { NAME } from "../dialects/helpers.ts";
import { NATIVE } from "../dialects/natives.ts";
import { hub, skill } from "../support/items.ts";
import { type Machine, machine } from "../support/machine.ts";
import { configsWith, type Expected, hostOf, hubFiles, HUBS, idOf, ITEMS, ONLY, ROWS, toolFiles } from "./helpers.ts";

const CLEAN = { conflicts: [], errors: [] };
const FIELDS = {
  mcp: { command: "mcp-marker", args: ["--root"] },
  rule: {},
  globs: { globs: ["src/**"] },
  agent: { description: "The reviewer." },
  command: {},
};

const BODIES = { mcp: "", command: "Fix it.\n\ncommand-marker" };

const pathOf = ({ path, sort }: Expected, name = ITEMS[sort].name) => path.replace("*", name);
const isDocument = ({ path, key }: Expected) => !path.includes("*") && !key;

/** What the tool's user might have in each of its places, in the tool's own words. */
function theirFiles(places: Expected[]): Record<string, string> {
  const files = places.flatMap((place) => {
    if (place.key) return [];
    if (isDocument(place)) return [[place.path, "# Mine\r\n\r\nKeep this."]];
    const name = place.sort === "skill" ? "theirs" : NAME;
    return [[pathOf(place, name), place.sort === "skill" ? skill(name) : NATIVE[place.dialect][0]]];
  });
  return { ...Object.fromEntries(files), ...configsWith(places, NAME, ({ dialect }) => NATIVE[dialect][0]) };
}

function readBack(m: Machine, place: Expected) {
  const { name } = ITEMS[place.sort];
  const dialect = DIALECTS[place.dialect];
  if (!place.key) return dialect.parse(dialect.syntax.read(m.read(pathOf(place))), name);
  const held: any = valueAt(m.config(place.path), place.key);
  const fields = place.namedBy ? held.find((entry) => entry[place.namedBy] === name) : held[name];
  return dialect.parse({ fields, body: "" }, name);
}

describe.each(ROWS.filter(({ places }) => places.length > 0))("$id, $scope scope", ({ id, scope, places }) => {
  const files = hubFiles(places.map(({ sort }) => sort));
  const run = (m: Machine) => sync(hostOf(m), ONLY[scope]);

  async function removeAll(m: Machine) {
    for (const file of Object.keys(files)) m.remove(`${HUBS[scope]}/${file.replace("/SKILL.md", "")}`);
    expect(await run(m)).toMatchObject(CLEAN);
  }

  test("each item lands where expected, reads back, settles, and leaves no trace", async () => {
    const m = machine({ ...hub(HUBS[scope], id, files), [`${HUBS.user}/keep`]: "", "~/.local/state/keep": "" });
    const before = toolFiles(m);
    const { losses, ...first } = await run(m);
    expect(first).toMatchObject(CLEAN);

    const inTools = (text: string) => m.filesWith(text).filter((path) => !/\.loadout\/|\.local\/state/.test(path));
    const found = places.map(({ sort }) => inTools(`${sort}-marker`).map((path) => path.replace("~/work/app/", "")));
    expect(found).toEqual(places.map((place) => [pathOf(place)]));
    for (const place of places.filter((one) => one.sort !== "skill" && !isDocument(one))) {
      const { fields, body, own } = readBack(m, place);
      const isLost = ([field]) => losses.some((loss) => loss.item === idOf(place.sort) && loss.field === field);
      const kept = Object.fromEntries(Object.entries(FIELDS[place.sort]).filter((entry) => !isLost(entry)));
      expect({ fields, body, own }).toEqual({
        fields: kept,
        body: BODIES[place.sort] ?? `${place.sort}-marker`,
        own: {},
      });
    }

    const synced = toolFiles(m);
    expect(await run(m)).toMatchObject({ ...CLEAN, changes: [] });
    expect(toolFiles(m)).toEqual(synced);
    await removeAll(m);
    expect(toolFiles(m)).toEqual(before);
  });

  test("the user's own content survives, and removal restores the bytes", async () => {
    const theirs = theirFiles(places);
    const m = machine({ ...theirs, ...hub(HUBS[scope], id, files), "~/.local/state/keep": "" });
    const before = toolFiles(m);
    const first = await run(m);
    expect(first).toMatchObject(CLEAN);
    expect(first.changes.map(({ item }) => item)).toEqual(expect.arrayContaining(places.map(({ sort }) => idOf(sort))));
    // A line may gain a comma, and nothing else.
    const linesOf = (text: string) => text.split(/,?\r?\n/);
    for (const [path, text] of Object.entries(theirs))
      expect(linesOf(m.read(path))).toEqual(expect.arrayContaining(linesOf(text)));
    expect(await run(m)).toMatchObject({ ...CLEAN, changes: [] });
    await removeAll(m);
    expect(toolFiles(m)).toEqual(before);
  });

  test("its own files are adopted, and a sync then leaves them as they are", async () => {
    // A command or subagent that is kept as a skill looks like any other skill.
    const adoptable = places.filter(({ sort, path }) => sort === "skill" || !path.endsWith("/SKILL.md"));
    const m = machine({ ...theirFiles(adoptable), ...hub(HUBS[scope], id), "~/.local/state/keep": "" });
    const before = toolFiles(m);
    const { adopted, ...report } = await adopt(hostOf(m), ONLY[scope]);
    expect(report).toMatchObject({ ...CLEAN, skipped: [] });
    const kinds = (ids: string[]) => new Set(ids.map((item) => item.split("/")[0]));
    expect(kinds(adopted.map(({ item }) => item))).toEqual(kinds(adoptable.map(({ sort }) => idOf(sort))));
    const { changes, ...synced } = await run(m);
    expect(synced).toMatchObject(CLEAN);
    // These read the place only once a setting or an import tells them to.
    const isWired = [
      "aider project",
      "gemini-cli project",
      "vtcode user",
      "goose user",
      "rovodev user",
      "rovodev project",
    ].includes(`${id} ${scope}`);
    expect(changes.map(({ item }) => item)).toEqual(isWired ? ["wiring"] : []);
    if (!isWired) expect(toolFiles(m)).toEqual(before);
  });
});
