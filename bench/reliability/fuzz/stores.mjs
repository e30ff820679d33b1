import { crc32 } from "node:zlib";
import { Header } from "tar";
import {
  asArgument,
  checkGitOrigin,
  describeSource,
  parseAddress,
  sourceKey,
} from "../../../src/library/sources/address.ts";
import { readArchive } from "../../../src/library/sources/fetch/archive.ts";
import { lockTask, readLock } from "../../../src/library/sources/lock.ts";
import { Ledger, ledgerText } from "../../../src/sync/ledger.ts";
import { editParts, parseSlot, Parts, slotId } from "../../../src/system/edit/parts.ts";
import { isWithin } from "../../../src/system/paths.ts";
import { damaged } from "./inputs.mjs";
import { holds, same, surely } from "./run.mjs";

// Nothing is at these paths, and nothing is written: each file's text comes from the input.
const ROOT = "/nowhere/project";
const host = { home: "/nowhere", cwd: ROOT, env: {}, platform: "linux", program: ["node", "/nowhere/dist/loadout"] };
const site = { scope: "project", root: ROOT, dir: `${ROOT}/.loadout` };
const diskWith = (text) => ({ text: () => text, real: (path) => path, entry: (path) => path });

const SLOTS = ["-", "/mcpServers/a%2Fb", "#rule/a", '@/hooks/Stop#{"hooks.0.command":"x"}', "/", "/a#rule/b", "folder"];
const ledgerLine = (pick) =>
  [
    pick(".mcp.json", "a/b.md", "."),
    pick(...SLOTS),
    pick("mcp/a", "(made)", "(target)"),
    pick("abc", "-", "abc\toriginal"),
  ].join("\t");

function readLedger(text) {
  const ledger = new Ledger(host, site, diskWith(text), "/nowhere/state");
  for (const { path, slot } of [...ledger.byAddress.values()].flat()) {
    holds(isWithin(ROOT, path), "a claim stays in the project", path);
    new Parts(".mcp.json", '{"hooks": {"Stop": [{}]}}').get(parseSlot(slot));
  }
  const shells = ledger.shells(`${ROOT}/.mcp.json`).slice(0, 5);
  editParts(new Parts(".mcp.json", '{"a": 1}'), [{ slot: { key: ["a"] }, value: undefined }], shells);
  return ledger;
}

function checkSlots(_, pick) {
  const key = [`k${pick.noise()}`, ...pick.some(2, () => pick.noise())];
  const slot = pick({ key, block: undefined }, { key, entry: { [pick.noise()]: pick.noise() } });
  same(parseSlot(slotId(slot)), slot, "a slot reads back");
  holds(!/[\t\r\n]/.test(slotId(slot)), "a slot stays in its column", slot);
}

const pinned = { type: "git", source: "https://example.com/a.git", ref: "main", commit: "a".repeat(40), path: "s/a" };
const entry = { ...pinned, key: "k", name: "b", plugin: "plugin/p", hash: `sha256:${"0".repeat(64)}` };
const LOCK = {
  version: 1,
  items: { "skill/a": entry },
  alternatives: { "rule/b": [entry] },
  marketplaces: { m: pinned },
};

function checkLock(_, __, lock) {
  for (const { path = "" } of lock.items.values())
    holds(isWithin("/s", `/s/${path}`), "a path stays in its source", path);
  const [task] = surely("a lock that was read can be written", () =>
    lockTask({ site, disk: diskWith(undefined) }, lock),
  );
  if (!task) return;
  const again = surely("a written lock can be read", () =>
    readLock({ site, disk: diskWith(task.writes[0].content.bytes) }),
  );
  same([again.items, again.marketplaces], [lock.items, lock.marketplaces], "a lock reads back");
}

const PASSWORD = "pa55word";
const ADDRESSES = [
  ..."owner/repo github:owner/repo/a/b git@example.com:a/b.git mcp:io.example/a builtin:a ./a file:///nowhere/a".split(
    " ",
  ),
  ..."https://github.com/o/r/tree/main/a%20b https://gitlab.com/g/s/r/-/blob/v1/SKILL.md https://example.com/a.zip".split(
    " ",
  ),
  `https://me:${PASSWORD}@example.com/.well-known/skills`,
  `ssh://git:${PASSWORD}@example.com:22/a.git`,
];

