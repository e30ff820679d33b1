import { renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { hub, skill } from "../support/items.ts";
import { type Machine, machine } from "../support/machine.ts";

const project = (name: string) => ({
  [`~/${name}/.loadout/loadout.yaml`]: "targets: [codex]\n",
  [`~/${name}/.loadout/rules/a.md`]: "First.\n",
});

test("--all-projects covers every project synced before, from anywhere", () => {
  const m = machine({
    ...project("one"),
    ...project("two"),
    ...project("gone"),
    ...project("never"),
    ...project("ejected"),
  });
  for (const name of ["one", "two", "gone", "ejected"]) m.json("sync", 0, { cwd: `~/${name}` });
  m.json("eject", 0, { cwd: "~/ejected" });
  m.remove("~/gone");
  renameSync(m.path("~/two"), m.path("~/moved"));
  m.json("sync", 0, { cwd: "~/moved" });
  for (const name of ["one", "moved", "never", "ejected"]) m.edit(`~/${name}/.loadout/rules/a.md`, "First", "Second");

  m.json("sync --all-projects --check", 1, { cwd: "~" });
  const { changes, warnings } = m.json("sync --all-projects", 0, { cwd: "~" });
  expect(changes.map(({ path }) => path)).toEqual([m.path("~/moved/AGENTS.md"), m.path("~/one/AGENTS.md")]);
  expect(warnings).toMatchObject([{ path: m.path("~/gone") }]);
  m.json("undo", 0, { cwd: "~/one" });
  expect([m.read("~/one/AGENTS.md"), m.read("~/moved/AGENTS.md")]).toEqual(
    ["First", "Second"].map((word) => expect.stringContaining(word)),
  );
});

test("one project that cannot be read does not stop the others", () => {
  const m = machine({ ...project("one"), ...project("two") });
  for (const name of ["one", "two"]) m.json("sync", 0, { cwd: `~/${name}` });
  m.write({ "~/one/.loadout/loadout.yaml": "nonsense: 1", "~/two/.loadout/rules/a.md": "Second." });
  expect(m.json("sync --all-projects", 1)).toMatchObject({ changes: [{ item: "rule/a" }], errors: [{ line: 1 }] });
});

async function watching(m: Machine) {
  const { child, done } = m.start("sync --watch --json");
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) child[name].on("data", (chunk) => (output[name] += chunk));
  const runs = () =>
    output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const until = (isSo: () => boolean) => vi.waitUntil(isSo, { timeout: 60_000, interval: 20 });
  await until(() => output.stderr.includes("Watching"));
  const next = async (change: () => void) => {
    const before = runs().length;
    change();
    await until(() => runs().length > before);
    return runs()[before];
  };
  return { child, done, runs, next };
}

test("--watch makes one sync of a burst, ignores its own writes, and outlives a broken hub", async () => {
  const m = machine(hub(".loadout", "claude-code", { "rules/a.md": "First.\n" }));
  const { child, done, runs, next } = await watching(m);
  const burst = await next(() => {
    for (const name of ["a", "b", "c"]) m.write({ [`.loadout/skills/${name}/SKILL.md`]: skill(name) });
  });
  expect(burst.changes.map(({ item }) => item)).toEqual(["skill/a", "skill/b", "skill/c"]);
  // Five times the pause after which a sync would start.
  await sleep(1000);
  expect(runs()).toHaveLength(2);

  expect((await next(() => m.write({ ".loadout/loadout.yaml": "targets: [nope]" }))).errors).toHaveLength(1);
  const mended = await next(() => {
    m.write({ ".loadout/.new": "targets: [claude-code]\n" });
    renameSync(m.path(".loadout/.new"), m.path(".loadout/loadout.yaml"));
    m.remove(".loadout/skills/b");
  });
  expect(mended).toMatchObject({ changes: [{ action: "delete", item: "skill/b" }], errors: [] });

  const made = await next(() => {
    m.write({ "~/new/loadout.yaml": "targets: [claude-code]\n", "~/new/rules/b.md": "First.\n" });
    renameSync(m.path("~/new"), m.path("~/.loadout"));
  });
  const edited = await next(() => m.edit("~/.loadout/rules/b.md", "First", "Second"));
  expect([made, edited]).toMatchObject(
    ["create", "update"].map((action) => ({ changes: [{ action, item: "rule/b" }] })),
  );
  child.kill("SIGINT");
  expect((await done).code).toBe(0);
});

test("--watch with no hub ends with the usual error", () => {
  expect(machine().run("sync --watch")).toMatchObject({ code: 1, stderr: expect.stringContaining("no hub here") });
});
