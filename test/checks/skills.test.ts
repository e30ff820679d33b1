import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { ALL_TOOLS } from "../support/items.ts";
import { withHub } from "./helpers.ts";

const SKILLS = fileURLToPath(new URL("../../skills", import.meta.url));

test("our own skills get no finding, for any of the main tools", () => {
  const m = withHub({}, ALL_TOOLS);
  cpSync(SKILLS, m.path("~/.loadout/skills"), { recursive: true });
  expect(m.run("lint").stdout).toBe("Checked 2 items for 9 tools: no problems.\n");
});
