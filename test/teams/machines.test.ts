import { expect, test } from "vitest";
import { cloneHub, initHub, pullHub } from "../../src/library/share/join.ts";
import { resolveConflicts } from "../../src/library/share/resolve.ts";
import { commit, HUB, ids, messages, offline, within } from "../sources/support.ts";
import { hostOf } from "../support/host.ts";
import { hub, ONE_OF_EACH, skill, token } from "../support/items.ts";
import { STATE } from "../support/machine.ts";
import { bareRemote, pullTo, pushFrom, twoMachines } from "./support.ts";

const script = (text: string) => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });

test("a second machine is one command away, whatever the user's git is set to do", () => {
  const a = offline({
    ...hub(HUB, "claude-code", {
      ...ONE_OF_EACH,
      "rules/windows.md": "Two\r\nlines.\r\n",
      ".gitattributes": "* text eol=crlf\n",
      "skills/deploy/logo.bin": Buffer.from([0, 13, 10, 255]),
      'skills/deploy/a "é".md': "Odd name.\n",
      "skills/deploy/again.sh": { link: "scripts/run.sh" },
      "skills/deploy/.git/HEAD": "ref: refs/heads/main\n",
      "mcp/keyed.yaml":
        'keyed: { command: node, env: { A: "${secret:STORED}", B: "${UNSET}", C: "${file://k.txt#C}" } }\n',
    }),
    "~/hooks/pre-push": script("exit 1"),
    "~/ignores": "*.sh\n",
  });
  const config = `[core]\nautocrlf = true\nhooksPath = ${a.path("~/hooks")}\nexcludesFile = ${a.path("~/ignores")}\n`;
  a.write({ "~/.gitconfig": `${config}[commit]\ngpgSign = true\n[push]\ngpgSign = true\n` });
  const remote = bareRemote(a, "trunk");
  expect(a.json(`hub init ${remote}`).branch).toBe("trunk");
  a.json("hub push");
  expect(a.git("log --format=%cn trunk", remote)).toBe("Loadout\n");

  const b = offline({ "~/.gitconfig": config });
  const { review, needs } = b.json(`hub clone ${remote}`);
  expect(b.snapshot(HUB)).toEqual(a.snapshot(HUB));
  expect(review).toContainEqual({ item: "mcp/files", sort: "server", detail: "runs: files-server --root ." });
  expect(messages(needs)).toMatch(/secret STORED[^]*variable UNSET[^]*k\.txt[^]*files-server/);
  expect(ids(b.json("sync").changes)).toEqual(expect.arrayContaining(["mcp/keyed", "skill/deploy"]));
  b.json("undo 2");
  expect(b.has(HUB)).toBe(false);
});

