import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { agent, hub, json, ONE_OF_EACH, skill, token } from "../support/items.ts";
import { CLI, type Machine, machine, STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const RENAMES = "rename,renameat,renameat2";
const UNLINKS = "unlink,unlinkat";

/** Runs the CLI with a fault at the nth such system call, and says whether it came to that. */
function runWithFault(m: Machine, command: string, calls: string, fault: string, nth: number | string) {
  const log = `${m.root}/trace`;
  const args = [
    "-o",
    log,
    "-e",
    `trace=${calls}`,
    "-e",
    `inject=${calls}:${fault}:when=${nth}`,
    process.execPath,
    CLI,
    ...command.split(" "),
  ];
  const { stdout, stderr, status } = spawnSync("strace", args, { cwd: m.project, env: m.env, encoding: "utf8" });
  expect(stderr).not.toMatch(/^\s+at /m);
  return { struck: /INJECTED|killed by SIGKILL/.test(readFileSync(log, "utf8")), status, output: stdout + stderr };
}

const look = (m: Machine) => m.snapshot("~", { skip: ["~/.local"] });

/** A project that was synced once, and whose hub has since had an update, a deletion and an addition. */
function beforeSync() {
  const m = machine({
    ...hub(".loadout", "claude-code, codex", ONE_OF_EACH),
    ".codex/config.toml": "# mine\n",
    "AGENTS.md": "Mine.\n",
  });
  m.json("sync");
  m.write({
    ".loadout/skills/deploy/SKILL.md": skill("deploy", "Second."),
    ".loadout/skills/new/SKILL.md": skill("new"),
    ".loadout/skills/new/a/b": "",
  });
  m.edit(".loadout/mcp/servers.yaml", "files-server", "other");
  m.edit(".loadout/rules/style.md", "short", "plain");
  m.remove(".loadout/agents");
  return m;
}

const beforeAdopt = () =>
  machine({
    "~/.claude/skills/a/SKILL.md": skill("a"),
    "~/.claude/agents/b.md": agent("b"),
    "~/.claude.json": json({ mcpServers: { gh: { command: "gh", env: { TOKEN: token() } } } }),
  });

function beforeUndo() {
  const m = beforeSync();
  m.json("sync");
  return m;
}

function expectWhole(m: Machine, old: Record<string, string>, finished: Record<string, string>) {
  const now = look(m);
  const paths = new Set([...Object.keys(old), ...Object.keys(now)]);
  const torn = [...paths].filter(
    (path) => !/\.loadout-tmp-|owned$/.test(path) && ![old[path], finished[path]].includes(now[path]),
  );
  expect(torn).toEqual([]);
}

/** Strikes a run at each such call in turn. Every file stays whole, the next run finishes, and undo still works. */
function expectRecovery(prepare: () => Machine, command: string, calls: string, fault: string) {
  const m = prepare();
  const prepared = `${m.root}/prepared`;
  cpSync(m.home, prepared, { recursive: true });
  const old = look(m);
  m.json(command);
  const finished = look(m);
  let nth = 1;
  for (; ; nth += 1) {
    m.remove("~");
    cpSync(prepared, m.home, { recursive: true });
    const { struck, status, output } = runWithFault(m, command, calls, fault, nth);
    if (!struck) break;
    expectWhole(m, old, finished);
    const isDone = JSON.stringify(look(m)) === JSON.stringify(finished);
    if (fault.startsWith("error") && !isDone)
      expect([status, output]).toEqual([1, expect.stringContaining("the disk is full")]);
    if (command !== "undo" || m.json("undo --list").length === 2) m.json(command);
    expect(look(m), `after a fault at call ${nth}`).toEqual(finished);
    if (command === "undo") continue;
    expect(Object.keys(m.snapshot(STATE)).filter((path) => path.includes(".loadout-tmp-"))).toEqual([]);
    // A run that was killed counts as one with the run that finishes it. One that failed and said so does not.
    m.json(`undo ${m.json("undo --list").length - (command === "sync" ? 1 : 0)}`);
    expect(look(m), `undo after a fault at call ${nth}`).toEqual(old);
  }
  expect(nth).toBeGreaterThan(2);
}

describeWith(["strace"], "faults at each system call", () => {
  test("kill -9 at each rename of a sync", () => expectRecovery(beforeSync, "sync", RENAMES, "signal=KILL"));
  test("kill -9 at each removal of a sync", () => expectRecovery(beforeSync, "sync", UNLINKS, "signal=KILL"));
  test("kill -9 at each rename of an adopt", () => expectRecovery(beforeAdopt, "adopt", RENAMES, "signal=KILL"));
  test("kill -9 at each rename of an undo", () => expectRecovery(beforeUndo, "undo", RENAMES, "signal=KILL"));
  test("a full disk at each rename of a sync", () => expectRecovery(beforeSync, "sync", RENAMES, "error=ENOSPC"));
  test("a full disk at each rename of an adopt", () => expectRecovery(beforeAdopt, "adopt", RENAMES, "error=ENOSPC"));

  test("a hub edit after a killed sync is no conflict, and one undo takes both runs back", () => {
    const m = beforeSync();
    const old = m.snapshot(".", { skip: [".loadout"] });
    expect(runWithFault(m, "sync", RENAMES, "signal=KILL", 7).struck).toBe(true);
    expect(m.read(".mcp.json")).toContain("other");
    m.edit(".loadout/mcp/servers.yaml", "other", "third");
    m.json("sync");
    m.json("undo");
    expect(m.snapshot(".", { skip: [".loadout"] })).toEqual(old);
  });

  test("configs, the ledger and the undo record are flushed before their rename, and their folder before the ledger moves on", () => {
    const m = beforeSync();
    const log = `${m.root}/trace`;
    spawnSync("strace", ["-y", "-o", log, "-e", `trace=fsync,${RENAMES}`, process.execPath, CLI, "sync"], {
      cwd: m.project,
      env: m.env,
    });
    const calls = readFileSync(log, "utf8").split("\n");
    const renamed = calls.flatMap((call, index) => {
      const [from, to] = [...call.matchAll(/"([^"]+)"/g)].map((match) => match[1]);
      if (!call.startsWith("rename") || /\/skills\/|cache\.json/.test(to!)) return [];
      const nextLedger = calls.findIndex(
        (later, at) => at > index && later.startsWith("rename") && later.includes('/owned"'),
      );
      expect(calls[index - 1]).toContain(`<${from}>`);
      expect(calls.slice(index, nextLedger < 0 ? undefined : nextLedger).join()).toContain(`<${dirname(to)}>`);
      return to!.replace(/.*\//, "");
    });
    expect(renamed).toEqual([
      "2.json",
      "owned",
      "owned",
      ".mcp.json",
      "config.toml",
      "AGENTS.md",
      "owned",
      "owned",
      "bases.json",
    ]);
  });

  test("a key that a tool adds between the plan and the write is kept (anthropics/claude-code#29158)", async () => {
    const m = machine({
      ...hub("~/.loadout", "claude-code", { "mcp/a.yaml": "a: { command: a }" }),
      "~/.claude.json": json({ starts: 1 }),
    });
    // Holding up each flush leaves time to save the file after Loadout has read it.
    const slowly = [
      "-o",
      "/dev/null",
      "-e",
      "trace=fsync",
      "-e",
      "inject=fsync:delay_enter=150000",
      process.execPath,
      CLI,
      "sync",
    ];
    const child = spawn("strace", slowly, { cwd: m.project, env: m.env });
    while (!m.has(`${STATE}/runs/1.json`)) await sleep(5);
    m.write({ "~/.claude.json": json({ starts: 2 }) });
    expect(await once(child, "exit")).toEqual([0, null]);
    expect(m.config("~/.claude.json")).toEqual({ starts: 2, mcpServers: { a: { command: "a" } } });
    m.json("undo");
    expect(m.read("~/.claude.json")).toBe(json({ starts: 2 }));
  });
});

describeWith(["prlimit"], "a limit on file size", () => {
  test("cuts no config short, and the next run finishes", () => {
    const big = json({ history: "x".repeat(200_000) });
    const m = machine({
      ...hub(".loadout", "claude-code", { ...ONE_OF_EACH, "skills/deploy/big": big }),
      ".mcp.json": big,
    });
    const before = look(m);
    const { status, stderr } = spawnSync("prlimit", ["--fsize=65536", process.execPath, CLI, "sync"], {
      cwd: m.project,
      env: m.env,
      encoding: "utf8",
    });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^error \S.*size limit/m)]);
    expect(look(m)).toMatchObject(before);
    m.json("sync");
    expect([m.config(".mcp.json").mcpServers.files.command, m.read(".claude/skills/deploy/big")]).toEqual([
      "files-server",
      big,
    ]);
  });
});

