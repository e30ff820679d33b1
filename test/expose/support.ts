import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { json } from "../support/items.ts";
import { type Machine, STATE } from "../support/machine.ts";

export const SERVERS = "~/.loadout/mcp/servers.yaml";
export const SETTINGS = "~/.loadout/loadout.yaml";
export const LAUNCHER = `${STATE}/bin/loadout`;

const SERVER = fileURLToPath(new URL("server.mjs", import.meta.url));

export const TOOLS = [
  {
    name: "query",
    description: "Runs a query. It may take long.",
    inputSchema: {
      type: "object",
      properties: { sql: { type: "string" }, format: { enum: ["csv", "json"] } },
      required: ["sql"],
    },
  },
  { name: "drop_table", description: "Drops a table.", inputSchema: { type: "object" } },
];

/** The entry of a real server named `db`, with more keys of its own. */
export function db(m: Machine, keys: string, says: object = { tools: TOOLS }): string {
  m.write({ "~/db.json": json(says) });
  return `db:\n  command: node\n  args: ${JSON.stringify([SERVER, m.path("~/db.json")])}\n  ${keys}\n`;
}

export const starts = (m: Machine) => (m.has("~/db.json.starts") ? m.read("~/db.json.starts").length : 0);

export const exposeAs = (m: Machine, how: string, file = SERVERS) => m.edit(file, /expose: \w+/, `expose: ${how}`);

export const serversIn = (m: Machine, path = "~/.claude.json") =>
  m.has(path) ? Object.keys(m.config(path).mcpServers ?? {}) : [];

export const messages = (problems: { message: string }[]) => problems.map(({ message }) => message).join("\n");

export function expectSettled(m: Machine): void {
  const before = m.snapshot();
  expect(m.json("sync").changes).toEqual([]);
  expect(m.snapshot()).toEqual(before);
}
