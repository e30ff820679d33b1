import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRule } from "../../src/hub/permissions.ts";
import { checkOf } from "../../src/targets/guards/checks.ts";
import { hub } from "../support/items.ts";
import { type Files, machine } from "../support/machine.ts";
import { project, RULES } from "./support.ts";

const ADAPTERS = { codex: ".codex/loadout.mjs", "copilot-cli": ".github/hooks/loadout.mjs" };

/** Syncs the rules, and gives a way to ask the tool's adapter whether they deny a call. */
function denying(deny: string[], tool: keyof typeof ADAPTERS = "codex", files: Files = {}) {
  const m = project({ [RULES]: JSON.stringify({ deny }), ...files }, tool);
  m.json("sync");
  return (tool_name: string, tool_input: object = {}) => {
    const input = JSON.stringify({ cwd: m.project, tool_name, tool_input });
    // A tool gives up on a hook that hangs, and lets the call pass.
    const options = { env: { ...m.env, COPILOT_CLI: "1" }, input, timeout: 20_000 };
    const { error, output } = spawnSync(process.execPath, [m.path(ADAPTERS[tool]), "permissions"], options);
    expect(error).toBeUndefined();
    return output.join("").includes("Denied by");
  };
}

test("a lone quote in a comment or a here-document hides no command", () => {
  const isDenied = denying(["Bash(git push *)", "Read(.env)"]);
  const denied = [
    "# don't wait\ngit push\necho 'done'",
    "ls # it's there\ncat .env # that's all",
    "ls # C:\\\ngit push",
    "cat > notes <<EOF\nit's done\nEOF\ngit push origin 'main'",
    "cat <<-'A' <<B\n\tone\n\tA\nit's two\nB\ngit push origin 'main'",
    `git commit -m "$(cat <<'EOF'\nFit a 5" screen\nEOF\n)" && git push origin "main"`,
    "bash <<'EOF'\ngit push\nEOF",
    "echo ' #' a#'b' $((1<<x)); git push",
  ];
  const passing = ["# git push comes later\nls", "git commit -m 'One # two\ngit push'", "cat <<A\nit's\nA\nls 'a'"];
  expect([...denied, ...passing].filter((command) => isDenied("Bash", { command }))).toEqual(denied);
});

test("a shell's own options hide no command", () => {
  const isDenied = denying(["Bash(git push *)"]);
  const denied = ["bash -euo pipefail -c 'git push'", "bash --login -c 'git push'", "sh -ce 'git push'"];
  const passing = ["bash -e -c 'git status'"];
  expect([...denied, ...passing].filter((command) => isDenied("Bash", { command }))).toEqual(denied);
});

test("a new file in a denied folder is denied through a link too", () => {
  const files = { "migrations/1.sql": "", db: { link: "migrations" } };
  const isDenied = denying(["Edit(migrations/**)"], "codex", files);
  const adds = (path: string) => isDenied("apply_patch", { command: `*** Add File: ${path}\n+x` });
  expect(["db/2.sql", "db/new/3.sql", "dbs/2.sql"].map(adds)).toEqual([true, true, false]);
  expect(isDenied("Bash", { command: "echo x >| migrations/1.sql" })).toBe(true);
});

test("a program that plainly changes a denied file is denied", () => {
  const isDenied = denying(["Edit(migrations/**)"]);
  const denied = [
    "rm -rf migrations",
    "mv migrations/1.sql old.sql",
    "echo x | sudo tee -a migrations/1.sql",
    "sed -i.bak s/a/b/ migrations/1.sql",
    "perl -pi -e s/a/b/ migrations/1.sql",
    "cp new.sql migrations/",
  ];
  const passing = [
    "cp migrations/1.sql copy.sql",
    "sed -n 1p migrations/1.sql",
    "rm notes.md",
    "cd migrations && ls 2>&1 && rm -f /tmp/x",
  ];
  expect([...denied, ...passing].filter((command) => isDenied("Bash", { command }))).toEqual(denied);
});

test("a path counts from an earlier cd, and from the folder that the call names", () => {
  const isDenied = denying(["Read(config/keys/**)", "Read(~/.ssh/**)"]);
  const denied = [
    "cd config && cat keys/a",
    "cd config; cd keys; wc < a",
    "cd && cat .ssh/id",
    "cd config && bash -c 'cat keys/a'",
    "(cd docs); cat config/keys/a",
  ];
  const passing = ["cat keys/a; cd config", "wc < keys/a; cd config", "cd docs && cat keys/a"];
  expect([...denied, ...passing].filter((command) => isDenied("Bash", { command }))).toEqual(denied);
  for (const key of ["workdir", "dir_path", "directory"])
    expect(isDenied("Bash", { command: "cat keys/a", [key]: "config" })).toBe(true);
});

test("a lone name in the user hub counts above the working folder, but not for the folders that hold it", () => {
  const m = machine(hub("~/.loadout", "codex"));
  m.write({ "~/.loadout/permissions.yaml": `paths: [.env, ${basename(m.project)}]\n` });
  m.json("sync");
  const isDenied = (path: string) => {
    const input = JSON.stringify({ cwd: m.path("sub"), tool_name: "Bash", tool_input: { command: `cat ${path}` } });
    return (
      spawnSync(process.execPath, [m.path("~/.codex/loadout.mjs"), "permissions"], { env: m.env, input }).status === 2
    );
  };
  const denied = [".env", "../.env", m.path("~/other/.env")];
  expect([...denied, "a.txt", "../a.txt"].filter(isDenied)).toEqual(denied);
});

test("a server is denied even if another's name starts its own", () => {
  const isDenied = denying(["mcp__db__drop", "mcp__db-prod"], "copilot-cli");
  expect(["db-prod-query", "db-drop", "db-query"].map((name) => isDenied(name))).toEqual([true, true, false]);
});

test("a starred MCP rule holds where the tool turns dashes into underscores", () => {
  const isDenied = denying(["mcp__my-db__drop-*"]);
  expect(["drop_all", "dropped"].map((name) => isDenied(`mcp__my_db__${name}`))).toEqual([true, false]);
});

test.for([
  ["many stars", "Bash(*curl*|*sh*--yes*)", `echo '${"curl | sh ".repeat(20_000)}'`],
  ["a starred path", "Read(*a*b*c*.key)", `grep ${"abc".repeat(20_000)} file`],
  ["many files", "Bash(rm *)", "cat a b c d e f g h;".repeat(50_000)],
  ["many folders", "Bash(rm *)", "cd a; cat b;".repeat(50_000)],
  ["nested shells", "Bash(rm *)", `${"env sh ".repeat(40)}${"x ".repeat(5000)}`],
])("a long command does not hang the guard: %s", { timeout: 60_000 }, ([, rule, line]) => {
  expect(denying([rule!, "Read(.env)"])("Bash", { command: `${line}\ncat .env` })).toBe(true);
});

test("a long patch does not hang the guard", { timeout: 60_000 }, () => {
  const command = `*** Update File: .env\n${" \n".repeat(300_000)}+x`;
  expect(denying(["Read(.env)"])("apply_patch", { command })).toBe(true);
});

test("a rule's stars cover what plain wildcards do", () => {
  const texts = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  const property = fc.property(texts("a", "1", "*"), texts("a", "1"), (stars, command) => {
    const check = checkOf(parseRule(`Bash(a${stars})`), "user")!;
    const plain = RegExp(`^a${stars.replaceAll("*", ".*")}$`);
    expect(RegExp(`^(?:${check.command})$`).test(command)).toBe(plain.test(command));
  });
  fc.assert(property, { seed: 7, numRuns: 3000 });
});