test("skill copies that a power cut left empty or cut short are restored, and never adopted", () => {
  const m = machine(
    hub(".loadout", "claude-code", {
      ...ONE_OF_EACH,
      "skills/deploy/a": "a".repeat(9000),
      "skills/deploy/b": "b".repeat(9000),
    }),
  );
  m.json("sync");
  truncateSync(m.path(".claude/skills/deploy/scripts/run.sh"), 0);
  truncateSync(m.path(".claude/skills/deploy/a"), 4096);
  m.write({ ".claude/skills/deploy/b": Buffer.alloc(9000) });
  expect(m.json("adopt").adopted).toEqual([]);
  truncateSync(m.path(".claude/skills/deploy/SKILL.md"), 0);
  m.json("sync");
  expect(m.snapshot(".claude/skills/deploy")).toEqual(m.snapshot(".loadout/skills/deploy"));
});

test("runs at once all succeed, do the work once, and are undone as one", async () => {
  const skills = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`skills/s${n}/SKILL.md`, skill(`s${n}`)]));
  const files = hub("~/.loadout", "claude-code, codex", { ...ONE_OF_EACH, ...skills });
  const [model, m] = [machine(files), machine(files)];
  const before = look(m);
  model.json("sync");
  const results = await Promise.all([1, 2, 3, 4].map(() => m.start("sync").done));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(results.filter(({ output }) => output.includes("Made "))).toHaveLength(1);
  expect(look(m)).toEqual(look(model));
  m.json("undo");
  expect(look(m)).toEqual(before);
});

