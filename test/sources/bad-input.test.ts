import { execFileSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAddress, sourceKey } from "../../src/library/sources/address.ts";
import { readArchive } from "../../src/library/sources/fetch/archive.ts";
import { SOURCE_LIMITS } from "../../src/library/sources/limits.ts";
import { download } from "../../src/system/download.ts";
import { LIMITS } from "../../src/system/limits.ts";
import { ScratchRepository } from "../../src/system/scratch-repository.ts";
import { hostOf } from "../support/host.ts";
import { hub, json, skill } from "../support/items.ts";
import type { Machine } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import {
  commit,
  HUB,
  LOCK,
  lockOf,
  messages,
  offline,
  publish,
  serve,
  tarEntry,
  tarGz,
  within,
  withSource,
  zip,
} from "./support.ts";

const GOOD = { "skills/a/SKILL.md": skill("a") };

function expectRefused(m: Machine, args: string, reason: string | RegExp): void {
  const before = m.snapshot();
  expect(messages(m.json(args, 1).errors), args).toMatch(reason);
  expect(m.snapshot(), args).toEqual(before);
}

const patched = (bytes: Buffer, from: string, to: string) =>
  Buffer.from(bytes.toString("latin1").replaceAll(from, to), "latin1");

test("the docs state every limit", () => {
  const page = readFileSync(new URL("../../docs/sources.md", import.meta.url), "utf8").split("## Limits")[1]!;
  const stated = [...page.matchAll(/\| (\d+)( MB| s)? \|$/gm)];
  expect(stated.map(([, count, unit]) => Number(count) * (unit === " MB" ? 1024 * 1024 : 1))).toEqual(
    Object.values(SOURCE_LIMITS),
  );
});

test("an archive with a path or a link that leaves it is refused whole", async () => {
  const m = offline({
    ...hub(HUB, "claude-code"),
    "~/up.zip": patched(await zip({ ...GOOD, "xx/out": "x" }), "xx/out", "../out"),
    "~/link.tar.gz": tarGz({ ...GOOD, "skills/a/key": { link: "../../../key" } }),
    "~/cut.zip": (await zip(GOOD)).subarray(0, 60),
  });
  expectRefused(m, "add ~/up.zip --all --yes", "leads out of the source");
  expectRefused(m, "add ~/link.tar.gz --all --yes", "leads out of the source");
  expectRefused(m, "add ~/cut.zip --all --yes", "cannot be read");
});

const manyEntries = () =>
  Array.from({ length: SOURCE_LIMITS.files + 1 }, (_, index) => tarEntry({ path: `f${index}` }));

async function zipThatDeclares(size: number): Promise<Buffer> {
  const bytes = await zip({ "big.bin": Buffer.alloc(100_000) });
  bytes.writeUInt32LE(size, bytes.indexOf("PK\x01\x02") + 24);
  return bytes;
}

test.each<[string, () => Buffer | Promise<Buffer>, RegExp]>([
  ["../ in a tar", () => tarGz({ "a/../../out": "x" }), /leads out/],
  ["an absolute path", () => tarGz({ "/abs": "x" }), /leads out/],
  ["..\\ in a zip", async () => patched(await zip({ "xx/out": "x" }), "xx/out", "..\\out"), /leads out/],
  ["an absolute link", () => zip({ ...GOOD, key: { link: "/nowhere" } }), /leads out/],
  [
    "a link that leaves through another",
    () => tarGz({ ...GOOD, "a/up": { link: ".." }, out: { link: "a/up/.." } }),
    /leads out/,
  ],
  ["a hard link that leaves", () => tarGz(GOOD, tarEntry({ path: "h", type: "Link", linkpath: "../x" })), /leads out/],
  ["a file behind a link", () => tarGz({ ...GOOD, l: { link: "skills" }, "l/x": "x" }), /behind/],
  ["a loop of links", () => tarGz({ a: { link: "b" }, b: { link: "a" } }), /loop/],
  ["a pipe", () => tarGz(GOOD, tarEntry({ path: "p", type: "FIFO" })), /not a file/],
  ["too many files", () => tarGz({}, ...manyEntries()), /20000 files/],
  ["too deep a path", () => tarGz({ [`${"a/".repeat(SOURCE_LIMITS.depth)}x`]: "x" }), /32 levels/],
  [
    "a tar that declares too much",
    () => tarGz({}, tarEntry({ path: "b", size: SOURCE_LIMITS.unpackedBytes + 1 })),
    /400 MB/,
  ],
  ["a zip that declares too much", () => zipThatDeclares(SOURCE_LIMITS.unpackedBytes + 1), /400 MB/],
  ["a zip that holds more than it declares", () => zipThatDeclares(10), /cannot be read/],
  ["a tar that is cut short", () => tarGz(GOOD).subarray(0, 70), /cannot be read/],
  ["a web page", () => Buffer.from("<html></html>"), /cannot be read/],
  ["an empty file", () => Buffer.alloc(0), /cannot be read/],
])("an archive is refused for %s", async (_name, make, reason) => {
  await expect(readArchive(await make(), "x")).rejects.toThrow(reason);
});

