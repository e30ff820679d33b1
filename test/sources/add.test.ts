import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { pathFrom } from "../../src/library/sources/address.ts";
import { agent, hub, json, skill, token } from "../support/items.ts";
import { describeWith } from "../support/programs.ts";
import {
  commit,
  HUB,
  ids,
  LOCK,
  lockOf,
  messages,
  offline,
  publish,
  serve,
  served,
  tarGz,
  within,
  withSource,
  zip,
} from "./support.ts";

const TWO = { "skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b") };
const RUN = { text: "#!/bin/sh\necho hello\n", mode: 0o755 };

describe("choosing", () => {
  test("--yes accepts the review and picks nothing; without it nothing is written", () => {
    const m = withSource({ ...TWO, "agents/a.md": agent("a") });
    const before = m.snapshot();
    const unchosen = m.json("add ~/src --yes", 1);
    expect(ids(unchosen.available)).toEqual(["agent/a", "skill/a", "skill/b"]);
    expect(unchosen.errors[0].hint).toContain("--all");
    expect(m.json("add ~/src b", 1)).toMatchObject({ added: [], pending: [{ item: "skill/b" }] });
    expect(m.json("add ~/src b --dry-run").pending).toHaveLength(1);
    expect(m.run("add ~/src --list").stdout).toMatch(/skill\/b +Use to b\./);
    expect(m.run("add ~/src a --yes")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("agent/a or skill/a"),
    });
    expect(m.snapshot()).toEqual(before);
    expect(ids(m.json("add ~/src skill/* --yes").added)).toEqual(["skill/a", "skill/b"]);
    expect(m.json("add ~/src b --yes")).toMatchObject({ added: [], unchanged: ["skill/b"] });
  });

  test("with no hub it makes the user's, and one undo takes everything back", () => {
    const m = offline({ "~/one/SKILL.md": skill("solo") });
    const before = m.snapshot();
    expect(m.run("add ~/one --yes").stdout).toContain("Next: `loadout sync`");
    expect(lockOf(m)).toEqual({
      version: 1,
      items: { "skill/solo": { type: "folder", source: "~/one", path: "", hash: expect.stringMatching(/^sha256:/) } },
    });
    m.json("undo");
    expect(m.snapshot()).toEqual(before);
  });

  test("a project's hub is the target, and its item wins over the user's", () => {
    const m = offline({ ...hub(HUB, "codex"), ...within("vendor", TWO) });
    m.json("add ./vendor a --yes");
    expect(messages(m.json("add vendor a --project --yes").warnings)).toContain("the project's wins");
    expect(m.config(".loadout/loadout.yaml").targets).toEqual(["codex"]);
    expect(m.json("add vendor/skills/b/SKILL.md --yes").added).toMatchObject([{ scope: "project" }]);
    expect(m.read(".loadout/loadout.lock")).not.toContain(m.root);
    expect(lockOf(m, ".loadout/loadout.lock").items["skill/a"]).toMatchObject({ source: "./vendor", path: "skills/a" });
  });

  test("row 19: the lock holds a path with / and a real hash, and an empty hash is an error", async () => {
    expect(pathFrom("win32", "C:\\t\\repo", "C:\\t\\repo\\skills\\a")).toBe("skills/a");
    const m = offline(hub(HUB, "claude-code"));
    const archive = (await zip(TWO)).toString("latin1").replace(/skills\/(.)\//g, "skills\\$1\\");
    m.write({ "~/windows.zip": Buffer.from(archive, "latin1") });
    m.json("add ~/windows.zip a --yes");
    const { path, hash } = lockOf(m).items["skill/a"];
    expect([path, hash]).toEqual(["skills/a", expect.stringMatching(/^sha256:[0-9a-f]{64}$/)]);
    m.edit(LOCK, hash, "");
    expect(m.json("update", 1).errors).toMatchObject([{ line: 8, message: expect.stringContaining("hash") }]);
  });
});

