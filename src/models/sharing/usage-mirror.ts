import { fstatSync, readSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { attempt } from "../../system/errors.ts";
import { exactHash, valueHash } from "../../system/hash.ts";
import type { Host } from "../../system/host.ts";
import { LIMITS } from "../../system/limits.ts";
import { withLineFile } from "../../system/line-file.ts";
import type { RedisLink } from "../../system/redis/link.ts";
import { LUA_PRELUDE } from "../../system/redis/lua.ts";
import { DAY_MS } from "../../system/units.ts";
import { USAGE_VERSION, usageFileName, usageFileNames, usageFolder } from "../usage-log.ts";

// Each machine's usage files stay the record, and Redis holds a copy of each that only grows. The copy's length says what
// is left to send, so nothing arrives twice, whichever process sends it, and a server that returns empty is filled again.

/** The 30 days that `loadout usage` shows by default, in any time zone, or a whole month. */
export const MIRRORED_DAYS = 35;
const CHUNK_BYTES = 256 * 1024;
const HEAD_BYTES = 16 * 1024;

/** The index is a hash of each copy's `DAY:SOURCE` and size. Its field `cut` names the last day that lacked room. */
const APPEND = `${LUA_PRELUDE}
local index, copy, field, chunk = KEYS[1], KEYS[2], ARGV[1], ARGV[3]
local day, oldestDay, most, ttl = string.sub(field, 1, 10), ARGV[4], tonumber(ARGV[5]), ARGV[6]
expect(index, 'hash')
expect(copy, 'string')
local length = redis.call('STRLEN', copy)
if length > 0 then redis.call('HSET', index, field, length) end
if length ~= tonumber(ARGV[2]) or chunk == '' then return length end
local entries, names, sizes, total = redis.call('HGETALL', index), {}, {}, #chunk
for at = 1, #entries, 2 do
  local name, size = entries[at], tonumber(entries[at + 1])
  if name ~= 'cut' then
    names[#names + 1], sizes[name] = name, within(size, 0, most) and size or 0
    total = total + sizes[name]
  end
end
table.sort(names)
local function cut(at)
  if at > (redis.call('HGET', index, 'cut') or '') then redis.call('HSET', index, 'cut', at) end
end
for _, name in ipairs(names) do
  local its = string.sub(name, 1, 10)
  if its >= day or (its >= oldestDay and total <= most) then break end
  if its >= oldestDay then cut(its) end
  redis.call('DEL', index .. ':' .. name)
  redis.call('HDEL', index, name)
  total = total - sizes[name]
end
if total > most then
  cut(day)
  length = -1
else
  length = redis.call('APPEND', copy, chunk)
  redis.call('PEXPIRE', copy, ttl)
  redis.call('HSET', index, field, length)
end
redis.call('PEXPIRE', index, ${(MIRRORED_DAYS + 1) * DAY_MS})
return length`;

function partOf(path: string, start: number, most: number): { bytes: Buffer; size: number } {
  return withLineFile(path, "r", USAGE_VERSION, (file) => {
    const bytes = Buffer.allocUnsafe(most);
    return { bytes: bytes.subarray(0, readSync(file, bytes, 0, most, start)), size: fstatSync(file).size };
  });
}

export interface Mirrored {
  path: string;
  day: string;
  /** Its name in the index. It is another for a file that was deleted and begun again. */
  field: string;
  size: number;
}

/** This machine's files of today and that many days before, the newest first. */
export function mirroredFiles(host: Host, days: number): Mirrored[] {
  const folder = usageFolder(host);
  const oldest = usageFileName(Date.now() - days * DAY_MS);
  return usageFileNames(host)
    .filter((name) => name >= oldest)
    .sort()
    .reverse()
    .flatMap((name) => {
      const [path, day] = [join(folder, name), name.slice(0, 10)];
      const head = attempt([], path, () => partOf(path, 0, HEAD_BYTES));
      const end = head?.bytes.indexOf("\n") ?? -1;
      if (!head || (end < 0 && head.size < HEAD_BYTES)) return [];
      const source = valueHash([hostname(), folder, exactHash(head.bytes.subarray(0, end))]);
      return { path, day, field: `${day}:${source}`, size: head.size };
    });
}

/** Sends what Redis lacks of one file, as far as there is room and `goesOn` says so. */
export async function mirror(
  link: RedisLink,
  { path, day, field, size }: Mirrored,
  goesOn: () => boolean,
  mostBytes = LIMITS.sharedUsageBytes,
): Promise<void> {
  const oldestDay = usageFileName(Date.now() - MIRRORED_DAYS * DAY_MS).slice(0, 10);
  const ttl = Date.parse(day) + (MIRRORED_DAYS + 1) * DAY_MS - Date.now();
  const keys = [link.key("usage"), link.key("usage", field)];
  const append = (start: number, chunk: Buffer | "") =>
    link.use((client) => client.eval(APPEND, 2, ...keys, field, start, chunk, oldestDay, mostBytes, ttl));
  for (let length = ttl > 0 ? Number(await append(0, "")) : -1; length >= 0 && length < size && goesOn();) {
    const { bytes } = partOf(path, length, Math.min(CHUNK_BYTES, size - length));
    length = bytes.length > 0 ? Number(await append(length, bytes)) : -1;
  }
}
