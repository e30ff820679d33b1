import { expect, test } from "vitest";
import { hiddenCharacters } from "../../src/system/hidden-text.ts";
import type { Host } from "../../src/system/host.ts";
import { shellWords } from "../../src/system/shell-words.ts";
import { findCommand } from "../../src/system/which.ts";
import { machine } from "../support/machine.ts";

test("a command is found by its mode on POSIX, and by PATHEXT on Windows", () => {
  const m = machine({
    "bin/run": { text: "", mode: 0o755 },
    "bin/npx.cmd": "",
    "bin/tool.ps1": "",
    "bin/folder/x": "",
  });
  const bin = m.path("bin");
  const on = (platform: Host["platform"], env: Host["env"], name: string) =>
    findCommand({ home: m.home, cwd: m.project, platform, env, program: ["", ""] }, name)?.slice(bin.length + 1);
  const names = ["run", "bin/run", "~/work/app/bin/run", "npx.cmd", "folder", "npx"];
  expect(names.map((name) => on("linux", { PATH: `/nowhere:${bin}` }, name))).toEqual([
    "run",
    "run",
    "run",
    undefined,
    undefined,
    undefined,
  ]);
  const Path = `C:\\nowhere;"${bin}"`;
  expect(["npx", "npx.cmd", "run", "tool"].map((name) => on("win32", { Path }, name))).toEqual([
    "npx.cmd",
    "npx.cmd",
    undefined,
    undefined,
  ]);
  expect(on("win32", { Path, PATHEXT: ".EXE;.PS1" }, "tool")).toBe("tool.ps1");
});

test("hidden characters are found, but not those that ordinary writing needs", () => {
  const flag = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
  expect(hiddenCharacters(`\uFEFFa\tb\r\n👨‍👩‍👧 ❤️‍🔥 👩🏽‍💻 1️⃣ ${flag} می\u200cخواهم 中文`)).toEqual([]);
  expect(
    hiddenCharacters("a\u200db\n\n\u202e\uFEFF\u{e0041}\x1b😀\ufe0f\ufe01").map(({ line, name }) => `${line} ${name}`),
  ).toEqual([
    "1 zero-width joiner",
    "3 text direction control",
    "3 zero-width no-break space",
    "3 tag character",
    "3 control character",
    "3 variation selector",
  ]);
});

test("a line is split as a shell would, also half typed", () => {
  expect(shellWords(`a  'b c'd "e \\"f\\" \\n" g\\ h '' `)).toEqual({
    words: ["a", "b cd", 'e "f" \\n', "g h", ""],
    isInWord: false,
  });
  expect(shellWords(`a "b `)).toEqual({ words: ["a", "b "], isInWord: true, openQuote: '"' });
});
