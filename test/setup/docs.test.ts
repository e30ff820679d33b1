import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/system/limits.ts";
import { machine } from "../support/machine.ts";

const doc = (name: string) => readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), "utf8");

test("the reference states every size limit", () => {
  const stated = [
    ...doc("reference")
      .split("## Size limits")[1]
      .matchAll(/\| (\d+)( MB)? \|$/gm),
  ];
  expect(stated.map(([, count, unit]) => Number(count) * (unit ? 1024 * 1024 : 1))).toEqual(Object.values(LIMITS));
});

test("the reference's example files load and sync", () => {
  const examples = [...doc("reference").matchAll(/```yaml\n(# (\S+):[^]*?)```/g)];
  const m = machine(Object.fromEntries(examples.map(([, text, name]) => [`~/.loadout/${name}`, text])));
  m.json("sync");
  expect(Object.keys(m.config("~/.codex/config.toml").mcp_servers)).toEqual(["files", "docs"]);
});