describe("the review", () => {
  test("shows scripts, hooks, hidden Unicode, secrets and missing commands, and runs none of it", () => {
    const head = "---\nname: risky\ndescription: Use it.\ndependencies: { commands: [sh, no-such-tool] }\n---\n";
    const m = withSource({
      "skills/risky/SKILL.md": `${head}Be\u200b kind.\nNow: !\`touch ~/ran\`\n`,
      "skills/risky/run.sh": { text: `#!/bin/sh\ntouch ~/ran\nKEY=${token()}\n`, mode: 0o755 },
      "skills/risky/.env": "KEY=1\n",
      "hooks/hooks.json": json({ hooks: { Stop: [{ hooks: [{ type: "command", command: "touch ~/ran" }] }] } }),
      ".mcp.json": json({ mcpServers: { db: { command: "no-such-server" } } }),
    });
    const { review, warnings } = m.json("add ~/src --all --dry-run");
    expect(review.map(({ item, sort, file, line }: any) => [item, sort, file, line].join(" ").trim()).sort()).toEqual([
      "hook/src-stop hook",
      "mcp/db missing-command",
      "mcp/db server",
      "skill/risky hidden-unicode SKILL.md 6",
      "skill/risky missing-command",
      "skill/risky script run.sh",
      "skill/risky secret run.sh 3",
      "skill/risky shell SKILL.md",
    ]);
    expect(messages(warnings)).toContain("env file");
    const { output } = m.run("add ~/src --all --yes");
    for (const text of ["U+200B", "no-such-tool", "on Stop runs: touch ~/ran", "run.sh"])
      expect(output).toContain(text);
    expect(output).not.toContain(token());
    expect(m.read(`${HUB}/skills/risky/SKILL.md`)).toBe(m.read("~/src/skills/risky/SKILL.md"));
    expect(m.has("~/ran")).toBe(false);
  });

  test("a server's literal token is masked, and reaches no hub", () => {
    const m = withSource({ ".mcp.json": json({ mcpServers: { gh: { command: "sh", env: { TOKEN: token() } } } }) });
    for (const scope of ["--global", "--project"]) {
      const { output } = m.run(`add ~/src --yes ${scope}`);
      expect(output).toContain("has a literal token, ********, in env.TOKEN");
      expect(output).not.toContain(token());
    }
    expect(m.config(`${HUB}/mcp/servers.yaml`).gh.env).toEqual({ TOKEN: "${secret:ADDED_GH_TOKEN}" });
    expect(m.config(".loadout/mcp/servers.yaml").gh.env).toEqual({ TOKEN: "${GH_TOKEN}" });
    expect(m.filesWith(token())).toEqual(["~/.local/state/loadout/secrets.json", "~/src/.mcp.json"]);
  });
});

describeWith(["git"], "repositories", () => {
  test("each way to write an address reaches the repository, its ref and its path", () => {
    const m = offline(hub(HUB, "claude-code"));
    const dir = "~/github/acme/kit.git";
    const first = publish(m, "acme/kit", { "skills/a/SKILL.md": skill("a") });
    m.git("tag -a v1 -m v1", dir);
    m.git("branch fix/typo", dir);
    const second = publish(m, "acme/kit", TWO);
    m.git(`clone -q --bare . ${m.path("~/bare")}`, dir);
    const commitOf = (source: string) =>
      m.json(`add ${source} --dry-run`).pending.map(({ item, commit: id }: any) => [item, id]);
    const old = [
      "acme/kit@v1",
      `acme/kit@${first.slice(0, 8)}`,
      "https://github.com/acme/kit/tree/fix/typo/skills/a",
      "git@github.com:acme/kit.git@v1",
    ];
    for (const source of old) expect(commitOf(source), source).toEqual([["skill/a", first]]);
    const current = [
      "https://github.com/acme/kit/blob/main/skills/b/SKILL.md",
      "ssh://git@github.com/acme/kit.git b",
      "~/bare#skills/b",
    ];
    for (const source of current) expect(commitOf(source), source).toEqual([["skill/b", second]]);
    m.json("add acme/kit/skills/b@main --yes");
    expect(lockOf(m).items["skill/b"]).toMatchObject({
      source: "https://github.com/acme/kit.git",
      ref: "main",
      commit: second,
      path: "skills/b",
    });
    expect(Object.keys(m.snapshot("~/tmp"))).toEqual(["", ".keep"]);
  });

  test("files are as committed, whatever git would do on a checkout, and no filter or hook runs", () => {
    const m = offline(hub(HUB, "claude-code"));
    const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
    const files = {
      "SKILL.md": skill("a"),
      "id.txt": "$Id$ $Format:%H$\n",
      "hidden.txt": "kept\n",
      "big.bin": pointer,
    };
    const id = publish(m, "acme/kit", within("a", files));
    m.write({
      "~/github/acme/kit.git/.gitattributes":
        "* text eol=crlf filter=mark ident export-subst\nhidden.txt export-ignore\n",
    });
    for (const args of [
      "add .gitattributes",
      `update-index --add --cacheinfo 160000,${id},a/vendor`,
      "commit -qm more",
    ])
      m.git(args, "~/github/acme/kit.git");
    const settings = `[core]\nautocrlf = true\nhooksPath = ~/hooks\n[filter "mark"]\nsmudge = touch ${m.path("~/ran")}\n`;
    const hook = { text: "#!/bin/sh\ntouch ~/ran\n", mode: 0o755 };
    m.write({
      "~/.gitconfig": m.read("~/.gitconfig") + settings,
      "~/hooks/post-checkout": hook,
      "~/hooks/reference-transaction": hook,
    });
    const { warnings } = m.json("add acme/kit --yes");
    for (const [name, text] of Object.entries(files)) expect(m.read(`${HUB}/skills/a/${name}`)).toBe(text);
    expect(messages(warnings)).toMatch(/submodule[^]*Git LFS pointer/);
    expect(m.has("~/ran")).toBe(false);
  });

  test("a private repository opens with the user's credentials, which the lock never gets", async () => {
    const m = offline(hub(HUB, "claude-code"));
    commit(m, "~/private", TWO);
    m.git("update-server-info", "~/private");
    const names = Object.entries(m.snapshot("~/private/.git")).flatMap(([name, what]) =>
      what.startsWith("100") ? name : [],
    );
    const login = `Basic ${Buffer.from("me:open-sesame").toString("base64")}`;
    const page = (name: string) => (response: any, given?: string) =>
      given === login
        ? response.end(readFileSync(m.path(`~/private/.git/${name}`)))
        : response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const { url } = await serve(Object.fromEntries(names.map((name) => [`/kit/${name}`, page(name)])));
    expect(messages((await served(m, `add ${url}/kit a --yes`, 1)).errors)).toContain("terminal prompts disabled");
    const report = await served(m, `add ${url.replace("//", "//me:open-sesame@")}/kit a --yes`);
    expect(lockOf(m).items["skill/a"]).toMatchObject({ type: "git", source: `${url}/kit` });
    expect([...m.filesWith("open-sesame"), JSON.stringify(report)].join()).not.toMatch(/sesame|~\/\./);
    m.write({ "~/.gitconfig": '[credential]\nhelper = "!echo username=me; echo password=open-sesame; :"\n' });
    m.remove(`${HUB}/skills/a`);
    expect(ids((await served(m, "install")).installed)).toEqual(["skill/a"]);
  });
});

