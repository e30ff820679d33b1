import { afterEach, describe, expect, test, vi } from "vitest";
import { sameValue } from "../../src/system/values.ts";
import { DIALECTS } from "../../src/targets/dialects/index.ts";
import { isSwitchedOff } from "../../src/targets/dialects/mcp.ts";
import { idsOf, parse, render } from "./helpers.ts";

const url = "https://example.com/mcp";
const headers = { "X-Team": "a" };
const env = { A: "1" };
const local = { command: "srv", args: ["-y"], env };
const launcher = { command: "/state/bin/loadout", args: ["mcp", "exec", "helper"] };
const forUser = { launcher, home: "/home/me" };

const typed = [
  { type: "http", url, headers },
  { type: "sse", url, headers },
];
const remote = { type: "remote", url, headers };
const bare = { url, headers };
const name = "helper";
const allTyped = [{ type: "stdio", ...local }, ...typed];
const byTransport = allTyped.map(({ type, ...entry }) => ({ transport: type, ...entry }));
const byServerUrl = [local, { serverUrl: url, headers }, { serverUrl: url, headers }];
const cline = [local, { type: "streamableHttp", ...bare }, typed[1]];
const SHAPES = {
  "mcp-claude": [local, ...typed],
  "mcp-codex": [local, { url, http_headers: headers }, undefined],
  "mcp-gemini": [local, ...typed],
  "mcp-qwen": [local, { httpUrl: url, headers }, { url, headers }],
  "mcp-opencode": [{ type: "local", command: ["srv", "-y"], environment: env }, remote, remote],
  "mcp-copilot": [{ type: "stdio", ...local }, ...typed].map((entry) => ({ ...entry, tools: ["*"] })),
  "mcp-cursor": [local, { url, headers }, { url, headers }],
  "mcp-vscode": allTyped,
  "mcp-stdio": [local, undefined, undefined],
  "mcp-basic": [local, bare, bare],
  "mcp-typed": allTyped,
  "mcp-transport": byTransport,
  "mcp-amp": [local, bare, undefined],
  "mcp-antigravity": byServerUrl,
  "mcp-bob": [local, { type: "streamable-http", ...bare }, bare],
  "mcp-cline": cline,
  "mcp-cline-cli": cline,
  "mcp-codewhale": [local, bare, bare],
  "mcp-continue": allTyped,
  "mcp-crush": allTyped,
  "mcp-deepagents": allTyped,
  "mcp-fx": [{ type: "local", command: ["srv", "-y"], environment: env }, ...typed],
  "mcp-goose": [
    { name, enabled: true, type: "stdio", cmd: "srv", args: ["-y"], envs: env },
    { name, enabled: true, type: "streamable_http", uri: url, headers },
    undefined,
  ],
  "mcp-grok": [local, bare, bare],
  "mcp-hermes": [local, bare, { transport: "sse", ...bare }],
  "mcp-kimi": byTransport,
  "mcp-kiro": [local, bare, bare],
  "mcp-muse": [byTransport[0], { transport: "streamable_http", ...bare }, undefined],
  "mcp-openclaw": [local, { transport: "streamable-http", ...bare }, bare],
  "mcp-pool": [local, ...["http", "sse"].map((type) => ({ transport: { type, url, headers: ["X-Team: a"] } }))],
  "mcp-reasonix": [{ name, ...local }, { name, type: "http", ...bare }, undefined],
  "mcp-roo": [local, { type: "streamable-http", ...bare }, typed[1]],
  "mcp-serverurl": byServerUrl,
  "mcp-tabnine": [local, ...typed],
  "mcp-vibe": [{ name, transport: "stdio", ...local }, { name, transport: "streamable-http", ...bare }, undefined],
  "mcp-vtcode": [{ name, ...local }, { name, endpoint: url, headers }, undefined],
  "mcp-warp": [local, bare, bare],
  "mcp-zcode": [local, ...typed],
  "mcp-zed": [local, bare, undefined],
};

