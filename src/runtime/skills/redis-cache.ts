import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { exactHash } from "../../system/hash.ts";
import { LIMITS } from "../../system/limits.ts";
import type { RedisLink } from "../../system/redis/link.ts";
import { LUA_PRELUDE } from "../../system/redis/lua.ts";
import { DAY_MS } from "../../system/units.ts";
import type { Cache } from "./cache.ts";

const LONGEST_MS = 7 * DAY_MS;
const MOST_OUTDATED = 10_000;
const [IV_BYTES, TAG_BYTES] = [12, 16];

// The index orders the entries by age. The sizes, with their `total`, are a hash beside it.
const FORGET = `${LUA_PRELUDE}
local index, sizes = KEYS[1], KEYS[1] .. '-sizes'
expect(index, 'zset')
expect(sizes, 'hash')
local total = redis.call('EXISTS', index) == 1 and tonumber(redis.call('HGET', sizes, 'total')) or 0
local function forget(id)
  total = math.max(0, total - (tonumber(redis.call('HGET', sizes, id)) or 0))
  redis.call('DEL', index .. ':' .. id)
  redis.call('ZREM', index, id)
  redis.call('HDEL', sizes, id)
end
local function finish()
  redis.call('HSET', sizes, 'total', total)
  for _, key in ipairs({index, sizes}) do redis.call('PEXPIRE', key, ${LONGEST_MS}) end
  return 1
end`;

const DELETE = `${FORGET}
for _, id in ipairs(ARGV) do forget(id) end
return finish()`;

const SET = `${FORGET}
local id, value, mostEntries, mostBytes = ARGV[1], ARGV[2], tonumber(ARGV[4]), tonumber(ARGV[5])
redis.call('SET', index .. ':' .. id, value, 'PX', ARGV[3])
total = total + #value - (tonumber(redis.call('HGET', sizes, id)) or 0)
redis.call('HSET', sizes, id, #value)
redis.call('ZADD', index, time[1] .. string.format('%06d', time[2]), id)
while total > mostBytes or redis.call('ZCARD', index) > mostEntries do
  local oldest = redis.call('ZRANGE', index, 0, 0)[1]
  if oldest then forget(oldest) else total = 0 end
end
return finish()`;

/** A skill may cache a token. Only one who knows an entry's name, which covers the skill's own secrets, can read it. */
const cipherKey = (name: string) => hash("sha256", `cipher ${name}`, "buffer");

function sealed(name: string, json: string): Buffer {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv("aes-256-gcm", cipherKey(name), iv);
  return Buffer.concat([iv, cipher.update(json), cipher.final(), cipher.getAuthTag()]);
}

/** None if it is damaged. */
function unsealed(name: string, bytes: Buffer): string | undefined {
  try {
    const decipher = createDecipheriv("aes-256-gcm", cipherKey(name), bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}

/** Skills' cached values in Redis, under one bound for all. What Redis cannot take goes to the `local` cache. */
export class RedisCache {
  readonly #link: RedisLink;
  readonly #local: Cache;
  readonly #most: { entries: number; bytes: number };
  /** Entries that were set or deleted during an outage, of which Redis may still have an older value. */
  readonly #outdated = new Set<string>();

  constructor(
    link: RedisLink,
    local: Cache,
    most = { entries: LIMITS.sharedCacheEntries, bytes: LIMITS.sharedCacheBytes },
  ) {
    [this.#link, this.#local, this.#most] = [link, local, most];
    link.watch((fault) => {
      if (!fault && this.#outdated.size > 0) void this.#forget([...this.#outdated]);
    });
  }

  #run(script: string, args: (string | number | Buffer)[]) {
    return this.#link.attempt((client) => client.eval(script, 1, this.#link.key("cache"), ...args));
  }

  async #forget(ids: string[]): Promise<void> {
    const isDone = await this.#run(DELETE, ids);
    for (const id of ids) {
      if (isDone) this.#outdated.delete(id);
      else if (this.#outdated.size < MOST_OUTDATED) this.#outdated.add(id);
    }
  }

  /** `nameOf` gives the name by which all machines know what the local cache has under a key. */
  view(nameOf: (key: string) => string): Cache {
    const [link, local, most] = [this.#link, this.#local, this.#most];
    return {
      get: async (space, key) => {
        const name = nameOf(key);
        const bytes = await link.attempt((client) => client.getBuffer(link.key("cache", exactHash(name))));
        return (bytes && unsealed(name, bytes)) ?? local.get(space, key);
      },
      set: async (space, key, json, seconds) => {
        const name = nameOf(key);
        const ms = Math.min(Math.ceil(seconds * 1000), LONGEST_MS);
        const fits = ms > 0 && Buffer.byteLength(json) <= LIMITS.sharedCacheValueBytes;
        if (fits && (await this.#run(SET, [exactHash(name), sealed(name, json), ms, most.entries, most.bytes])))
          return local.delete(space, key);
        await Promise.all([this.#forget([exactHash(name)]), local.set(space, key, json, seconds)]);
      },
      delete: async (space, key) => {
        await Promise.all([this.#forget([exactHash(nameOf(key))]), local.delete(space, key)]);
      },
    };
  }
}