test("a folder is refused for a link or a listed path that leaves it, and for its size", () => {
  const m = withSource({ ...GOOD, "skills/a/key": { link: "~/private" } });
  m.write({
    "~/private": "mine",
    "~/big/big.bin": "",
    "~/market/.claude-plugin/marketplace.json": json({ plugins: [{ name: "x", source: "../src" }] }),
  });
  expectRefused(m, "add ~/src --all --yes", "leads out of the source");
  expectRefused(m, "add ~/market --all --yes", "leads out of the source");
  expectRefused(m, "add ./absent", "no such file or folder");
  truncateSync(m.path("~/big/big.bin"), SOURCE_LIMITS.unpackedBytes + 1);
  expect(messages(m.json("add ~/big --all --yes", 1).errors)).toContain("400 MB");
});

test("a link that stays in the source but leaves its skill arrives as a copy", () => {
  const m = withSource({ ...GOOD, "shared/tips.md": "Tips.\n", "skills/a/shared": { link: "../../shared" } });
  expect(messages(m.json("add ~/src --yes").warnings)).toContain("arrives as a copy of shared");
  expect(m.read(`${HUB}/skills/a/shared/tips.md`)).toBe("Tips.\n");
});

test("a download stops at its size and at its deadline", async () => {
  const { url } = await serve({
    "/long": (response) => response.write(Buffer.alloc(2000)),
    "/slow": (response) => response.write("x"),
  });
  await expect(download(`${url}/long`, { bytes: 1000, seconds: 60 })).rejects.toThrow("larger than the limit");
  await expect(download(`${url}/slow`, { bytes: 1000, seconds: 0.2 })).rejects.toThrow("more than 0.2 seconds");
});

test("a percent sign that is no escape is read as typed, in a page's address and in a password", async () => {
  const m = offline();
  const site = { scope: "user", dir: m.path(HUB) } as const;
  expect(parseAddress(hostOf(m), site, "https://github.com/o/r/tree/50%/a%20b%ab")).toMatchObject({
    ref: "50%",
    path: "a b\ufffd",
  });
  const { url } = await serve({ "/": (response) => response.end(response.req.headers.authorization) });
  const sent = await download(url.replace("//", "//me:100%@"), { bytes: 1000, seconds: 60 });
  expect(sent.toString()).toBe(`Basic ${btoa("me:100%")}`);
});

test("an address with a million slashes or colons in it is read at once", () => {
  const m = offline();
  const path = `${"/".repeat(1e6)}a`;
  const origin = { type: "git", source: `https://example.com${path}.git//` } as const;
  expect(sourceKey(hostOf(m), { scope: "user", dir: m.path(HUB) }, origin) === `example.com${path}`).toBe(true);
  expect(parseAddress(hostOf(m), { scope: "user", dir: m.path(HUB) }, `mcp${":".repeat(1e6)}`).type).toBe("registry");
});

