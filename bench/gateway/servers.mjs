import { join } from "node:path";
import { GATEWAY_PACKAGES } from "../../scripts/setup/packages.mjs";
import { fromPackage } from "../programs.mjs";

const installed = (name, program = name) => fromPackage(join(GATEWAY_PACKAGES, "node_modules", name), program);

export const MCP_HUB = installed("mcp-hub");
export const MCPORTER = installed("mcporter");

/** `probe` is a call that the server itself answers, and that opens no browser. */
export const FIVE = {
  playwright: { ...installed("@playwright/mcp", "playwright-mcp"), probe: "browser_navigate" },
  "chrome-devtools": { ...installed("chrome-devtools-mcp"), args: ["--no-usage-statistics"], probe: "new_page" },
  notion: {
    ...installed("@notionhq/notion-mcp-server", "notion-mcp-server"),
    env: { BASE_URL: "http://127.0.0.1:7009" },
    probe: "API-get-self",
  },
  github: { ...installed("@modelcontextprotocol/server-github", "mcp-server-github"), probe: "get_issue" },
  filesystem: {
    ...installed("@modelcontextprotocol/server-filesystem", "mcp-server-filesystem"),
    args: ["."],
    probe: "list_allowed_directories",
  },
};

export const ECHO = { everything: installed("@modelcontextprotocol/server-everything", "mcp-server-everything") };

/** How a gateway names a tool. mcp-hub has no hyphen in a server's name. */
export const loadoutName = (server, tool) => `${server}__${tool}`;
export const mcpHubName = (server, tool) => loadoutName(server.replaceAll("-", "_"), tool);

/** The entries for a config, each with the keys in `more`. */
export const entriesOf = (servers, more = {}) =>
  Object.fromEntries(
    Object.entries(servers).map(([name, { script, args = [], env }]) => [
      name,
      { command: process.execPath, args: [script, ...args], env, ...more },
    ]),
  );