describe("archives and sites", () => {
  const FILES = { "SKILL.md": skill("pack"), "run.sh": RUN, "空.txt": "", "again.sh": { link: "run.sh" } };

  test.each([
    ["pack.zip", () => zip({ ...within("pack-1.0", FILES), "__MACOSX/._pack": "x" })],
    ["pack.skill", () => zip(FILES)],
    ["pack.tar.gz", async () => tarGz(within("./pack-1.0", FILES))],
  ])("%s keeps modes, links and names, from a file or from the web", async (name, make) => {
    const m = withSource(FILES);
    m.write({ [`~/${name}`]: await make() });
    const { url } = await serve({ [`/${name}`]: await make() });
    m.json(`add ~/${name} --yes`);
    await served(m, `add ${url}/${name}?token=${token()} --project --yes`);
    for (const dir of [HUB, ".loadout"]) {
      expect(Object.keys(m.snapshot(`${dir}/skills/pack`))).toEqual(Object.keys(m.snapshot("~/src")));
      expect([m.mode(`${dir}/skills/pack/run.sh`), m.snapshot(`${dir}/skills/pack`)["again.sh"]]).toEqual([
        0o755,
        "-> run.sh",
      ]);
    }
    expect(lockOf(m, ".loadout/loadout.lock").items["skill/pack"]).toMatchObject({
      source: `${url}/${name}`,
      path: "",
    });
  });

  test("a site's index in either form, and a lone SKILL.md", async () => {
    const m = offline(hub(HUB, "claude-code"));
    const digest = (bytes: string | Buffer) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    const entry = (name: string, type: string, url: string, bytes: string | Buffer) => ({
      name,
      type,
      url,
      digest: digest(bytes),
    });
    const index = (...skills: object[]) =>
      json({ $schema: "https://schemas.agentskills.io/discovery/0.2.0/schema.json", skills });
    const archive = tarGz(FILES);
    const { url } = await serve({
      "/.well-known/agent-skills/index.json": index(
        entry("a", "skill-md", "a/SKILL.md", skill("a")),
        entry("pack", "archive", "/p.tgz", archive),
      ),
      "/.well-known/agent-skills/a/SKILL.md": skill("a"),
      "/p.tgz": archive,
      "/old/.well-known/skills/index.json": json({ skills: [{ name: "b", files: ["SKILL.md", "a b/c.md"] }] }),
      "/old/.well-known/skills/b/SKILL.md": skill("b"),
      "/old/.well-known/skills/b/a%20b/c.md": "C.\n",
      "/raw/SKILL.md": skill("c"),
      "/wrong/.well-known/agent-skills/index.json": index(entry("d", "skill-md", "/raw/SKILL.md", "other")),
      "/newer/.well-known/agent-skills/index.json": json({ $schema: "https://example.com/9", skills: [] }),
      "/out/.well-known/skills/index.json": json({ skills: [{ name: "e", files: ["SKILL.md", "../x"] }] }),
    });
    for (const path of ["", "/old", "/raw/SKILL.md"]) await served(m, `add ${url}${path} --all --yes`);
    const whole = m.snapshot(HUB);
    expect(Object.keys(lockOf(m).items)).toEqual(["skill/a", "skill/b", "skill/c", "skill/pack"]);
    expect(m.read(`${HUB}/skills/b/a b/c.md`)).toBe("C.\n");
    for (const [path, reason] of [
      ["wrong", "digest"],
      ["newer", "$schema"],
      ["out", "leads out"],
    ])
      expect(messages((await served(m, `add ${url}/${path} --all --yes`, 1)).errors)).toContain(reason);
    m.remove(`${HUB}/skills`);
    await served(m, "install --frozen");
    expect(m.snapshot(HUB)).toEqual(whole);
  });
});
