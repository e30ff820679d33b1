import { LUA_PRELUDE } from "../../system/redis/lua.ts";

// Each script gets the prefix of all keys as KEYS[1]. Below it are:
//   run:ID     a hash of `revision`, `record`, `status`, `bytes`, `written` and, until the end, `request`
//   events:ID  a list
//   open       the ids that have not ended, scored by their time
//   ended      a list of "ID REVISION BYTES TIME", the oldest first
//   totals     a hash with a count for each status, `open-bytes` and `ended-bytes`
//   newest, newest:TOKEN   lists of the latest ids
//   jobs:…     BullMQ's

const PREAMBLE = `${LUA_PRELUDE}
local p, call = KEYS[1], redis.call
local totals = p .. "totals"
local function total(name) return tonumber(call("HGET", totals, name) or 0) end
`;

export const CREATE = `${PREAMBLE}
local id, token, revision, bytes, record, request, event, mostRuns, mostBytes, listed, keptMs = unpack(ARGV)
if call("EXISTS", p .. "run:" .. id) == 1 then return "known" end
if total("queued") >= tonumber(mostRuns) or total("open-bytes") >= tonumber(mostBytes) then return "full" end
call("HSET", p .. "run:" .. id, "revision", revision, "record", record, "status", "queued", "bytes", bytes, "request", request)
call("DEL", p .. "events:" .. id)
call("RPUSH", p .. "events:" .. id, event)
call("ZADD", p .. "open", now, id)
call("HINCRBY", totals, "queued", 1)
call("HINCRBY", totals, "open-bytes", bytes)
for _, list in ipairs({ p .. "newest", p .. "newest:" .. token }) do
  call("LPUSH", list, id)
  call("LTRIM", list, 0, listed - 1)
  call("PEXPIRE", list, keptMs)
end
return "made"`;

/** The fence: of two writers that start from one revision, only the first is heard. */
export const SWAP = `${PREAMBLE}
local id, expected, revision, status, bytes, mostRuns, mostBytes, keptMs, record = unpack(ARGV, 1, 9)
local run, events = p .. "run:" .. id, p .. "events:" .. id
local found, was, wasBytes = unpack(call("HMGET", run, "revision", "status", "bytes"))
if found ~= expected then return 0 end
local hasEnded = status ~= "queued" and status ~= "running"
call("HSET", run, "revision", revision, "record", record, "status", status, "bytes", bytes, "written", now)
for at = 10, #ARGV do call("RPUSH", events, ARGV[at]) end
if status ~= was then
  call("HINCRBY", totals, was, -1)
  call("HINCRBY", totals, status, 1)
end
call("HINCRBY", totals, "open-bytes", (hasEnded and 0 or bytes) - wasBytes)
call("PUBLISH", p .. "changes", id .. " " .. revision)
if not hasEnded then return 1 end

call("HDEL", run, "request")
call("ZREM", p .. "open", id)
call("PEXPIRE", run, keptMs)
call("PEXPIRE", events, keptMs)
call("HINCRBY", totals, "ended-bytes", bytes)
local count = call("RPUSH", p .. "ended", string.format("%s %s %s %.0f", id, revision, bytes, now))
while count > 1 do
  local old, oldRevision, oldBytes, oldTime = string.match(call("LINDEX", p .. "ended", 0), "(%S+) (%S+) (%d+) (%d+)")
  if count <= tonumber(mostRuns) and total("ended-bytes") <= tonumber(mostBytes) and oldTime + keptMs > now then break end
  -- The id of an expired run may have been made again from its idempotency key.
  if call("HGET", p .. "run:" .. old, "revision") == oldRevision then call("DEL", p .. "run:" .. old, p .. "events:" .. old) end
  call("LPOP", p .. "ended")
  call("HINCRBY", totals, "ended-bytes", 0 - oldBytes)
  count = count - 1
end
return 1`;

/** The milliseconds since a run was last written. */
export const SILENCE = `${PREAMBLE}
return now - (call("HGET", p .. "run:" .. ARGV[1], "written") or 0)`;

/** The runs that have not ended and have no job. Only one worker looks in each period. */
export const JOBLESS = `${PREAMBLE}
local jobs, periodMs = unpack(ARGV)
local jobless = {}
if not call("SET", p .. "swept", 1, "NX", "PX", periodMs) then return jobless end
for _, id in ipairs(call("ZRANGE", p .. "open", 0, -1)) do
  if call("EXISTS", jobs .. id) == 0 then
    if call("EXISTS", p .. "run:" .. id) == 1 then table.insert(jobless, id) else call("ZREM", p .. "open", id) end
  end
end
return jobless`;
