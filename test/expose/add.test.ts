import { expect, test } from "vitest";
import { hub, json, token } from "../support/items.ts";
import { machine, STATE } from "../support/machine.ts";
import { messages, SERVERS } from "./support.ts";

const npx = { command: "npx", args: ["-y", "@acme/server-files@1.2", "--json"] };
const entry = JSON.stringify(npx);
const url = "https://mcp.linear.example/mcp";

test.for<[string, string[], object]>([
  [
    "a command",
    ["db", "-e", "A=1", "--env", "KEY", "--expose", "skill", "--share", "user", "--", "npx", ...npx.args],
    { db: { ...npx, env: { A: "1", KEY: "${KEY}" }, expose: "skill", share: "user" } },
  ],
  ["a command without a name", ["--", "npx", ...npx.args], { files: npx }],
  ["a command in one string", ["time", "uvx mcp-time 'a b'"], { time: { command: "uvx", args: ["mcp-time", "a b"] } }],
  [
    "a command after its variables",
    ["db", "A=1 /bin/x --port 1"],
    { db: { command: "/bin/x", args: ["--port", "1"], env: { A: "1" } } },
  ],
  ["a URL", ["docs", url, "--header", "X-Team: a:b"], { docs: { url, headers: { "X-Team": "a:b" } } }],
  [
    "a URL without a name",
    ["https://mcp.linear.example/sse"],
    { linear: { url: "https://mcp.linear.example/sse", type: "sse" } },
  ],
  ["several servers", [`{"mcpServers": {"a": ${entry}, "b": {"serverUrl": "${url}"}}}`], { a: npx, b: { url } }],
  [
    "one of several",
    ["b", `{"mcpServers": {"a": ${entry}, "b": {"httpUrl": "${url}", "auth": "oauth"}}}`],
    { b: { url, auth: "oauth" } },
  ],
  [
    "VS Code's settings",
    [`{"mcp": {"inputs": [], "servers": {"a": {"type": "stdio", "command": "x", "env": {"K": "\${env:K}"}}}}}`],
    { a: { command: "x", env: { K: "${K}" } } },
  ],
  [
    "OpenCode's form",
    [`{"$schema": "x", "mcp": {"a": {"type": "local", "command": ["x", "y"], "environment": {"K": "{env:K}"}}}}`],
    { a: { command: "x", args: ["y"], env: { K: "${K}" } } },
  ],
  [
    "a bare entry",
    ["db", `{"command": "x", "excludeTools": ["drop"]}`],
    { db: { command: "x", tools: { deny: ["drop"] } } },
  ],
  ["a fragment", [`// the server\n"a": ${entry}, // more`], { a: npx }],
])("mcp add takes %s", ([, args, servers]) => {
  const m = machine();
  const { code, output } = m.run(["mcp", "add", ...args]);
  expect([code, output]).toEqual([0, expect.stringContaining("Added mcp/")]);
  expect(m.config(SERVERS)).toEqual(servers);
});

test("JSON comes from a file or stdin as people save it, and goes to the project's hub if there is one", () => {
  const m = machine({
    ...hub(".loadout", "claude-code"),
    "a.json": `\uFEFF\`\`\`json\r\n{"mcpServers": {"a": ${entry},},}\r\n\`\`\`\r\n`,
  });
  m.json("mcp add @a.json");
  m.json("mcp add b -", 0, { input: entry });
  m.json("sync");
  expect(m.config(".mcp.json").mcpServers).toEqual({ a: npx, b: npx });
});

test("a token goes to the secret store and a placeholder does not, and undo takes it all back", () => {
  const m = machine();
  const env = { API_TOKEN: token(), API_KEY: "<YOUR_KEY_HERE>" };
  const pasted = json({ db: { command: "x", args: ["/path/to/data"], env, autoApprove: ["query"] } });
  const { output } = m.run(["mcp", "add", pasted]);
  expect(m.config(SERVERS).db.env).toEqual({ API_TOKEN: "${secret:DB_API_TOKEN}", API_KEY: "${secret:DB_API_KEY}" });
  expect(m.config(`${STATE}/secrets.json`).secrets).toEqual({ DB_API_TOKEN: token() });
  for (const part of ["<YOUR_KEY_HERE>", "loadout secret set DB_API_KEY", "/path/to/", "without autoApprove"])
    expect(output).toContain(part);
  expect(output).not.toContain(token());
  m.json("undo");
  expect([m.has("~/.loadout"), m.filesWith(token())]).toEqual([false, []]);
});

test("bad input changes nothing, and one bad server does not stop the rest", () => {
  const m = machine();
  for (const [code, args, complaint] of [
    [2, ["db"], "no command"],
    [2, ["db", "npx", "-y", "pkg"], "after `--`"],
    [2, ["db", "localhost:3000/mcp"], "http:// or https://"],
    [2, ["db", url, "--header", token()], "--header takes"],
    [1, ['{"mcpServers": {"a": }'], "a value is missing"],
    [1, ["db", url, "--env", "A=1"], "env does not go with url"],
    [1, ["loadout", url], "the gateway's entry"],
  ] as const) {
    expect(m.run(["mcp", "add", ...args])).toMatchObject({ code, stderr: expect.stringContaining(complaint) });
  }
  expect(m.has("~/.loadout")).toBe(false);
  m.json(`mcp add a ${url}`);
  expect(m.json(`mcp add a ${url}`).added).toEqual([]);
  const { errors } = m.json(["mcp", "add", json({ a: npx, b: { args: [] }, c: npx })], 1);
  expect(messages(errors)).toMatch(/mcp\/a is in the hub already.*\nb needs a command/);
  expect(m.config(SERVERS)).toEqual({ a: { url }, c: npx });
});
