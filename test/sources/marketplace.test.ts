import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { agent, hub, json, ONE_OF_EACH, skill } from "../support/items.ts";
import { describeWith } from "../support/programs.ts";
import { HUB, ids, lockOf, messages, offline, publish, serve, served, tarGz, within, withSource } from "./support.ts";

const marketplace = (plugins: object[], more = {}) => ({
  ".claude-plugin/marketplace.json": json({ name: "shop", owner: { name: "Acme" }, plugins, ...more }),
});

test("--all takes every item of every plugin: equal ones once, different ones of one name both", () => {
  const m = withSource({
    ...marketplace(
      [
        { name: "one", source: "./plugins/one", version: "1.2.0" },
        { name: "two", source: "two", mcpServers: { inline: { command: "sh" } } },
        { name: "docs", source: "./", strict: false, skills: ["./library/pdf"], agents: ["./people/writer.md"] },
      ],
      { metadata: { pluginRoot: "./plugins" } },
    ),
    ...within("plugins/one", {
      "agents/same.md": agent("same"),
      "agents/rival.md": agent("rival"),
      "commands/go.md": "One.\n",
    }),
    ...within("plugins/two", {
      ".claude-plugin/plugin.json": json({ name: "two", commands: ["./extra/odd.md"] }),
      "agents/same.md": agent("same"),
      "agents/rival.md": agent("rival", "", "Another."),
      "commands/go.md": "Two.\n",
      "extra/odd.md": "Odd.\n",
      ".mcp.json": json({ flat: { type: "http", url: "https://example.com/mcp" } }),
    }),
    "library/pdf/SKILL.md": skill("pdf"),
    "people/writer.md": "You write.\n",
  });
  expect(ids(m.json("add ~/src docs --dry-run").pending)).toEqual(["agent/writer", "skill/pdf"]);
  const { added, warnings } = m.json("add ~/src --all --yes");
  expect(ids(added).join(" ")).toBe(
    "agent/rival agent/same agent/two-rival agent/writer command/go command/odd command/two-go mcp/flat mcp/inline skill/pdf",
  );
  expect(messages(warnings)).toContain("so this one is named agent/two-rival");
  expect(lockOf(m)).toMatchObject({
    items: { "command/go": { version: "1.2.0" } },
    marketplaces: { shop: { source: "~/src" } },
  });
  m.json("sync");
  expect(m.read("~/.claude/agents/two-rival.md")).toMatch(/name: two-rival[^]*Another\./);
  const whole = m.snapshot(HUB);
  expect(m.json("add ~/src --all --yes").added).toEqual([]);
  for (const folder of ["agents", "commands", "mcp", "skills"]) m.remove(`${HUB}/${folder}`);
  m.json("install --frozen");
  expect(m.snapshot(HUB)).toEqual(whole);
});

test.each([
  ["--global", HUB, "~/.claude.json"],
  ["--project", ".loadout", ".mcp.json"],
])("a plugin's hook and server run from the hub's copy of its files (%s)", (scope, dir, config) => {
  const command = { type: "command", command: '"${CLAUDE_PLUGIN_ROOT}/bin/guard.sh" now', timeout: 5 };
  const m = withSource({
    ".claude-plugin/plugin.json": json({ name: "kit" }),
    "hooks/hooks.json": json({
      hooks: {
        PreToolUse: [{ matcher: "Bash", hooks: [command, { type: "prompt" }] }],
        Notification: [{ hooks: [command] }],
      },
    }),
    ".mcp.json": json({ mcpServers: { kit: { command: "${CLAUDE_PLUGIN_ROOT}/bin/guard.sh", args: ["served"] } } }),
    "bin/guard.sh": { text: '#!/bin/sh\necho "$1 $(cat "$CLAUDE_PLUGIN_ROOT/word.txt")"\n', mode: 0o755 },
    "word.txt": "first",
    "commands/go.md": "Run ${CLAUDE_PLUGIN_ROOT}/bin/guard.sh\n",
  });
  const { warnings, review } = m.json(`add ~/src --all --yes ${scope}`);
  expect(messages(warnings)).toMatch(/type prompt[^]*for Notification/);
  expect(review).toContainEqual(expect.objectContaining({ item: "command/go", sort: "plugin-variable" }));
  expect(m.filesWith(m.home, dir)).toEqual([]);
  m.edit("~/src/word.txt", "first", "second");
  expect(ids(m.json("update mcp/kit --yes").updated)).toEqual(["plugin/kit"]);
  m.json("sync");
  m.remove("~/src");

  const hook = m.config(`${dir}/hooks/hooks.yaml`)["kit-pre-tool-use-guard"];
  expect(hook).toMatchObject({ event: "PreToolUse", matcher: "Bash", timeout: 5000 });
  const run = (program: string, args: string[], env = {}) =>
    execFileSync(program, args, { cwd: m.project, env: { ...m.env, ...env }, encoding: "utf8" });
  expect(run("sh", ["-c", hook.command])).toBe("now second\n");
  const server = m.config(config).mcpServers.kit;
  expect(run(server.command, server.args, server.env)).toBe("served second\n");
  expect(ids(m.json("remove mcp/kit").removed)).toEqual(["mcp/kit"]);
  expect(ids(m.json("remove kit-pre-tool-use-guard").removed)).toEqual(["hook/kit-pre-tool-use-guard", "plugin/kit"]);
  expect(m.has(`${dir}/plugins/kit`)).toBe(false);
});