test.each(idsOf("mcp"))("%s writes stdio, HTTP and SSE in its own shape", (id) => {
  const servers = [local, { url, headers }, { url, type: "sse", headers }];
  expect(servers.map((server) => render(id, server).value)).toStrictEqual(SHAPES[id]);
});

test("another tool's type never reaches Codex", () => {
  const { fields } = parse("mcp-claude", { type: "stdio", command: "srv" });
  expect(render("mcp-codex", fields).value).toStrictEqual({ command: "srv" });
});

test.each([
  ["mcp-codex", { enabled_tools: ["a"], disabled_tools: ["b"] }, []],
  ["mcp-gemini", { includeTools: ["a"], excludeTools: ["b"] }, []],
  ["mcp-qwen", { includeTools: ["a"], excludeTools: ["b"] }, []],
  ["mcp-copilot", { type: "stdio", tools: ["a"] }, ["tools.deny"]],
  ["mcp-claude", {}, ["tools.allow", "tools.deny"]],
  ["mcp-crush", { type: "stdio", enabled_tools: ["a"], disabled_tools: ["b"] }, []],
  ["mcp-deepagents", { type: "stdio", allowedTools: ["a"], disabledTools: ["b"] }, []],
  ["mcp-hermes", { tools: { include: ["a"], exclude: ["b"] } }, []],
  ["mcp-kimi", { transport: "stdio", enabledTools: ["a"], disabledTools: ["b"] }, []],
  ["mcp-kiro", { disabledTools: ["b"] }, ["tools.allow"]],
  ["mcp-openclaw", { toolFilter: { include: ["a"] } }, ["tools.deny"]],
  ["mcp-pool", { enabled_tools: ["a"], deny: ["b"] }, []],
  ["mcp-roo", { disabledTools: ["b"] }, ["tools.allow"]],
  ["mcp-serverurl", { disabledTools: ["b"] }, ["tools.allow"]],
  ["mcp-tabnine", { includeTools: ["a"], excludeTools: ["b"] }, []],
  ["mcp-vibe", { name, transport: "stdio", disabled_tools: ["b"] }, ["tools.allow"]],
])("%s filters tools or reports that it cannot", (id, keys, lost) => {
  const draft = render(id, { command: "srv", tools: { allow: ["a"], deny: ["b"] } });
  expect([draft.value, draft.lost]).toEqual([{ command: "srv", ...keys }, lost]);
});

test("names that a tool refuses", () => {
  expect(render("mcp-claude", local, "", { name: "workspace" })).toMatchObject({ value: undefined, lost: ["name"] });
  expect(render("mcp-codex", local, "", { name: "a.b/c" }).lost).toEqual(["name"]);
  expect(DIALECTS["mcp-codex"].keyFor("a.b/c")).toBe("a_b_c");
});

test.each([
  ["mcp-qwen", { type: "http", url }, { url, type: "sse" }],
  ["mcp-gemini", { url }, { url }],
  ["mcp-gemini", { httpUrl: url }, { url }],
  ["mcp-gemini", { command: "$A/srv" }, { command: "${A}/srv" }],
  ["mcp-claude", { command: "$A/srv" }, { command: "$A/srv" }],
  ["mcp-codex", { command: "${A}/srv" }, { command: "$${A}/srv" }],
])("to %s, %j means %j", (id, entry, fields) => {
  expect(parse(id, entry).fields).toStrictEqual(fields);
});

test("an entry that no other tool could use is refused", () => {
  expect(() => parse("mcp-claude", { type: "ws", url })).toThrow("not stdio, http or sse");
  expect(() => parse("mcp-opencode", { enabled: false })).toThrow("neither a command nor a url");
});