function readAddress(text) {
  const address = parseAddress(host, site, text);
  if (address.type === "git") checkGitOrigin(address);
  return { address, shown: [describeSource(address), asArgument(host, site, address), sourceKey(host, site, address)] };
}

function checkAddress(text, _, { address, shown }) {
  holds(!address.path?.split("/").includes(".."), "a path stays in its source", address);
  if (
    URL.parse(address.source)?.password === PASSWORD &&
    text.split(PASSWORD).length === 2 &&
    /^(?:https|ssh):\/\//.test(text)
  )
    holds(!shown.join().includes(PASSWORD), "a password is not shown", shown);
}

function tarOf(entries) {
  const headers = entries.map(([path, linkpath]) => {
    const header = new Header({ path, linkpath, size: 0, mode: 0o644, type: linkpath ? "SymbolicLink" : "File" });
    header.encode();
    return header.block;
  });
  return Buffer.concat([...headers, Buffer.alloc(1024)]);
}

/** By hand, since libraries refuse to write the names that matter here. */
function zipOf(entries) {
  const numbers = (size, ...values) =>
    Buffer.from(values.flatMap((value) => Array.from({ length: size }, (_, at) => (value >>> (8 * at)) & 255)));
  const [files, list] = [[], []];
  for (const [path, link] of entries) {
    const [name, data] = [Buffer.from(path), Buffer.from(link ?? "text")];
    const common = [
      numbers(2, 20, 0, 0, 0, 0),
      numbers(4, crc32(data), data.length, data.length),
      numbers(2, name.length, 0),
    ];
    const place = numbers(4, (link ? 0o120777 : 0o100644) << 16, Buffer.concat(files).length);
    list.push(numbers(4, 0x02014b50), numbers(2, 0x314), ...common, numbers(2, 0, 0, 0), place, name);
    files.push(numbers(4, 0x04034b50), ...common, name, data);
  }
  const sizes = numbers(4, Buffer.concat(list).length, Buffer.concat(files).length);
  const end = [numbers(4, 0x06054b50), numbers(2, 0, 0, entries.length, entries.length), sizes, numbers(2, 0)];
  return Buffer.concat([...files, ...list, ...end]);
}

const STEPS = ["a", "b", "SKILL.md", "a", "b", ".", "..", "", ".git", "C:"];
const nameOf = (pick) =>
  [pick(...STEPS), ...pick.some(2, () => pick(...STEPS, pick.noise(2)))].join(pick("/", "/", "\\"));

function checkTree(_, __, tree) {
  for (const path of tree.files.keys()) {
    holds(!/(?:^|\/)(?:\.{0,2}|\.git)(?:\/|$)|[\\\0]/i.test(path), "an entry's name is plain", path);
    holds(isWithin("/s", `/s/${tree.real(path)}`), "a link stays in its source", path);
  }
}

export const STORES = [
  {
    name: "ledger",
    cases: 8000,
    make: (pick) => ledgerText(pick.some(4, () => ledgerLine(pick))),
    read: readLedger,
    check: checkSlots,
  },
  {
    name: "lock",
    cases: 4000,
    make: (pick) => JSON.stringify(damaged(LOCK, pick), null, 1),
    read: (text) => readLock({ site, disk: diskWith(text) }),
    check: checkLock,
  },
  {
    name: "source addresses",
    cases: 10_000,
    make: (pick) => pick(...ADDRESSES) + pick("", "@v1") + pick("", "#a/b"),
    read: readAddress,
    check: checkAddress,
  },
  ...Object.entries({ tar: tarOf, zip: zipOf }).map(([kind, pack]) => ({
    name: `${kind} archives`,
    cases: 4000,
    longCases: 20,
    encoding: "latin1",
    make: (pick) =>
      pack(pick.some(4, () => [nameOf(pick), pick(undefined, undefined, nameOf(pick))])).toString("latin1"),
    read: (text) => readArchive(Buffer.from(text, "latin1"), `a.${kind}`),
    check: checkTree,
  })),
];