describeWith(["git"], "plugins in other repositories", () => {
  test("are fetched and pinned on their own; a command, or a path on this machine, is refused", () => {
    const m = offline(hub(HUB, "claude-code"));
    const sha = publish(m, "acme/far", { "skills/far/SKILL.md": skill("far") });
    publish(m, "acme/far", { "skills/far/SKILL.md": skill("far", "Later."), "sub/commands/sub.md": "Sub.\n" });
    publish(
      m,
      "acme/shop",
      marketplace([
        { name: "pinned", source: { source: "github", repo: "acme/far", sha } },
        { name: "part", source: { source: "git-subdir", url: "https://github.com/acme/far.git", path: "sub" } },
        { name: "runs", source: { source: "command", command: "touch ~/ran" } },
        { name: "local", source: { source: "url", url: `file://${m.path("~/github/acme/far.git")}` } },
      ]),
    );
    expect(m.json("add acme/shop part --dry-run")).toMatchObject({ pending: [{ item: "command/sub" }], errors: [] });
    const { added, errors } = m.json("add acme/shop --all --yes", 1);
    expect(ids(added)).toEqual(["command/sub", "skill/far"]);
    expect(messages(errors)).toMatch(/runs is refused: its source is a command[^]*local is refused/);
    expect(lockOf(m).items["skill/far"]).toMatchObject({ source: "https://github.com/acme/far.git", commit: sha });
    expect([m.read(`${HUB}/skills/far/SKILL.md`), m.has("~/ran")]).toEqual([skill("far"), false]);
  });
});

describeWith(["npm"], "plugins in archives", () => {
  test("an archive is checked against its digest, and a package is fetched without being installed", async () => {
    const scripts = { prepare: "touch ~/ran", postinstall: "touch ~/ran" };
    const packed = tarGz(
      within("package", { "package.json": json({ scripts }), "skills/packed/SKILL.md": skill("packed") }),
    );
    const pages: Record<string, string | Buffer> = {
      "/kit.tgz": packed,
      "/plain": tarGz({ "commands/go.md": "Go.\n" }),
    };
    const { url } = await serve(pages);
    const release = { name: "kit", version: "1.0.0", dist: { tarball: `${url}/kit.tgz` } };
    pages["/kit"] = json({ name: "kit", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": release } });
    const sha256 = createHash("sha256").update(pages["/plain"]!).digest("hex");
    const m = withSource(
      marketplace([
        { name: "kit", source: { source: "npm", package: "kit" } },
        { name: "plain", source: { source: "archive", url: `${url}/plain`, sha256 } },
        { name: "wrong", source: { source: "archive", url: `${url}/kit.tgz`, sha256 } },
      ]),
    );
    const { added, errors } = await served(m, "add ~/src --all --yes", 1, { env: { npm_config_registry: url } });
    expect([ids(added), m.has("~/ran")]).toEqual([["command/go", "skill/packed"], false]);
    expect(errors).toMatchObject([{ message: expect.stringContaining("digest") }]);
  });
});

test("of a project with a hub, the hub's items come in and not the copies that sync made", () => {
  const m = offline({
    ...hub(HUB, "claude-code"),
    ...hub(".loadout", "claude-code, codex, cursor, gemini-cli", ONE_OF_EACH),
  });
  m.json("sync --project");
  const { available } = m.json("add . --global --list");
  expect(available.map(({ path }: any) => path.split("/")[0])).toEqual(Array(5).fill(".loadout"));
});

test("a plugin has what it links to or lists, whatever it is called, and no pages of docs", () => {
  const m = offline(hub(HUB, "claude-code"));
  const plugins = ["./docs", "./linked", "./one"].map((source) => ({ name: source.slice(2), source }));
  const shared = ["a", "b"].map((name) => ({ name: `only-${name}`, source: "./shared", skills: [`./skills/${name}`] }));
  m.write(
    within("~/agents", {
      ...marketplace([...plugins, ...shared]),
      "docs/agents/plain.md": "No frontmatter.\n",
      "docs/commands/docs/build.md": "Build.\n",
      "docs/docs/commands/page.md": "About a command.\n",
      "guide.md": "---\ndescription: A page.\n---\n",
      "linked/skills/a": { link: "../../shared/skills/a" },
      ...within("one", { "SKILL.md": skill("one"), "rules/inner.md": "Inner.\n", "commands/beside.md": "Beside.\n" }),
      ...within("shared/skills", { "a/SKILL.md": skill("a"), "b/SKILL.md": skill("b"), "c/SKILL.md": skill("c") }),
      "deploy/mcp/values.yaml": "replicas: 2\n",
    }),
  );
  const { available, warnings } = m.json("add ~/agents --list");
  expect(Object.fromEntries(available.map(({ item, plugins: of }: any) => [item, of]))).toEqual({
    "agent/plain": ["docs"],
    "command/docs/build": ["docs"],
    "command/beside": ["one"],
    "skill/one": ["one"],
    "skill/a": ["only-a", "linked"],
    "skill/b": ["only-b"],
    "skill/c": [],
  });
  expect(warnings).toEqual([]);
});
