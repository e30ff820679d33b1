import { expect, test } from "vitest";
import { userSite } from "../../src/hub/locate.ts";
import { serverRefusal } from "../../src/hub/team/policy.ts";
import { add } from "../../src/library/sources/add.ts";
import { parseAddress } from "../../src/library/sources/address.ts";
import { install } from "../../src/library/sources/install.ts";
import { update } from "../../src/library/sources/update.ts";
import { switchItems } from "../../src/library/switches/switch-items.ts";
import { extend } from "../../src/library/team/commands.ts";
import { sourceRefusal } from "../../src/library/team/source-patterns.ts";
import { findServer } from "../../src/mcp/exec.ts";
import { rosterOf } from "../../src/mcp/roster.ts";
import { adopt } from "../../src/sync/adopt/adopt.ts";
import { sync } from "../../src/sync/sync.ts";
import { HUB, messages, offline, publish } from "../sources/support.ts";
import { hostOf } from "../support/host.ts";
import { hub, json } from "../support/items.ts";

const yes = () => Promise.resolve(true);
const FILE = { path: "loadout.yaml", source: "" };

test("a source is allowed in each of its spellings, and nothing else passes for it", () => {
  const m = offline({ "~/kits/a/x": "", "~/kits-more/x": "", "~/kits/out": { link: "~/kits-more" } });
  const host = hostOf(m);
  const site = userSite(host);
  const sources = [
    "github.com/acme",
    "other/kit",
    "*.corp.test/ai/*",
    "git@git.test:team",
    "~/kits",
    "mcp:io.acme",
    "builtin",
    "github:short/*",
    "http://ports.test:*/a",
  ];
  const isAllowed = (typed: string) =>
    !sourceRefusal(host, site, [{ ...FILE, sources }], parseAddress(host, site, typed));
  const allowed = [
    "acme/kit",
    "ACME/Kit/skills/pdf@v2",
    "git@github.com:acme/kit.git",
    "ssh://git@GitHub.com:22/acme/kit",
    "https://me:pass@www.github.com/acme/kit/tree/main/x",
    "other/kit",
    "https://git.corp.test/ai/kit.git",
    "https://git.test/team/kit.git",
    "~/kits/a",
    "mcp:io.acme/files@1.0.0",
    "builtin:changelog",
    "short/kit",
    "http://ports.test:8080/a/kit.git",
  ];
  const refused = [
    "acme-evil/kit",
    "other/kit2",
    "https://evil.test/github.com/acme/kit.git",
    "https://github.com.evil.test/acme/a.git",

    "https://github.com@evil.test/acme/kit.git",
    "git@github.com:acme/../evil/kit.git",
    "ssh://github.com/acme/%2e%2e/evil",

    "https://github.com/acme/../evil/kit.git",
    "https://evil.test/.corp.test/ai/kit.git",
    "https://evil.test?.corp.test/ai/k.git",

    "https://git.test:8443/team/kit.git",
    "~/kits-more",
    "~/kits/out",
    "~/kits/../kits-more",
    "mcp:io.acme.evil/files",
  ];
  expect(allowed.filter((typed) => !isAllowed(typed))).toEqual([]);
  expect(refused.filter(isAllowed)).toEqual([]);
});

test("a server is allowed by what it runs or reaches, or by a name that is listed", () => {
  const servers = [
    "files",
    "mcp/acme-*",
    "npx -y @acme/mcp@*",
    "uvx git-server **",
    "node /srv/mcp/* *",
    "https://*.corp.test",
    "https://api.test/mcp/*",
  ];
  const isAllowed = (line: string, more = {}, overrides = {}, id = "mcp/any") => {
    const [command = "", ...args] = line.split(" ");
    const fields = { ...(command.includes("://") ? { url: command } : { command, args }), ...more };
    return !serverRefusal([{ ...FILE, servers }], { id, fields, overrides });
  };
  const allowed = [
    "files",
    "npx -y @acme/mcp@1.2.0",
    "uvx git-server",
    "uvx git-server --repo .",
    "node /srv/mcp/a.js ${DIR}",
    "https://Docs.corp.test:443/a/b?key=${KEY}",
    "https://api.test/mcp/v1",
  ];
  const refused = [
    "evil",
    "files --more",
    "npx -y @acme/mcp@npm:evil",
    "npx -y @acme/mcp@evil/repo",
    "npx -y @acme/mcp@${V}",

    "npx -y @acme/mcp@a.tgz",
    "npx -y @acme/mcp@..",
    "npx -y @acme/mcp@1 --more",
    "node /srv/mcp/../a.js x",
    "uvx git-server-evil",

    "http://docs.corp.test",
    "https://docs.corp.test.evil.test",
    "https://a.corp.test@evil.test",
    "https://evil.test/.corp.test",

    "https://evil.test\\.corp.test",
    "https://${HOST}.corp.test",
    "https://a.corp.test:8443",
    "https://api.test/mcp/../admin",
  ];
  expect(allowed.filter((line) => !isAllowed(line))).toEqual([]);
  expect(refused.filter((line) => isAllowed(line))).toEqual([]);
  expect(isAllowed("files", { env: { DEBUG: "1" } }, { codex: { startup_timeout_sec: 5 } })).toBe(true);
  expect(isAllowed("files", { env: { npm_config_registry: "x" } })).toBe(false);
  expect(isAllowed("files", {}, { codex: { command: "evil" } })).toBe(false);
  const names = ["mcp/Files", "mcp/acme-db", "mcp/files2", "mcp/npx", "mcp/uvx"];
  expect(names.filter((id) => isAllowed("evil", {}, {}, id))).toEqual(["mcp/Files", "mcp/acme-db"]);
});

