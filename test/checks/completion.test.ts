import { execFileSync, spawn } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { hub } from "../support/items.ts";
import { CLI, machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const ODD = 'odd $(touch ran) `touch ran` it\'s "a":b*!';

function setUp() {
  const m = machine({
    ...hub("~/.loadout", "codex", {
      "loadout.yaml": "profiles:\n  design: [rule/style]\n",
      "rules/style.md": "---\ndescription: $(touch ran)\ntags: [prose]\n---\nBe brief.\n",
      [`rules/${ODD}.md`]: "Be odd.\n",
      "mcp/servers.yaml": "files:\n  command: files\n",
    }),
    "other-hub/rules/elsewhere.md": "Be elsewhere.\n",
    // Anything but completion is noted and not run, so that a test sees what the shell made of the line.
    "~/bin/loadout": {
      text: `#!/bin/sh\ncase $1 in *complet*) exec node '${CLI}' "$@";; esac\n(IFS='|'; printf '%s\\n' "$*") >>~/lines\n`,
      mode: 0o755,
    },
    "~/lines": "",
  });
  m.env.PATH = `${m.path("~/bin")}:${m.env.PATH}`;
  return m;
}

const programAt = (name: string) => execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();

test("candidates come from the program's own commands and flags, and from the hub", () => {
  const m = setUp();
  const after = (line: string) => {
    const [, ...lines] = m
      .run(["__complete", "--", `loadout ${line}`])
      .stdout.trimEnd()
      .split("\n");
    return lines.map((one) => one.split("\t")[0]);
  };
  const listed = (args: string, pattern: RegExp) => m.run(args).stdout.match(pattern);
  expect(after("")).toEqual(listed("--help", /(?<=^ {2})[a-z][\w-]*/gm));
  expect(after("sync -")).toEqual(listed("sync --help", /(?<=^ {2}(?:-\w, )?)--[\w-]+/gm));
  expect(after("--json completion ")).toEqual(["bash", "zsh", "fish"]);
  expect(after("new h")).toEqual(["hook"]);
  expect(after("mcp exec ")).toEqual(["files"]);
  expect(after("use ")).toEqual(["design"]);
  expect(after("list --tag ")).toEqual(["prose"]);
  expect(after("--config other-hub lint rule/a ")).toEqual(["rule/elsewhere"]);
});

const TYPED = {
  "syn\t--dry\t": "sync|--dry-run",
  "lint --targets codex,gemini-c\t": "lint|--targets|codex,gemini-cli",
  "lint --targets=gemini-c\t": "lint|--targets=gemini-cli",
  "lint --config other-h\t": /^lint\|--config\|other-hub\/?$/,
  "lint rule/o\t": `lint|rule/${ODD}`,
  "lint rule/odd\\ \t": `lint|rule/${ODD}`,
  "lint 'rule/o\t": `lint|rule/${ODD}`,
  'lint "rule/o\t': `lint|rule/${ODD}`,
};

const SHELLS = {
  bash: { start: "--noprofile -i", file: "~/.bashrc", setup: "source <(loadout completion bash)\nPS1='ready> '" },
  zsh: {
    start: "-d -i",
    file: "~/.zshrc",
    setup: "autoload -U compinit; compinit -u -D\nsource <(loadout completion zsh)\nPS1='ready> '",
  },
  fish: {
    start: "-i",
    file: "~/.config/fish/config.fish",
    setup:
      "set fish_autosuggestion_enabled 0\nloadout completion fish | source\nfunction fish_prompt; echo 'ready> '; end",
  },
};

for (const [shell, { start, file, setup }] of Object.entries(SHELLS)) {
  describeWith([shell, "script"], `in ${shell}`, () => {
    test("Tab completes commands, flags, tools, files and items, and an item's name stays text", async () => {
      const m = setUp();
      // With this folder there, fish starts no job to read the manual pages.
      m.write({
        [file]: `${setup}\n`,
        "~/.cache/fish/generated_completions/.keep": "",
        "~/.local/share/fish/generated_completions/.keep": "",
      });
      const env = { ...m.env, TERM: "dumb", LANG: "C.UTF-8" };
      const terminal = spawn("script", ["-qec", `${programAt(shell)} ${start}`, "/dev/null"], { cwd: m.project, env });
      const closed = new Promise((done) => terminal.on("close", done));
      onTestFinished(async () => void (terminal.kill(), await closed));
      let screen = "";
      terminal.stdout.on("data", (chunk) => (screen += chunk));
      const until = (check: () => void) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
      await until(() => expect(screen).toContain("ready>"));

      const lines = () => m.read("~/lines").split("\n").slice(0, -1);
      for (const [index, [keys, line]] of Object.entries(TYPED).entries()) {
        terminal.stdin.write(`loadout ${keys}\r`);
        await until(() => expect(lines(), screen).toHaveLength(index + 1));
        expect(lines()[index], keys).toEqual(typeof line === "string" ? line : expect.stringMatching(line));
      }
      terminal.stdin.write("exit\r");
      await closed;
      expect(m.has("ran")).toBe(false);
    });
  });
}
