import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect } from "node:net";
import Redis from "ioredis";
import { startRedis } from "../../redis-server.mjs";
import { MB, until } from "../home.mjs";
import { inParallel } from "../queue/stage.mjs";
import { callSkill, declared, skillFiles } from "./skills.mjs";
import { LIMITS, naming, need, openStream, REPLIES, times } from "./stage.mjs";

const files = skillFiles({ stuck: declared({ command: ["sh", "-c", "read a; read b"], concurrency: 8 }) });

async function useRedis(stage) {
  stage.redis = await startRedis();
  stage.atClose(() => stage.redis.remove());
  stage.env.LOADOUT_REDIS_URL = stage.redis.url;
}

const post = (stage, body) => stage.send("/api/runs", body);
const idOf = ({ text }) => JSON.parse(text).id;
const toItsEnd = async (stage, body) => (await stage.send(`/api/runs/${idOf(await post(stage, body))}/events`)).text;

const queued = (limit, input, says, exceed, { hasRedis, odd, ...more } = {}) => ({
  limit,
  input: hasRedis ? `${input}, with Redis` : input,
  says,
  async setUp(stage) {
    if (hasRedis) await useRedis(stage);
    await stage.startWith({ files, odd });
    // With Redis it may take a moment to connect.
    await until("runs are listed", async () => (await stage.send("/api/runs")).status === 200);
  },
  exceed,
  ...more,
});

/** Posts runs that never end, until one is refused. That has to be within a few of the limit. */
const filled = (most, input) => async (stage) => {
  let refusal;
  const fill = async () => {
    const reply = refusal ?? (await post(stage, { skill: "stuck", input }));
    if (reply.status !== 202) refusal = reply;
    return reply.status === 202;
  };
  const taken = (await inParallel(most + 50, most > 1000 ? 16 : 2, fill)).filter(Boolean).length;
  need(refusal && taken >= most - 1 && taken <= most + 8, `${taken} runs were taken`);
  return refusal.text;
};

async function overKeptBytes(stage) {
  const large = { skill: "probe", input: { rows: 3, width: MB } };
  const first = idOf(await post(stage, large));
  await inParallel(Math.ceil(LIMITS.keptRunBytes / (3 * MB)) + 2, 2, () => toItsEnd(stage, large));
  return (await stage.send(`/api/runs/${first}`)).text.slice(0, 300);
}

async function bytesInRedis({ redis }) {
  const client = new Redis(redis.url);
  const sizes = await Promise.all((await client.keys("*cache*")).map((key) => client.strlen(key).catch(() => 0)));
  client.disconnect();
  return sizes.reduce((sum, size) => sum + size, 0);
}

const cached = (repeat, value, most) => async (stage) => {
  await callSkill(stage, { method: "cache.set", params: { value: 1 } });
  need((await bytesInRedis(stage)) > 0, "the cache is not in Redis");
  need(
    (await callSkill(stage, { method: "cache.set", params: { value }, repeat })).status === 200,
    "a value was refused",
  );
  need((await bytesInRedis(stage)) <= most, "Redis holds too much");
  return (await callSkill(stage, { method: "cache.get", params: { key: `k${repeat - 1}` } })).text.slice(0, 100);
};

async function crowdedOut({ teamUrl }) {
  const { hostname, port } = new URL(teamUrl);
  const open = () => connect(port, hostname).on("error", () => {});
  const connected = (socket) => once(socket, "connect").then(() => socket);
  const sockets = await inParallel(LIMITS.teamConnections, 100, () => connected(open()));
  await once(open().resume(), "close");
  const held = sockets.filter((socket) => !socket.destroyed).length;
  for (const socket of sockets) socket.destroy();
  await until("the team is served again", () =>
    fetch(`${teamUrl}/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return `${held} stay, and the next is closed`;
}

const FULL = naming(LIMITS.queuedRuns, "waiting runs");
const HEAVY = { text: "x".repeat(3 * MB) };

export const TEAM_TRIALS = [
  queued(
    "runRequestBytes",
    "a body of 60 MB",
    naming(LIMITS.runRequestBytes, "MB"),
    async (stage) => (await post(stage, { skill: "probe", input: { text: "x".repeat(60 * MB) } })).text,
  ),
  queued("runResultBytes", "a result of 40 MB", naming(LIMITS.runResultBytes, "MB"), (stage) =>
    toItsEnd(stage, { skill: "probe", input: { rows: 40, width: MB } }),
  ),
  queued(
    "runEventBytes",
    "an agent that says 12 MB",
    new RegExp(`events have passed.*${naming(LIMITS.runEventBytes, "MB").source}`),
    (stage) => toItsEnd(stage, { task: "Talk.", model: "chat/odd" }),
    {
      odd(heard) {
        const { text, tail } = REPLIES[heard.format];
        openStream(heard).end(text("word ".repeat(MB / 8)).repeat(20) + tail);
      },
    },
  ),
  ...[false, true].flatMap((hasRedis) => [
    queued("queuedRuns", "runs that never end", FULL, filled(LIMITS.queuedRuns, {}), { hasRedis, mostCpu: 40 }),
    queued("queuedRunBytes", "such runs of 3 MB", FULL, filled(Math.ceil(LIMITS.queuedRunBytes / (3 * MB)), HEAVY), {
      hasRedis,
      mostCpu: 15,
    }),
  ]),
  queued("keptRunBytes", "results of 3 MB; the oldest go", /no such run/, overKeptBytes, { mostCpu: 30 }),
  queued(
    "sharedCacheBytes",
    "200 MB of values; the oldest go",
    /"found":true/,
    cached(400, MB / 2, 1.01 * LIMITS.sharedCacheBytes),
    { hasRedis: true },
  ),
  queued(
    "sharedCacheValueBytes",
    "a value of 2 MB stays on its machine",
    /"found":true/,
    cached(1, 2 * LIMITS.sharedCacheValueBytes, 1000),
    { hasRedis: true },
  ),
  {
    limit: "teamConnections",
    input: "one too many, which is closed without a word",
    says: naming(LIMITS.teamConnections, "stay"),
    async setUp(stage) {
      await stage.cli(["token", "create", "laptop", "--scope", "proxy"]);
      await stage.startWith({ args: ["--host", "127.0.0.2"] });
    },
    exceed: crowdedOut,
  },
  {
    limit: "teamHubs",
    input: "a chain of 20",
    says: naming(LIMITS.teamHubs, "team hubs"),
    setUp(stage) {
      const hub = (at) => [
        at === 0 ? ".loadout/loadout.yaml" : `hub${at}/loadout.yaml`,
        { extends: stage.path(`hub${at + 1}`) },
      ];
      stage.write(Object.fromEntries(times(20, hub)));
    },
    exceed: (stage) => stage.cli(["install", "--global", "--yes"], { exits: 1 }),
    goesOn: (stage) => need(!existsSync(stage.path(".loadout/loadout.lock")), "the hub was changed"),
  },
];