describe.each([
  ["mcp-zed", { enabled: false }],
  ["mcp-zcode", { enable: false }],
  ["mcp-reasonix", { auto_start: false }],
  ...["fx", "goose", "grok", "hermes", "kimi", "muse", "openclaw", "vtcode"].map((id) => [
    `mcp-${id}`,
    { enabled: false },
  ]),
  ...["cline", "cline-cli", "crush", "kiro", "vibe"].map((id) => [`mcp-${id}`, { disabled: true }]),
])("the off switch of %s is %j", (id, off) => {
  const entry = render(id, local).value;
  const others = [{ enabled: false }, { disabled: true }].filter((keys) => !sameValue(keys, off));

  test("it is read, and other tools' are not", () => {
    const isOff = (keys) => isSwitchedOff(parse(id, { ...entry, ...keys }).own);
    expect([off, {}, ...others].filter(isOff)).toEqual([off]);
  });

  test("it is written, however an override spells it", () => {
    for (const own of [off, ...others]) expect(render(id, local, "", { own }).value).toEqual({ ...entry, ...off });
  });
});

test.each([
  ["mcp-goose", "developer", { type: "builtin", name: "developer", enabled: true }, true],
  ["mcp-goose", "files", { type: "stdio", cmd: "srv" }, false],
  ["mcp-zed", "postgres", { enabled: true, settings: {} }, true],
  ["mcp-zed", "files", local, false],
  ["mcp-opencode", "servers", { files: { type: "local", command: ["srv"] } }, true],
  ["mcp-opencode", "servers", { type: "local", command: ["srv"] }, false],
  ["mcp-opencode", "broken", { enabled: false }, false],
])("in %s, whether %s: %j is the tool's own business is %s", (id, key, entry, isSkipped) => {
  expect(DIALECTS[id].skips(key, entry)).toBe(isSkipped);
});

test("Goose gets the list of arguments that it cannot do without", () => {
  expect(render("mcp-goose", { command: "srv" }).value.args).toEqual([]);
});

test("Warp has its own key for the working directory", () => {
  expect(render("mcp-warp", { command: "srv", cwd: "/a" }).value).toEqual({ command: "srv", working_directory: "/a" });
});

test("a header of Pool's with no name is refused", () => {
  expect(() => parse("mcp-pool", { transport: { type: "http", url, headers: ["oops"] } })).toThrow('"Name: value"');
});

