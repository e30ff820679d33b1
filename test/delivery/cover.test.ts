import fc from "fast-check";
import { expect, test } from "vitest";
import { cheapestCover, COST, type Option } from "../../src/sync/plan/cover.ts";
import { hub, skill } from "../support/items.ts";
import { machine } from "../support/machine.ts";

const TOOLS = [..."abcdef"];
const option = fc
  .record({
    serves: fc.subarray(TOOLS, { maxLength: 3 }),
    also: fc.subarray(TOOLS, { maxLength: 2 }),
    cost: fc.integer({ min: 9, max: 20 }),
  })
  .map(({ serves, also, cost }): Option => ({ serves, shows: [...new Set([...serves, ...also])], cost }));

test("the search finds a cover as cheap as the best of all subsets", () => {
  fc.assert(
    fc.property(fc.array(option, { maxLength: 8 }), fc.subarray(TOOLS), (options, wanted) => {
      const repeatCost = (tool: string) => (tool < "c" ? COST.duplicate : 0.5);
      const served = (some: Option[]) => wanted.filter((tool) => some.some(({ serves }) => serves.includes(tool)));
      const costOf = (some: Option[]) =>
        TOOLS.reduce(
          (sum, tool) => {
            const seen = some.filter(({ shows }) => shows.includes(tool)).length;
            return sum + (seen > 0 ? (seen - 1) * repeatCost(tool) + (wanted.includes(tool) ? 0 : COST.leak) : 0);
          },
          some.reduce((sum, { cost }) => sum + cost, 0),
        );
      const subsets = Array.from({ length: 2 ** options.length }, (_, bits) =>
        options.filter((_one, at) => bits & (1 << at)),
      );
      const covers = subsets.filter((some) => served(some).length === served(options).length);
      const { chosen } = cheapestCover(options, [], { wanted, repeatCost });
      expect([served(chosen), costOf(chosen)]).toEqual([served(options), Math.min(...covers.map(costOf))]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("row 24: Codex and the tools that read the shared folder get one copy between them", () => {
  const m = machine(hub("~/.loadout", "codex, amp, goose, warp", { "skills/a/SKILL.md": skill("a") }));
  expect(m.json("sync")).toMatchObject({ changes: [{ path: m.path("~/.agents/skills/a") }], losses: [] });
});
