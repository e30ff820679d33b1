import { expect } from "vitest";
import { protectedServer } from "../../gateway/oauth-servers.ts";
import { json, token } from "../../support/items.ts";
import { HUB, program, type Walk } from "../reader.ts";
import { serverWith, skillFile } from "./fixtures.ts";

const gateway: Walk = async (reader) => {
  const { m } = reader;
  const browser = { browser_navigate: "Open a page", browser_take_screenshot: "Take a screenshot" };
  const { command, args } = serverWith(m, "playwright", browser);
  const playwright = { command: "sh", args: ["-c", 'echo "the browser is up" >&2; exec "$@"', "sh", command, ...args] };
  reader.inHub({
    "mcp/servers.yaml": json({ playwright, github: serverWith(m, "github", { get_issue: "Read one" }) }),
  });
  await reader.type("loadout mcp tools", /playwright browser_navigate[^]*github get_issue/);
  await reader.type("loadout mcp search", /^playwright browser_take_screenshot/);
  await reader.type("loadout mcp call playwright", "ran browser_navigate");
  await reader.type("loadout mcp call github", "ran get_issue");
  await reader.type("loadout logs", "the browser is up");
  await reader.type("loadout stop", "Stopped the daemon");
};

const expose: Walk = async (reader) => {
  const { m } = reader;
  m.write({ "~/bin/pbpaste": program(`echo '{"mcpServers": {"notes": {"command": "notes-server"}}}'`) });
  reader.substitute({ "https://mcp.example.com": "http://localhost:9" });
  m.env.EXAMPLE_TOKEN = token();
  await reader.type("loadout mcp add files", "Added mcp/files");
  await reader.type("loadout mcp add https", /Added mcp\/local [^]*in the secret store/);
  await reader.type("pbpaste", "Added mcp/notes");
  expect(m.config(`${HUB}/mcp/servers.yaml`)).toMatchObject({
    files: { command: "npx", env: { ROOT: "." } },
    local: { expose: "search" },
  });
  expect(m.filesWith(token(), HUB)).toEqual([]);
};

const oauth: Walk = async (reader) => {
  const remote = await protectedServer();
  reader.m.env.BROWSER = "curl -sL -o /dev/null";
  reader.substitute({ "https://mcp.example.com/mcp": remote.url });
  reader.save("mcp/servers.yaml");
  await reader.type("loadout mcp login", /Logged in/);
  await reader.type("loadout mcp tools", "scopes()");
  await reader.type("loadout mcp logout", /Logged out/);
  expect(remote.seen.revoked).toHaveLength(1);
};

const api: Walk = async (reader) => {
  reader.inHub({ ...skillFile("pdf", ""), ...skillFile("sql", "") });
  await reader.startDaemon();
  await reader.type("export LOADOUT_TOKEN", /^$/);
  await reader.type("curl", /"total":1,.*"name":"pdf"/);
};

export const servers = {
  "docs/gateway.md": gateway,
  "docs/expose.md": expose,
  "docs/oauth.md": oauth,
  "docs/api.md": api,
};