describe("references", () => {
  afterEach(() => vi.unstubAllEnvs());

  test.each([
    ["mcp-claude", "${T}"],
    ["mcp-gemini", "${T}"],
    ["mcp-qwen", "${T}"],
    ["mcp-copilot", "${T}"],
    ["mcp-opencode", "{env:T}"],
    ["mcp-cursor", "${env:T}"],
    ["mcp-vscode", "${env:T}"],
    ["mcp-serverurl", "${env:T}"],
    ["mcp-cline", "${env:T}"],
    ["mcp-kiro", "${T}"],
    ["mcp-openclaw", "${T}"],
  ])("%s writes %s, and never the value", (id, native) => {
    vi.stubEnv("T", "the-value");
    const serversWith = (t) => [
      { command: "srv", args: [`--t=${t}`], env: { KEY: t } },
      { url: `${url}?t=${t}`, headers: { Authorization: `Bearer ${t}` } },
    ];
    const entriesFor = (t) => JSON.stringify(serversWith(t).map((server) => render(id, server).value));
    expect(entriesFor("${T}")).toBe(entriesFor("HERE").replaceAll("HERE", () => native));
    expect(entriesFor("${T}").split(native)).toHaveLength(5);
  });

  test.each([
    [
      { command: "srv", env: { T: "${T}", A: "1" } },
      { command: "srv", env, env_vars: ["T"] },
    ],
    [
      { url, headers: { Authorization: "Bearer ${T}", "X-Key": "${K}" } },
      { url, bearer_token_env_var: "T", env_http_headers: { "X-Key": "K" } },
    ],
    [
      { command: "srv", env: { KEY: "${T}" } },
      { ...launcher, env_vars: ["T"] },
    ],
    [
      { command: "srv", args: ["${T}"] },
      { ...launcher, env_vars: ["T"] },
    ],
  ])("Codex gets the names in %j", (server, entry) => {
    const { value, lost } = render("mcp-codex", server, "", forUser);
    expect([value, lost]).toStrictEqual([entry, []]);
  });

  test.each([
    ["mcp-codewhale", { url, bearer_token_env_var: "T" }],
    ["mcp-fx", { type: "http", url, bearer_token_env: "T" }],
    ["mcp-kimi", { transport: "http", url, bearerTokenEnvVar: "T" }],
    ["mcp-vibe", { name, transport: "streamable-http", url, api_key_env: "T" }],
    ["mcp-vtcode", { name, endpoint: url, api_key_env: "T" }],
  ])("%s gets the name of a bearer token's variable", (id, entry) => {
    const server = { url, headers: { Authorization: "Bearer ${T}" } };
    expect(render(id, server).value).toStrictEqual(entry);
    expect(parse(id, entry).fields).toStrictEqual(server);
  });

  test("fx takes other headers by name too, and no literal Authorization", () => {
    expect(render("mcp-fx", { url, headers: { K: "${K}" } }).value.header_env).toEqual({ K: "K" });
    const draft = render("mcp-fx", { url, headers: { authorization: "Basic abc" } });
    expect(draft).toMatchObject({ value: undefined, lost: ["headers.Authorization"] });
  });

  test("a reference goes through the launcher wherever no syntax for it is known", () => {
    const direct = idsOf("mcp").filter((id) => !render(id, { command: "${A}" }, "", forUser).launched);
    const tools = "claude gemini qwen opencode copilot cursor vscode cline kiro openclaw serverurl";
    expect(direct).toEqual(tools.split(" ").map((tool) => `mcp-${tool}`));
  });

  test("an address that Codex cannot build, and a transport that it lacks, are bridged", () => {
    expect(render("mcp-codex", { url: `${url}/\${T}` }, "", forUser).value).toEqual({ ...launcher, env_vars: ["T"] });
    const own = { scopes: ["read"], required: true };
    const { value, lost } = render("mcp-codex", { url, type: "sse" }, "", { ...forUser, own });
    expect([value, lost]).toEqual([{ ...launcher, required: true }, ["scopes"]]);
    expect(render("mcp-codex", { url, type: "sse" })).toMatchObject({ value: undefined, lost: ["type"] });
  });

  test("a default is written only for the tools that expand one", () => {
    const direct = idsOf("mcp").filter((id) => !render(id, { command: "${A:-srv}" }, "", forUser).launched);
    expect(direct).toEqual(["mcp-claude", "mcp-gemini", "mcp-copilot"]);
  });

  test("text with a $ goes through the launcher where the tool would expand it", () => {
    const launched = idsOf("mcp").filter((id) => render(id, { command: "a$b" }, "", forUser).launched);
    expect(launched).toEqual(["mcp-gemini", "mcp-qwen", "mcp-copilot"]);
  });

  test.each(idsOf("mcp"))("%s gets neither a stored secret nor a literal token", (id) => {
    const stored = { command: "srv", env: { KEY: "${secret:hidden}" } };
    const literal = { command: "srv", env: { KEY: "hidden" } };
    const drafts = [render(id, stored, "", forUser), render(id, literal, "", { launcher, tokens: ["env.KEY"] })];
    expect(drafts).toMatchObject([
      { launched: true, lost: [] },
      { launched: true, lost: ["env.KEY"] },
    ]);
    expect(JSON.stringify(drafts)).not.toContain("hidden");
    const bridged = render(id, { url, headers: { K: "${secret:a}" } }, "", forUser);
    expect([bridged.value, bridged.lost]).toEqual([drafts[0]!.value, []]);
  });

  test("an editor's variable is replaced by the nearest thing, or reported", () => {
    const server = { command: "srv", args: ["${workspaceFolder}/a", "~/b"] };
    expect(render("mcp-claude", server, "", forUser).value.args).toEqual(["./a", "/home/me/b"]);
    expect(render("mcp-cursor", server).value.args).toEqual(["${workspaceFolder}/a", "${env:HOME}/b"]);
    expect(render("mcp-cursor", { command: "${input:a}" })).toMatchObject({ value: undefined, lost: ["command"] });
  });
});