describeWith(["git"], "repositories", () => {
  test("a failed clone, a missing ref or path, and a link that leaves, change nothing", () => {
    const m = offline(hub(HUB, "claude-code"));
    publish(m, "acme/kit", GOOD);
    publish(m, "acme/links", { ...GOOD, key: { link: "../../../.gitconfig" } });
    expectRefused(m, "add acme/absent --all --yes", "git could not fetch it");
    expectRefused(m, "add acme/kit@v9 --all --yes", "v9");
    expectRefused(m, "add acme/kit/absent --all --yes", "the source has no absent");
    expectRefused(m, "add acme/links --all --yes", "leads out of the source");
  });

  test("one with too many files is refused, though a part of it can be taken", () => {
    const m = offline(hub(HUB, "claude-code"));
    commit(m, "~/src", GOOD);
    const git = (args: string, input = "") =>
      execFileSync("git", args.split(" "), { cwd: m.path("~/src"), env: m.env, input })
        .toString()
        .trim();
    const blob = git("hash-object -w --stdin");
    git(
      "update-index --index-info",
      Array.from({ length: SOURCE_LIMITS.files }, (_, index) => `100644 ${blob}\tf/${index}\n`).join(""),
    );
    m.git("commit -qm many", "~/src");
    expectRefused(m, "add ~/src@main --all --yes", "20000 files");
    expect(m.json("add ~/src@main#skills --yes").added).toHaveLength(1);
  });

  test("a fetch stops at its size and at its deadline, and an interrupted one leaves nothing behind", async () => {
    const m = offline(hub(HUB, "claude-code"));
    commit(m, "~/src", GOOD);
    let onAsked = () => {};
    const { url } = await serve({ "/slow.git/info/refs": () => onAsked() });
    const fetch = async (from: string, bytes: number, seconds: number) => {
      const git = new ScratchRepository(
        { home: m.home, cwd: m.project, platform: "linux", env: m.env, program: ["", ""] },
        { bytes, seconds },
        false,
      );
      try {
        await git.run(["init", "--bare"]);
        await git.run(["fetch", from]);
      } finally {
        git.dispose();
      }
    };
    await expect(fetch(m.path("~/src"), 10, 60)).rejects.toThrow("larger than the limit");
    await expect(fetch(`${url}/slow.git`, 1e6, 0.5)).rejects.toThrow("more than 0.5 seconds");
    const { child, done } = m.start(`add ${url}/slow.git`);
    onAsked = () => child.kill("SIGINT");
    expect((await done).code).toBeNull();
    expect(Object.keys(m.snapshot("~/tmp"))).toEqual(["", ".keep"]);
  });

  test("a cloned project's lock can leave neither the hub nor the source, and can run nothing", () => {
    const m = offline(hub(".loadout", "claude-code"));
    publish(m, "acme/kit", GOOD);
    const entry = {
      type: "git",
      source: "https://github.com/acme/kit.git",
      path: "skills/a",
      hash: `sha256:${"0".repeat(64)}`,
    };
    const lock = (items: object, version = 1) => m.write({ ".loadout/loadout.lock": json({ version, items }) });
    lock({
      "skill/a": { ...entry, source: "ext::sh -c touch% ~/ran" },
      "skill/b": { ...entry, source: "--upload-pack=touch ran" },
      "skill/c": { ...entry, ref: "--upload-pack=touch ran" },
      "skill/d": entry,
    });
    expectRefused(m, "install", /(?:refused[^]*){3}does not match the hash/);
    for (const items of [
      { "rule/../../x": entry },
      { "skill/a": { ...entry, path: "../x" } },
      { "skill/a": { ...entry, commit: "--all" } },
    ]) {
      lock(items);
      expectRefused(m, "install", "should be");
    }
    lock({}, 2);
    expectRefused(m, "add acme/kit --yes", "a newer Loadout");
    m.write({ ".loadout/loadout.lock": '{\n<<<<<<< ours\n"version": 1 }' });
    expectRefused(m, "add acme/kit --yes", /./);
  });
});

test("a cloned project's lock cannot pull in the user's private files, until the user adds them", () => {
  const m = offline({ ...hub(".loadout", "claude-code"), ...within("~/private", GOOD), inside: { link: "~/private" } });
  const entry = { type: "folder", path: "skills/a", hash: `sha256:${"0".repeat(64)}` };
  const items = { "skill/a": { ...entry, source: "~/private" }, "skill/b": { ...entry, source: "./inside" } };
  m.write({ ".loadout/loadout.lock": json({ version: 1, items }) });
  expectRefused(m, "install", /(?:does not match the hash[^]*){2}/);
  expectRefused(m, "update --yes --force", /(?:a private path[^]*){2}/);
  m.json("remove b");
  m.json("add ~/private --yes");
  m.write({ "~/private/skills/a/more.md": "More.\n" });
  expect(m.json("update --yes").updated).toHaveLength(1);
});

test("an item that cannot be written is not pinned, and the others come in", () => {
  const m = withSource({ ...GOOD, "rules/x.md": "X.\n" });
  m.write({ [`${HUB}/rules`]: "a file" });
  m.json("add ~/src --all --yes", 1);
  expect(Object.keys(lockOf(m, LOCK).items)).toEqual(["skill/a"]);
});

test("a skill past the hub's own limits is reported by its place in the source, and nothing comes in", () => {
  const m = withSource({ ...GOOD, "skills/big/SKILL.md": skill("big"), "skills/big/data": "" });
  truncateSync(m.path("~/src/skills/big/data"), LIMITS.skillFileBytes + 1);
  expect(m.json("add ~/src --all --yes", 1)).toMatchObject({
    added: [],
    errors: [
      { path: "~/src/skills/big/data", message: expect.stringContaining("64 MB") },
      { message: expect.stringContaining("refused") },
    ],
  });
  expect(m.json("list")).toEqual([]);
});
