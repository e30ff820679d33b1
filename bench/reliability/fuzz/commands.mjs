import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { shellParts } from "../../../src/agent/gates/shell-parts.ts";
import { parseRule, readPermissions } from "../../../src/hub/permissions.ts";
import { shellWords } from "../../../src/system/shell-words.ts";
import { BUILT_IN } from "../../../src/targets/catalogue.ts";
import { patchCalls } from "../../../src/targets/guards/adapter/patch.ts";
import { readShell } from "../../../src/targets/guards/adapter/shell.ts";
import { inSandbox } from "../../measure.mjs";
import { holds, refuse, same, surely } from "./run.mjs";

function lineOf(pick, depth = 0) {
  const inner = () => (depth < 2 ? lineOf(pick, depth + 1) : "p0");
  const word = () =>
    pick(
      "w",
      "'a; p7'",
      '"a $V"',
      "\\;",
      "${V}",
      "a#b",
      () => `$(${inner()})`,
      () => `"$(${inner()})"`,
    );
  const words = () => pick.some(2, word).map((one) => ` ${one.call?.() ?? one}`);
  const tail = () => pick("", "", " >f1", " 2>&1", " >>'f2'", " # p8\n", " <<E\np9 '\nE\n", " <<-'E'\n\t$(p9)\n\tE\n");
  const command = () => `p${pick.below(7)}${words().join("")}${tail()}`;
  const rest = pick.some(
    2,
    () => pick("; ", " && ", " | ", "\n", " & ") + (pick.below(5) === 4 ? `(${inner()})` : command()),
  );
  return (command() + rest.join("")).replace(/\n(?:;|&&| &&| \|| &)/g, "\n");
}

/** No program can be found, and each that is asked for is noted. Only a line that names no other folder is run. */
const NOTING = 'PATH=/nowhere; command_not_found_handle() { printf "%s\\0" "$1" >&3; }; eval "$1"; wait';

function checkAgainstBash(text, _, parts) {
  if (/[/~\0]|\.\./.test(text)) return;
  const { ran, written } = inSandbox(({ project }) => {
    const options = { cwd: project, env: {}, stdio: ["ignore", "ignore", "ignore", "pipe"], timeout: 10_000 };
    const { output, error } = spawnSync("/bin/bash", ["--norc", "-c", NOTING, "bash", text], options);
    if (error) throw error;
    return { ran: output[3].toString().split("\0"), written: readdirSync(project) };
  });
  const isListed = (commands, name) =>
    commands.some((one) => one.replace(/['"\\]/g, "").includes(name) || /^\S*\$/.test(one));
  for (const name of ran.filter((one) => /^p\d$/.test(one))) {
    const starts = parts.commands.map((command) => /^(?:\w+\+?=.*|\S*\$.*|[!{] .*|\S*)/s.exec(command)[0]);
    holds(isListed(starts, name), "each program that bash runs is listed", name, parts);
    holds(isListed(readShell(text, "/p").commands, name), "a deny sees each program that bash runs", name);
  }
  for (const name of written)
    holds(
      parts.files.some(({ path }) => path === name),
      "each written file is listed",
      name,
      parts,
    );
}

const RULES = [
  "Bash(git push *)",
  "Read(./.env)",
  "mcp__a__b*",
  "edit_file(src/**)",
  "WebFetch(domain:a.com)",
  "shell",
];
const PATCH = ["*** Add File: a\n+x\n", "*** Update File: b\n*** Move to: c\n@@\n-x\n+y\n z\n", "*** Delete File: d\n"];

export const COMMANDS = [
  {
    name: "shell lines, against bash",
    cases: 2500,
    make: lineOf,
    read: (text) => shellParts(text) ?? refuse(),
    check: checkAgainstBash,
  },
  {
    name: "shell lines, for denies",
    cases: 8000,
    make: (pick) => pick("", "sudo -u a ", "bash -c ", "A=1 cat .env ", "eval ") + lineOf(pick),
    read: (text) => (readShell(text, "/p"), shellWords(text)),
    check(_, pick) {
      const words = pick.some(3, () => pick.noise());
      const line = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
      same(shellWords(line).words, words, "quoted words read back");
    },
  },
  { name: "patches", cases: 3000, make: (pick) => pick.some(3, () => pick(...PATCH)).join(""), read: patchCalls },
  {
    name: "permission rules",
    cases: 3000,
    make: (pick) =>
      ["allow", "deny", "paths"]
        .map((key) => `${key}:\n${pick.some(2, () => `  - ${pick(...RULES)}\n`).join("")}`)
        .join(""),
    read: (text) => readPermissions("permissions.yaml", text, "project", BUILT_IN),
    check(_, __, { allow, deny }) {
      for (const { text, tool, pattern } of [...allow, ...deny]) {
        const again = surely("a rule's text can be read", () => parseRule(text), text);
        same([again.tool, again.pattern], [tool, pattern], "a rule reads back", text);
      }
    },
  },
];