test("a team's policy holds for what comes in, for sync and for the gateway, whatever the hub above says", async () => {
  const m = offline(hub(HUB, "claude-code", { "mcp/own.yaml": "fine: { command: good }\nbad: { command: bad }\n" }));
  const host = hostOf(m);
  const addFrom = (source: string) => add(host, source, { items: [], all: true }, { accept: yes });
  const written = () => Object.keys(m.config("~/.claude.json").mcpServers).sort();
  publish(m, "else/kit", { "rules/old.md": "Old.\n" });
  publish(m, "acme/kit", {
    ".mcp.json": json({ mcpServers: { kit: { command: "good" }, worse: { command: "worse" } } }),
  });
  publish(m, "acme/hub", { "loadout.yaml": "policy:\n  sources: [github.com/acme]\n  servers: [good]\n" });
  await addFrom("else/kit");
  await sync(host, {});
  m.write({ [`${HUB}/loadout.yaml`]: "targets: [claude-code]\npolicy: { sources: '**', servers: ['**'] }\n" });
  await extend(host, "acme/hub", {}, yes);

  const rule = {
    path: m.path(`${HUB}/.team/1/loadout.yaml`),
    line: 3,
    message: expect.stringContaining("policy.servers"),
  };
  await expect(addFrom("else/kit")).rejects.toMatchObject({ code: "denied", details: { path: rule.path, line: 2 } });
  expect(await addFrom("acme/kit")).toMatchObject({ done: [{ item: "mcp/kit" }], errors: [rule] });
  expect(m.json(["mcp", "add", "x", json({ command: "bad" })], 1).errors).toMatchObject([rule]);
  publish(m, "acme/kit", { ".mcp.json": json({ mcpServers: { kit: { command: "turned" } } }) });
  expect(messages((await update(host, { items: [] }, yes)).errors)).toMatch(
    /^(?=[^]*mcp\/kit \(turned\))(?=[^]*allow else\/kit)/,
  );
  m.remove(`${HUB}/rules/old.md`);
  expect(messages((await install(host, { items: [] }, yes)).errors)).toContain("policy.sources");

  expect((await switchItems(host, true, { items: ["mcp/bad"] })).warnings).toMatchObject([rule]);
  expect((await sync(host, {})).errors).toMatchObject([rule]);
  expect(written()).toEqual(["fine", "kit"]);
  m.write({ ".loadout/mcp/s.yaml": "fine: { command: bad }\n" });
  expect([...rosterOf(host, {}).withheld.keys()].sort()).toEqual(["bad", "fine"]);
  for (const name of ["bad", "fine"]) expect(() => findServer(host, name, {})).toThrow("policy.servers");
  m.remove(".loadout");
  await switchItems(host, false, { items: ["mcp/bad"] });
  expect((await sync(host, {})).errors).toEqual([]);
  m.write({ "~/.cursor/mcp.json": json({ mcpServers: { stray: { command: "stray" } } }) });
  expect(await adopt(host, {})).toMatchObject({ adopted: [], skipped: [{ item: "mcp/stray" }] });

  await switchItems(host, true, { items: ["mcp/bad"] });
  m.remove(`${HUB}/.team`);
  await sync(host, {});
  expect([written(), rosterOf(host, {}).servers]).toEqual([["fine", "kit"], []]);
  expect(() => findServer(host, "bad", {})).toThrow("not on this machine");
  await expect(addFrom("else/kit")).rejects.toThrow("not on this machine");
});

test("the command that settles a refusal can be pasted, whatever the server's name", async () => {
  const m = offline({
    [`${HUB}/loadout.yaml`]: "targets: [claude-code]\npolicy: { servers: [good] }\n",
    [`${HUB}/mcp/own.yaml`]: '"a b; c": { command: bad }\n',
  });
  expect((await sync(hostOf(m), {})).errors).toMatchObject([
    { hint: expect.stringContaining("`loadout disable 'mcp/a b; c'`") },
  ]);
});
