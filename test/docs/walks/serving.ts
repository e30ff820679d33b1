import { expect } from "vitest";
import { freePort } from "../../support/ports.ts";
import { redisForTest } from "../../support/redis.ts";
import type { Walk } from "../reader.ts";

const tokens: Walk = async (reader) => {
  await reader.startDaemon();
  await reader.type("TOKEN=", "Copy it now");
  await reader.type("curl", '"data"');
  await reader.type("loadout token list", /laptop +proxy,mcp +until/);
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
  await reader.keepRunning("loadout start", "The team is served");
  const headers = `-H "Host: loadout.example.com" -H "Authorization: Bearer ${token}"`;
  expect(await reader.run(`curl -s ${headers} 127.0.0.1:${port}/v1/models`)).toContain('"data"');
};

const redis: Walk = async (reader) => {
  const { port } = await redisForTest({ requirepass: "PASSWORD", appendonly: "yes" });
  reader.substitute({
    "rediss://:PASSWORD@redis.example.com:6379": `redis://:PASSWORD@127.0.0.1:${port}`,
    "loadout start": "loadout start --port 0",
  });
  await reader.type("export LOADOUT_REDIS_URL", /^$/);
  await reader.type("loadout doctor", "no problems");
  await reader.keepRunning("loadout start", "Listening at");
  await reader.keepRunning("loadout worker", `Taking runs from redis://127.0.0.1:${port}/0?prefix=web-team`);
};

export const serving = {
  "docs/redis.md": redis,
  "docs/tokens.md": tokens,
  "docs/metrics.md": metrics,
  "docs/deployment.md": deployment,
};