test("no secret reaches the remote, by a file's name, a reference, its text or an earlier commit", async () => {
  const [password, sealed] = ["correct-horse-battery", "Salted__12345678"];
  const m = offline();
  commit(m, HUB, { "rules/old.md": `Use ${token("z")}.\n` });
  m.remove(`${HUB}/rules/old.md`);
  m.write(
    within(HUB, {
      "mcp/a.yaml": 'a: { command: x, env: { A: "${file://notes.txt#DB_PASSWORD}", B: "${file://vault/b.enc}" } }\n',
      "notes.txt": `DB_PASSWORD=${password}\n`,
      "vault/b.enc": sealed,
      "vault/secret.key": "the pass phrase\n",
      "skills/pdf/SKILL.md": skill("pdf", "Set `api_key: your-key-goes-here-123`."),
      "skills/pdf/.env": "A=1\n",
      ".gitignore": "drafts/\n",
      "drafts/one.md": "Private.\n",
      "api/p.yaml": "p:\n  type: anthropic\n  api_key: plainwords\n",
      "api/old.yaml.bak": "p: { api_key: olderwords }\n",
      "api/off.yaml": "# api_key: your-key-here\n# api_key: formerwords\n",
      "agents/db.md": "---\nmcpServers: { db: { env: { API_KEY: inlinewords } } }\n---\nText.\n",
      "skills/pdf/secrets.json": "{}",
      "rules/leak.md": `Fine.\nUse ${token()}.\nLog in with ${password}.\n`,
      "skills/pdf/key.txt": "\n-----BEGIN OPENSSH PRIVATE KEY-----\n",
      "skills/pdf/run.ps1": Buffer.from(`\uFEFF$a = "${token("b")}"`, "utf16le"),
    }),
  );
  const remote = bareRemote(m);
  await initHub(hostOf(m), remote, {});
  const { errors } = await pushFrom(m);
  const found = errors.flatMap(({ path, line }) => (line ? `${path.slice(m.path(HUB).length + 1)}:${line}` : []));
  expect(found).toEqual([
    "agents/db.md:2",
    "api/off.yaml:2",
    "api/old.yaml.bak:1",
    "api/p.yaml:3",
    "rules/leak.md:2",
    "rules/leak.md:3",
    "skills/pdf/key.txt:2",
    "skills/pdf/run.ps1:1",
  ]);
  expect(JSON.stringify(errors)).not.toContain(password);
  expect(m.git("for-each-ref", remote)).toBe("");

  for (const name of ["agents", "api", "rules/leak.md", "skills/pdf/run.ps1"]) m.remove(`${HUB}/${name}`);
  expect((await pushFrom(m, { allow: ["skills/pdf/key.txt"] })).errors).toEqual([]);
  const everPushed = m.git("log --all --name-only --format=", remote).trim().split("\n");
  expect(everPushed).toEqual([".gitignore", "loadout.yaml", "mcp/a.yaml", "skills/pdf/SKILL.md", "skills/pdf/key.txt"]);
});

test("a conflict leaves both versions and a working hub, and is reported until it is settled", async () => {
  const files = { "loadout.yaml": "targets: [claude-code]\n", "rules/style.md": "One.\n", "rules/gone.md": "Go.\n" };
  const { a, b } = await twoMachines(files);
  a.write(within(HUB, { "rules/style.md": "From A.\n", "hooks/h.yaml": "h: { event: Stop, command: say done }\n" }));
  a.remove(`${HUB}/rules/gone.md`);
  await pushFrom(a);
  b.write({ [`${HUB}/rules/style.md`]: "From B.\n" });
  expect(messages((await pushFrom(b)).errors)).toContain("the remote has changes");

  const before = b.snapshot(HUB);
  await pullTo(b);
  b.json("undo");
  expect(b.snapshot(HUB)).toEqual(before);
  const { conflicts, review, pulled } = b.json("hub pull", 1);
  expect(conflicts).toMatchObject([{ hint: expect.stringContaining("hub resolve rules/style.md --mine") }]);
  expect(review).toContainEqual({ item: "hook/h", sort: "hook", detail: "on Stop runs: say done" });
  expect(ids(pulled)).toEqual(["hook/h", "rule/gone"]);
  expect([b.read(`${HUB}/rules/style.md`), b.read(`${HUB}/.conflicts/rules/style.md`)]).toEqual([
    "From B.\n",
    "From A.\n",
  ]);
  expect(messages(b.json("sync").warnings)).toContain(".conflicts/rules/style.md");
  expect(b.filesWith("From A.", "~/.claude")).toEqual([]);
  expect(messages((await pushFrom(b)).errors)).toContain("a conflict is open");

  b.write({ [`${HUB}/rules/style.md`]: "From both.\n" });
  expect(b.json("hub resolve rules/style.md --mine").resolved).toEqual(["rules/style.md"]);
  await pushFrom(b);
  expect((await pullTo(a)).conflicts).toEqual([]);
  expect(a.snapshot(HUB)).toEqual(b.snapshot(HUB));
  expect(a.read(`${HUB}/rules/style.md`)).toBe("From both.\n");
});

