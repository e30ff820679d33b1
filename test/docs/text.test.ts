import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { commandsIn } from "../../src/cli/help.ts";
import { defineProgram } from "../../src/cli/program.ts";
import { LIMITS } from "../../src/system/limits.ts";
import { shellWords } from "../../src/system/shell-words.ts";
import { blocksOf, commandsOf, PAGES, proseOf, ROOT, textOf } from "./pages.ts";

const CHINESE = "README.zh-CN.md";
const OTHER_PAGES = [CHINESE, "SECURITY.md", "CONTRIBUTING.md", "skills/loadout/SKILL.md"];
const ALL_PAGES = [...PAGES, ...OTHER_PAGES];
/** These are mostly about other programs and their flags. */
const ABOUT_OTHERS = /benchmarks|reliability|tools|CONTRIBUTING/;
const OTHERS_FLAGS = ["--yolo"];

const program = defineProgram([], () => async () => {});
const visible = (parent: Command) =>
  parent
    .createHelp()
    .visibleCommands(parent)
    .filter((one) => one.name() !== "help");
const everyCommand = (parent: Command): Command[] => [parent, ...parent.commands.flatMap(everyCommand)];
const flagsOf = (commands: Command[]) =>
  commands
    .flatMap((command) => command.createHelp().visibleOptions(command))
    .flatMap(({ long, short }) => [long, short]);

/** What the CLI would not know in a line, which may be a synopsis with brackets and placeholders. */
function unknownIn(line: string): string[] {
  const { words } = shellWords(line.replace(/^help |[[\]()]|\\\|/g, " ").split(" -- ")[0]);
  const commands = commandsIn(program, words);
  const last = commands.at(-1) ?? program;
  const next = words[commands.length] ?? "";
  if (last.commands.length > 0 && /^[a-z]/.test(next)) return [next];
  // Any other flag is a field of the skill's input.
  if (words.slice(0, 2).join(" ") === "skill call") return [];
  const known = flagsOf([program, ...commands]);
  return words.filter((word) => /^--?[a-z]/.test(word) && !known.includes(word.split("=")[0]));
}

const linesIn = (code: string) =>
  [...code.replaceAll("\\\n", "").matchAll(/(?:^|[|&(=]|\$ |=\S+ |\/bin\/)\s*loadout ((?:\\\||[^|&;<>#\n])*)/gm)].map(
    ([, line]) => line,
  );

test("a wrong command or flag is noticed", () => {
  const code = "X=1 loadout snyc | loadout mcp cal && loadout sync [--dryrun] -g > a\nloadout exec -- ls --all";
  expect(linesIn(code).flatMap(unknownIn)).toEqual(["snyc", "cal", "--dryrun"]);
});

test.each(ALL_PAGES)("%s names only commands and flags that there are", (page) => {
  const spans = [...proseOf(page).matchAll(/``.+?``|`([^`]+)`/g)].flatMap(([, code]) => code?.replace("\n", " ") ?? []);
  const own = ABOUT_OTHERS.test(page) ? [] : spans;
  const lines = [
    ...[...blocksOf(page).map(({ text }) => text), ...spans].flatMap(linesIn),
    ...own.filter((code) => commandsIn(program, code.split(" ")).length > 0),
  ];
  expect(lines.filter((line) => unknownIn(line).length > 0)).toEqual([]);
  const known = [...flagsOf(everyCommand(program)), ...OTHERS_FLAGS];
  const flags = own.flatMap((code) => /^--[a-z][\w-]*/.exec(code)?.[0] ?? []);
  expect(flags.filter((flag) => !known.includes(flag))).toEqual([]);
});

test("a command is never in a block without a language, where no walk would run it", () => {
  const plain = PAGES.flatMap(blocksOf).filter(({ language }) => language === "");
  expect(plain.filter(({ text }) => linesIn(text).length > 0)).toEqual([]);
});

test("every command is in a group of the help, and in the reference", () => {
  expect(visible(program).flatMap((command) => (command.helpGroup() ? [] : command.name()))).toEqual([]);
  const names = visible(program).flatMap((command) =>
    command.commands.length > 0 ? visible(command).map((inner) => `${command.name()} ${inner.name()}`) : command.name(),
  );
  expect(names.filter((name) => !new RegExp(`\`${name}[ \`]`).test(textOf("docs/reference.md")))).toEqual([]);
});

test("the reference states every size limit", () => {
  const table = textOf("docs/reference.md").split("## Size limits")[1];
  const stated = [...table.matchAll(/\| (\d+)( MB)? \|$/gm)];
  expect(stated.map(([, count, unit]) => Number(count) * (unit ? 1024 * 1024 : 1))).toEqual(Object.values(LIMITS));
});

test("every link leads to a file, and to a heading in it", () => {
  const anchorsOf = (page: string) =>
    [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, "")
        .replaceAll(" ", "-"),
    );
  const broken = ALL_PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^#)]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(ROOT + target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the Chinese README has the commands of the English one", () => {
  const commands = (page: string) =>
    blocksOf(page).flatMap((block) => (block.language === "sh" ? commandsOf(block) : []));
  expect(commands(CHINESE)).toEqual(commands("README.md"));
});
