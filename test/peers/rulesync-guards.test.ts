import { expect, test } from "vitest";
import { json } from "../support/items.ts";
import { machine } from "../support/machine.ts";
import { items, settles } from "./support.ts";

const STORE = {
  "rulesync.jsonc": json({ targets: ["claudecode", "codexcli"] }),
  ".rulesync/hooks.jsonc": json({
    version: 1,
    hooks: {
      preToolUse: [{ matcher: "Bash", command: ".rulesync/hooks/guard.sh", timeout: 5 }],
      beforeSubmitPrompt: [{ command: "echo hello", enabled: false }],
      stop: [{ command: "echo shared" }, { type: "prompt", prompt: "Done?" }],
      afterFileEdit: [{ command: "./format.sh" }],
    },
    codexcli: { hooks: { stop: [{ command: "notify codex" }] } },
  }),
  ".rulesync/permissions.jsonc": json({
    permission: {
      bash: { "git status": "allow", "rm *": "deny" },
      write: { "dist/**": "ask" },
      webfetch: { "*": "deny" },
      doom_loop: { "*": "ask" },
    },
  }),
  ".rulesync/.aiignore": "\uFEFF# Secrets\r.env\r\n\r\n!.env.example\r\nkeys/\r\n",
};

const group = (...commands: string[]) => ({
  matcher: "Bash",
  hooks: commands.map((command) => ({ type: "command", command, timeout: 5 })),
});

test("hooks, permissions and the ignore list come in, and what cannot is listed", () => {
  const m = machine(STORE);
  const { skipped } = m.json("adopt --from rulesync");
  expect(items(skipped)).toEqual(["hook/after-file-edit-format", "hook/stop", "permissions", "permissions"]);
  expect(m.config(".loadout/hooks/hooks.yaml")).toEqual({
    "pre-tool-use-guard": {
      event: "PreToolUse",
      matcher: "Bash",
      command: '"${CLAUDE_PROJECT_DIR:-.}"/.rulesync/hooks/guard.sh',
      timeout: 5000,
    },
    "before-submit-prompt-echo": { event: "UserPromptSubmit", command: "echo hello" },
    "stop-echo": { event: "Stop", command: "echo shared" },
    "stop-notify": { event: "Stop", command: "notify codex" },
  });
  expect(m.config(".loadout/loadout.yaml").items).toEqual({
    "hook/before-submit-prompt-echo": { enabled: false },
    "hook/stop-echo": { targets: ["claude-code"] },
    "hook/stop-notify": { targets: ["codex"] },
  });
  expect(m.config(".loadout/permissions.yaml")).toEqual({
    allow: ["Bash(git status)"],
    ask: ["Edit(dist/**)"],
    deny: ["Bash(rm *)", "WebFetch"],
    paths: [".env", "keys/"],
  });
  expect(m.json("adopt --from rulesync").adopted).toEqual([]);
});

test("the hub's own permissions stay, and a rule with another verdict there is a conflict", () => {
  const m = machine({ ...STORE, ".loadout/permissions.yaml": "deny: # Ours\n  - Bash(git status)\n  - Read(.env)\n" });
  const { adopted, conflicts } = m.json("adopt permissions --from rulesync", 1);
  expect([adopted, conflicts]).toMatchObject([
    [{ item: "permissions", action: "update" }],
    [{ reason: "Bash(git status) is under deny in the hub" }],
  ]);
  expect(m.read(".loadout/permissions.yaml")).toBe(
    "deny: # Ours\n  - Bash(git status)\n  - Read(.env)\n  - Bash(rm *)\n  - WebFetch\nask: [Edit(dist/**)]\npaths: [keys/]\n",
  );
});

test("after the sync a generated hook runs once, and a generated rule follows the hub", () => {
  const m = machine({
    ...STORE,
    ".claude/settings.json": json({
      hooks: { PreToolUse: [group('"$CLAUDE_PROJECT_DIR"/.rulesync/hooks/guard.sh'), group("mine")] },
      permissions: { allow: ["Bash(git status)", "Bash(mine)"] },
    }),
    ".codex/hooks.json": json({ hooks: { PreToolUse: [group(".rulesync/hooks/guard.sh")] } }),
    ".codex/rules/rulesync.rules": "",
  });
  const before = m.snapshot(".");
  const { warnings } = m.json("adopt --from rulesync");
  expect(warnings.map(({ path }: any) => path)).toContain(m.path(".codex/rules/rulesync.rules"));
  settles(m);
  for (const file of [".claude/settings.json", ".codex/hooks.json"])
    expect(m.read(file).split("guard.sh"), file).toHaveLength(2);
  expect(m.config(".claude/settings.json").hooks.PreToolUse).toContainEqual(group("mine"));
  m.edit(".loadout/permissions.yaml", "  - Bash(git status)\n", "");
  m.json("sync");
  expect(m.config(".claude/settings.json").permissions.allow).toEqual(["Bash(mine)"]);
  m.json("undo 2");
  expect(m.snapshot(".", { skip: [".loadout"] })).toEqual(before);
});

test("hooks that rulesync put into one entry each run once", () => {
  const hooks = ["./a.sh", "./b.sh", "check"].map((command) => ({ matcher: "Bash", command, timeout: 5 }));
  const generated = json({ hooks: { PreToolUse: [group("./a.sh", "./b.sh", "check")] } });
  const m = machine({
    "rulesync.jsonc": STORE["rulesync.jsonc"],
    ".rulesync/hooks.json": json({ hooks: { preToolUse: hooks } }),
    ".claude/settings.json": generated,
    ".codex/hooks.json": generated,
  });
  expect(m.json("adopt --from rulesync").warnings).toEqual([]);
  settles(m);
  for (const file of [".claude/settings.json", ".codex/hooks.json"]) {
    const entries = m.config(file).hooks.PreToolUse.flatMap((entry: any) => entry.hooks);
    expect(entries.map(({ command }: any) => /a\.sh|b\.sh|check/.exec(command)![0]).sort()).toEqual([
      "a.sh",
      "b.sh",
      "check",
    ]);
  }
});