test("a machine that has a hub keeps it, with its links into a dotfiles repository", async () => {
  const { remote, a } = await twoMachines({
    "loadout.yaml": "mode: copy\n",
    "rules/a.md": "A.\n",
    "rules/same.md": "A.\n",
  });
  const c = offline({ "~/code/tool/SKILL.md": skill("tool"), [HUB]: { link: "~/dotfiles/hub" } });
  const head = commit(c, "~/dotfiles", {
    "settings.yaml": "targets: [codex]\n",
    "hub/loadout.yaml": { link: "../settings.yaml" },
    "hub/rules/same.md": "C.\n",
    "hub/skills/tool": { link: "~/code/tool" },
  });
  expect((await cloneHub(hostOf(c), remote, {})).conflicts).toHaveLength(1);
  expect(c.config("~/dotfiles/settings.yaml")).toEqual({ targets: ["codex"], mode: "copy" });
  await resolveConflicts(hostOf(c), [], "theirs", {});
  expect([c.read(`${HUB}/rules/same.md`), c.has(`${HUB}/.conflicts`)]).toEqual(["A.\n", false]);
  await pushFrom(c);
  expect(c.git("rev-parse HEAD", "~/dotfiles").trim()).toBe(head);

  await pullTo(a);
  expect(a.read(`${HUB}/skills/tool/SKILL.md`)).toBe(skill("tool"));
  a.remove(`${HUB}/skills/tool`);
  await pushFrom(a);
  await pullTo(c);
  expect([c.has(`${HUB}/skills/tool`), c.has("~/code/tool/SKILL.md")]).toEqual([false, true]);
});

test("a pull that stopped half way, a lost hub and a rewritten remote delete nothing", async () => {
  const { a, b, remote } = await twoMachines({ "rules/one.md": "1\n", "rules/two.md": "2\n" });
  a.write(within(HUB, { "rules/one.md": "one\n", "rules/two.md": "two\n" }));
  await pushFrom(a);
  b.write({ [`${HUB}/rules/one.md`]: "one\n" });
  expect(await pullTo(b)).toMatchObject({ conflicts: [], done: [{ item: "rule/two" }] });

  b.remove(HUB);
  expect(messages((await pushFrom(b)).errors)).toContain("there is no hub");
  expect(ids((await pullTo(b)).done)).toEqual(["file/loadout.yaml", "rule/one", "rule/two"]);

  a.remove(remote);
  commit(a, "~/other", { "rules/three.md": "3\n" });
  a.git(`clone -q --bare ${a.path("~/other")} ${remote}`);
  expect((await pullTo(b)).done).toMatchObject([{ item: "rule/three", action: "create" }]);
});

test("a hub that git cloned is taken up where it stands", async () => {
  const { a, remote } = await twoMachines({ "loadout.yaml": "mode: copy\n", "rules/one.md": "1\n" });
  const c = offline();
  c.git(`clone -q ${remote} ${c.path(HUB)}`);
  a.write({ [`${HUB}/rules/one.md`]: "one\n" });
  await pushFrom(a);
  expect(await initHub(hostOf(c), undefined, {})).toMatchObject({ remote, isBehind: true });
  expect(await pullTo(c)).toMatchObject({ conflicts: [], done: [{ item: "rule/one", action: "update" }] });
});

test("a file that a machine did not take is not thought to have been deleted or changed there", async () => {
  const { a, b } = await twoMachines({ ".gitignore": "rules/draft.md\n", "rules/linked.md": "1\n" });
  b.remove(`${HUB}/rules/linked.md`);
  b.write({ [`${HUB}/rules/linked.md`]: { link: "~/drive/linked.md" } });
  a.write(within(HUB, { ".gitignore": "\n", "rules/draft.md": "Done.\n", "rules/linked.md": "2\n" }));
  await pushFrom(a);
  const { done, warnings } = await pullTo(b);
  expect(ids(done)).toContain("rule/draft");
  expect(messages(warnings)).toContain("not taken: this link leads nowhere");

  expect(messages((await pushFrom(b)).left)).toContain("the remote has a version of it");

  b.write({ "~/drive/linked.md": "1\n" });
  expect(await pushFrom(b)).toMatchObject({
    pushed: [],
    errors: [{ message: expect.stringContaining("has changes") }],
  });
  expect((await pullTo(b)).conflicts).toHaveLength(1);
  expect(b.read(`${HUB}/.conflicts/rules/linked.md`)).toBe("2\n");
});

