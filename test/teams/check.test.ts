import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { check } from "../../src/check/check.ts";
import { add } from "../../src/library/sources/add.ts";
import { extend } from "../../src/library/team/commands.ts";
import { sync } from "../../src/sync/sync.ts";
import { commit, messages, offline, publish } from "../sources/support.ts";
import { hostOf } from "../support/host.ts";
import { hub, skill } from "../support/items.ts";
import { CLI, type Machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";

const WORKFLOW = fileURLToPath(new URL("../../examples/github-actions/loadout.yml", import.meta.url));
const yes = () => Promise.resolve(true);

/** Runs one of the example's steps as a runner does. */
function runStep(m: Machine, name: string, env = {}) {
  const { run } = parse(readFileSync(WORKFLOW, "utf8")).jobs.check.steps.find((step) => step.name?.startsWith(name));
  const runner = {
    ...m.env,
    PATH: `${m.path("~/bin")}:${m.env.PATH}`,
    GITHUB_ACTIONS: "true",
    GITHUB_WORKSPACE: m.project,
  };
  return spawnSync("bash", ["-e", "-c", run], { cwd: m.project, env: { ...runner, ...env }, encoding: "utf8" });
}

const program = (line: string) => ({ text: `#!/bin/sh\n${line}\n`, mode: 0o755 });

test("the example's check passes on a fresh clone in an empty home, and each of its steps can fail", async () => {
  const author = offline(hub(".loadout", "claude-code, codex"));
  const policy = "policy:\n  sources: [github.com/acme]\n  servers: []\n  budget: 2000\n";
  publish(author, "acme/hub", { "loadout.yaml": policy, "skills/pdf/SKILL.md": skill("pdf") });
  publish(author, "acme/kit", { "rules/kit.md": "From the kit.\n" });
  await extend(hostOf(author), "acme/hub", {}, yes);
  await add(hostOf(author), "acme/kit", { items: [] }, { accept: yes });
  await sync(hostOf(author), {});
  commit(author, ".");

  const ci = offline({
    "~/github": { link: author.path("~/github") },
    "~/bin/loadout": program(`exec node "${CLI}" "$@"`),
  });
  ci.git(`clone -q ${author.project} .`);
  const passed = runStep(ci, "Check");
  expect(passed.status, passed.stderr).toBe(0);
  expect(passed.stdout).toMatch(
    /^lint +ok .*\nsync +ok .*\nlock +ok +1 item and 1 team hub.*\npolicy +ok .*\nbudget +ok +\d+ of 2000 .*\n$/m,
  );
  expect(ci.git("status --porcelain")).toBe("");
  expect(messages(ci.json("check --budget 1", 1).errors)).toMatch(/over the budget of 1$/);
  author.write({ "loadout.yaml": policy });
  await expect(check(hostOf(author), {})).rejects.toThrow("neither yours nor a project's");

  ci.write({
    ".loadout/rules/kit.md": "Every word of this is paid for on every turn.\n".repeat(300),
    ".loadout/mcp/s.yaml": "s: { command: s }\n",
    ".loadout/skills/a,b/SKILL.md": "---\nname: 100%\n---\nText.\n",
  });
  const { ok, checks } = ci.json("check", 1);
  expect([ok, ...checks.map(({ name, status }) => `${name} ${status}`)]).toEqual([
    false,
    "lint failed",
    "sync failed",
    "lock failed",
    "policy failed",
    "budget failed",
  ]);
  expect(checks.map(({ errors }) => messages(errors))).toEqual(
    [/description/, /a sync would/, /^rule\/kit differs/, /^policy.servers/, /over the budget of 2000/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect(checks.at(-1).summary).toMatch(/^\d+ of 2000 tokens .*; incomplete, since the bill met \d errors?$/);
  const failed = runStep(ci, "Check");
  expect(failed.status).toBe(1);
  expect(failed.stdout).toMatch(/^::error file=.loadout\/skills\/a%2Cb\/SKILL.md,line=2,title=loadout lint::.*100%25/m);
  expect(ci.json("cost --budget 1000k", 1).budget.tokens).toBe(2000);
  expect(ci.json("check --skip lint sync lock policy budget").ok).toBe(true);
});

test("the example's other steps ask npm for a git URL, and give git the token", () => {
  const m = offline({ "~/bin/npm": program('echo "$@"') });
  expect(runStep(m, "Install", { LOADOUT_SOURCE: "" })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("git URL"),
  });
  expect(runStep(m, "Install", { LOADOUT_SOURCE: "git+file:///a#b" }).stdout).toBe(
    "install --global --install-links git+file:///a#b\n",
  );
  m.remove("~/.gitconfig");
  runStep(m, "Let git", { TEAM_HUB_TOKEN: "abc" });
  expect(m.git("ls-remote --get-url https://github.com/acme/hub.git")).toBe(
    "https://x-access-token:abc@github.com/acme/hub.git\n",
  );
});

describeWith(["actionlint"], "the example workflow", () => {
  test("passes actionlint", () => {
    expect(spawnSync("actionlint", [WORKFLOW], { encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
  });
});
