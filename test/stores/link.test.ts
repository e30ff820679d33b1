import { expect, onTestFinished, test } from "vitest";
import { redisAddress } from "../../src/system/redis/address.ts";
import { describeWith } from "../support/programs.ts";
import { inRedis, type RedisServer, redisForTest } from "../support/redis.ts";
import { eagerLink, PATIENT } from "./support.ts";

const addressOf = (url: string) => redisAddress({ env: { LOADOUT_REDIS_URL: url } })!;

function linkTo(url: string) {
  const link = eagerLink(url);
  const heard: string[] = [];
  link.watch((fault) => heard.push(fault?.message ?? "up"));
  onTestFinished(() => link.close());
  return { link, heard };
}

test("reads a URL, and shows it without its password", () => {
  expect(addressOf(" ")).toBeUndefined();
  expect(addressOf("REDISS://me:p%40ss@cache.example.com/3?prefix=web\r\n")).toEqual({
    options: {
      host: "cache.example.com",
      port: 6379,
      db: 3,
      username: "me",
      password: "p@ss",
      tls: { servername: "cache.example.com" },
    },
    prefix: "loadout:web",
    shown: "rediss://cache.example.com/3?prefix=web",
    place: "cache.example.com:6379/3/web",
  });
  expect(addressOf("redis://[::1]:7000")).toMatchObject({ options: { host: "::1", port: 7000, db: 0 } });
});

test.each([
  ["localhost:6379", "does not start with"],
  ["redis://:hunter2#@localhost", "is not valid"],
  ["redis://me:1/hunter2@localhost", "database's number"],
  ["redis://:hunter2%@localhost", "starts no escape"],
  ["redis://localhost?password=hunter2", "other than prefix"],
  ["redis://localhost?prefix=a:b", "needs a prefix"],
])("refuses %s without quoting it", (url, cause) => {
  expect(() => addressOf(url)).toThrow(cause);
  expect(() => addressOf(url)).not.toThrow("hunter2");
});

describeWith(["redis-server"], "the connection", () => {
  type Step = (server: RedisServer) => unknown;
  const configure = (key: string, value: string) => (server: RedisServer) =>
    inRedis(server, (client) => client.config("SET", key, value));

  test.each<[string, Step, Step, RegExp]>([
    ["is killed", (server) => server.kill(), (server) => server.start(), /connection|ECONN|EPIPE/i],
    ["hangs", (server) => server.pause(), (server) => server.resume(), /no answer/],
    ["is full", configure("maxmemory", "1"), configure("maxmemory", "0"), /OOM/],
    ["takes no writes", configure("min-replicas-to-write", "1"), configure("min-replicas-to-write", "0"), /NOREPLICAS/],
  ])("tells once of a server that %s, fails meanwhile, and comes back", async (how, harm, mend, cause) => {
    const server = await redisForTest({ requirepass: "hunter/2" });
    const { link, heard } = linkTo(server.url);
    const write = (answerMs?: number) => link.use((client) => client.set(link.key("a"), "1"), answerMs);
    await write();
    await harm(server);
    await expect(write(how === "hangs" ? 20 : undefined)).rejects.toMatchObject({ code: "unavailable" });
    expect(link.isUp).toBe(false);
    await expect(link.use(() => expect.unreachable())).rejects.toThrow("cannot be used");
    await mend(server);
    await expect.poll(() => link.isUp, PATIENT).toBe(true);
    expect(await write()).toBe("OK");
    expect(heard).toEqual(["up", expect.stringMatching(cause), "up"]);
    expect(heard.join()).not.toContain("hunter");
  });

  test("tells again of a server that returns only to refuse it", async () => {
    const server = await redisForTest({ requirepass: "right" });
    await server.kill();
    const { link, heard } = linkTo(server.url.replace("right", "next"));
    await link.start();
    await server.start();
    await expect.poll(() => heard.length, PATIENT).toBe(2);
    await configure("requirepass", "next")(server);
    await expect.poll(() => link.isUp, PATIENT).toBe(true);
    expect(heard).toEqual([expect.stringContaining("ECONNREFUSED"), expect.stringContaining("WRONGPASS"), "up"]);
  });

  test("names a wrong password or database, and leaves newer data alone", async () => {
    const server = await redisForTest({ requirepass: "right" });
    const ping = (url: string) => linkTo(url).link.use((client) => client.ping());
    await expect(ping(server.url.replace("right", "wrong"))).rejects.toThrow("WRONGPASS");
    await expect(ping(`redis://127.0.0.1:${server.port}`)).rejects.toThrow("it wants a password");
    await expect(ping(`${server.url}/99`)).rejects.toThrow("out of range");
    await inRedis(server, (client) => client.hset("loadout:default:format", "version", 2));
    await expect(ping(server.url)).rejects.toMatchObject({ code: "newer-format" });
    expect(await inRedis(server, (client) => client.hgetall("loadout:default:format"))).toEqual({ version: "2" });
    expect(await ping(`${server.url}?prefix=other`)).toBe("PONG");
  });
});
