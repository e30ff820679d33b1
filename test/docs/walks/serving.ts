import { expect } from "vitest";
import { until } from "../../gateway/support.ts";
import { Client } from "../../proxy/support.ts";
import { freePort } from "../../support/ports.ts";
import type { Walk } from "../reader.ts";

const tokens: Walk = async (reader) => {
  await reader.startDaemon();
  await reader.type("TOKEN=", "Copy it now");
  await reader.type("curl", '"data"');
  await reader.type("loadout token list", /ann +proxy,mcp +until/);
  await reader.type("loadout usage", "No requests");
  await reader.type("loadout token revoke", "Revoked");
};

const metrics: Walk = async (reader) => {
  await reader.startDaemon();
  await reader.type("loadout token create", "Copy it now");
  await reader.type("curl", "loadout_build_info");
};

const deployment: Walk = async (reader) => {
  const port = await freePort();
  reader.substitute({ 8437: String(port) });
  const [token] = /ldt_\S+/.exec(await reader.type("loadout token create", "Copy it now"))!;
  await reader.run(`${reader.block("sh", "loadout start").replace(/#.*/, "")} &`);
  const member = new Client(`http://127.0.0.1:${port}`, token);
  expect(
    (await until(() => member.send("/v1/models", undefined, { headers: { host: "loadout.example.com" } }))).status,
  ).toBe(200);
};

export const serving = { "docs/tokens.md": tokens, "docs/metrics.md": metrics, "docs/deployment.md": deployment };