test("two things of one name are a conflict, in other files or another letter case too", async () => {
  const { a, b } = await twoMachines({ "loadout.yaml": "targets: [codex]\n" });
  const servers = "db: { command: a }\nsame: { command: s }\nweb: { command: w }\n";
  a.write(within(HUB, { "mcp/a.yaml": servers, "skills/Pdf/SKILL.md": skill("pdf"), "rules/x.md/a.md": "A.\n" }));
  await pushFrom(a);
  const own = "db: { command: b }\nsame: { command: s }\nown: { command: o }\n";
  b.write(within(HUB, { "mcp/b.yaml": own, "skills/pdf/SKILL.md": skill("pdf"), "rules/x.md": "B.\n" }));
  expect((await pullHub(hostOf(b), { dryRun: true })).conflicts).toHaveLength(3);
  expect((await pullTo(b)).conflicts).toHaveLength(3);
  expect([b.read(`${HUB}/mcp/a.yaml`), b.read(`${HUB}/.conflicts/mcp/a.yaml`)]).toEqual([
    "web: { command: w }\n",
    servers,
  ]);
  expect(b.json("sync").errors).toEqual([]);
  await resolveConflicts(hostOf(b), [], "theirs", {});
  expect(b.read(`${HUB}/mcp/b.yaml`)).toBe("own: { command: o }\n");
  expect((await pushFrom(b)).pushed).toEqual([{ action: "create", file: "mcp/b.yaml" }]);
});

test("a README in the remote, an origin set with git and a second clone need no further step", async () => {
  const m = offline(hub(HUB, "codex", { "rules/gone.md": "Go.\n" }));
  commit(m, "~/seed", { "README.md": "# Hub\n" });
  m.git(`clone -q --bare ${m.path("~/seed")} ${m.path("~/seeded.git")}`);
  expect(await initHub(hostOf(m), "~/seeded.git", {})).toMatchObject({ isBehind: false });
  expect((await pushFrom(m)).pushed.map(({ file }) => file)).toEqual(["loadout.yaml", "rules/gone.md"]);
  m.remove(`${HUB}/rules/gone.md`);
  expect((await cloneHub(hostOf(m), "~/seeded.git", {})).done).toEqual([]);
  await initHub(hostOf(m), "~/seed", {});
  await expect(pushFrom(m)).rejects.toThrow("is checked out there");

  const byHand = offline(hub(HUB, "codex"));
  const remote = bareRemote(byHand);
  byHand.git("init -q", HUB);
  byHand.git("remote add origin ../remote.git", HUB);
  expect(await pushFrom(byHand)).toMatchObject({ remote, pushed: [{ file: "loadout.yaml" }] });
  byHand.write({ [`${HUB}/loadout.yaml`]: "targets: [pi]\n" });
  expect((await pushFrom(byHand)).pushed).toEqual([{ action: "update", file: "loadout.yaml" }]);
});

test("what is no remote for a hub is refused, and a password is neither shown nor kept", async () => {
  const m = offline(hub(HUB, "codex"));
  const init = (typed: string) => initHub(hostOf(m), typed, {});
  for (const typed of ["--upload-pack=touch x", "ext::sh -c touch% x", "ssh://-oProxyCommand=x/a", "me/hub@--force"])
    await expect(init(typed), typed).rejects.toThrow(/refused|no such file/);
  commit(m, "~/dotfiles", { ".bashrc": "true\n" });
  await expect(init(`file://${m.path("~/dotfiles")}`)).rejects.toThrow("something other than a hub");
  await expect(cloneHub(hostOf(m), bareRemote(m), {})).rejects.toThrow("no hub");

  m.write({ "~/.gitconfig": `[url "${m.path("~")}/"]\ninsteadOf = https://me:hunter22@git.test/\n` });
  const report = await init("https://me:hunter22@git.test/remote.git");
  expect(report).toMatchObject({
    remote: "https://git.test/remote.git",
    warnings: [{ message: expect.stringContaining("not saved") }],
  });
  const failure = await init("https://me:hunter22@git.test/absent.git").catch((error) => error);
  expect(JSON.stringify([report, failure.message, failure.details])).not.toContain("hunter22");
  expect(m.filesWith("hunter22", STATE)).toEqual([]);
});
