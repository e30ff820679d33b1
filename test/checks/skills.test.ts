import { cpSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { expect, test } from "vitest";
import { DEFINITIONS } from "../../src/cli/definitions/index.ts";
import { shellWords } from "../../src/system/shell-words.ts";
import { cached } from "../../src/system/values.ts";
import { ALL_TOOLS } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { withHub } from "./helpers.ts";

const SKILLS = fileURLToPath(new URL("../../skills", import.meta.url));

test("our own skills get no finding, for any of the main tools", () => {
  const m = withHub({}, ALL_TOOLS);
  cpSync(SKILLS, m.path("~/.loadout/skills"), { recursive: true });
  expect(m.run("lint").stdout).toBe("Checked 2 items for 9 tools: no problems.\n");
});

test("every command and flag that the loadout skill names is in --help", () => {
  // The commands' own pages are made here, which saves starting the program for each.
  const program = new Command();
  for (const { define } of DEFINITIONS) define(program, () => async () => undefined);
  const helps = new Map([["", machine().run("--help").stdout]]);
  const commandAt = (path: string[]) =>
    path.reduce((parent, word) => parent.commands.find((one) => one.name() === word)!, program);
  const helpFor = (path: string[]) => cached(helps, path.join(), () => commandAt(path).helpInformation());
  const flagsIn = (help: string) => help.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm) ?? [];
  const spans = [...readFileSync(`${SKILLS}/loadout/SKILL.md`, "utf8").matchAll(/`([^`]+)`/g)].map(([, code]) => code!);
  const lines = spans.filter((code) => code.startsWith("loadout "));
  expect(lines.length).toBeGreaterThan(30);

  for (const line of lines) {
    const words = shellWords(line).words.slice(1);
    const path: string[] = [];
    for (let help = helpFor(path); help.includes("\nCommands:"); help = helpFor(path)) {
      const word = words[path.length]!;
      expect(help.split("\nCommands:")[1]!.match(/(?<=^ {2})[\w-]+/gm), line).toContain(word);
      path.push(word);
    }
    for (const flag of words.filter((word) => /^--\w/.test(word)))
      expect(flagsIn(helpFor([]) + helpFor(path)), line).toContain(flag);
  }
  const everyFlag = [...helps.values()].flatMap(flagsIn);
  for (const flag of spans.filter((code) => code.startsWith("--"))) expect(everyFlag).toContain(flag);
});