test.each([
  ["loadout.yaml", "targets: [claude-code\n"],
  ["loadout.yaml", "targts: [claude-code]\n"],
  ["loadout.yaml", "targets: [claude-cod]\n"],
  ["mcp/servers.yaml", "files: {command: \n"],
  ["mcp/servers.yaml", "files:\ncommand: files-server\n"],
  ["rules/style.md", "---\nglobs: [\n---\nText.\n"],
  ["agents/reviewer.md", "---\nname: reviewer\n"],
  ["commands/fix.md", Buffer.from([0xff, 0xfe])],
  ["skills/deploy/SKILL.md", ""],
])("a hub whose %s is %j removes nothing", (name, content) => {
  const m = machine(hub(".loadout", "claude-code, gemini-cli", ONE_OF_EACH));
  m.json("sync");
  m.write({ [`.loadout/${name}`]: content });
  const before = look(m);
  expect(m.json("sync --force", 1).errors).toContainEqual(
    expect.objectContaining({ path: m.path(`.loadout/${name}`) }),
  );
  expect(look(m)).toEqual(before);
});

test("a missing hub removes nothing, and another hub does not own its files", () => {
  const m = machine({
    ...hub("~/.loadout", "claude-code", ONE_OF_EACH),
    "~/other/loadout.yaml": "targets: [claude-code]\n",
  });
  m.json("sync");
  const before = m.snapshot("~/.claude");
  m.json(["sync", "--config", m.path("~/other")]);
  m.remove("~/.loadout");
  m.json("sync", 1);
  expect(m.snapshot("~/.claude")).toEqual(before);
});

test.each([
  [".loadout/loadout.yaml", "version: 2\n"],
  [".loadout/loadout.yaml", "Version: 2\n"],
  [".loadout/owned", "# loadout owned 2\n"],
  [`${STATE}/state.json`, '{"version":2}'],
])("a newer format in %s is refused, and nothing is touched", (path, content) => {
  const m = machine({ ...hub(".loadout", "claude-code", ONE_OF_EACH), [path]: content });
  const before = m.snapshot();
  expect(m.json("sync", 1).errors).toMatchObject([{ path: m.path(path), message: expect.stringContaining("newer") }]);
  expect(m.snapshot()).toEqual(before);
});
