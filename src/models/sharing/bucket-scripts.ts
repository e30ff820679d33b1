import { LIMITS } from "../../system/limits.ts";
import { LUA_PRELUDE } from "../../system/redis/lua.ts";

// A bucket is `{tokens, at, free}`. Each waiting request has taken its token ahead, so `tokens` goes below zero, and turns
// come in the order of arrival on all machines. `free` lists the times of turns that were given back, the latest first.

const LOAD = `${LUA_PRELUDE}
local each, burst, longest = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local stored, tokens, free = read(KEYS[1]), burst, {}
if within(stored.tokens, -${LIMITS.queuedModelRequests}, math.huge) and within(stored.at, 0, now + longest) then
  tokens = math.min(burst, stored.tokens + math.max(0, now - stored.at) / each)
  for _, at in ipairs(type(stored.free) == 'table' and stored.free or {}) do
    if within(at, now, now - tokens * each + each / 2) then free[#free + 1] = at end
  end
end
local function save()
  local untilFull = math.min((burst - tokens) * each + 1000, 1e11)
  redis.call('SET', KEYS[1], cjson.encode({tokens = tokens, at = now, free = free}), 'PX', math.ceil(untilFull))
end`;

/** Gives the milliseconds until the caller's turn and its time; or, for a full queue, only those until there is room. */
export const TAKE = `${LOAD}
local at = table.remove(free)
if not at then
  local waiting, wait = math.max(0, math.ceil(-tokens)), (1 - tokens) * each
  if wait > longest or waiting >= ${LIMITS.queuedModelRequests} then
    return {math.ceil(math.max(wait - longest, (1 - tokens - waiting) * each))}
  end
  tokens, at = tokens - 1, now + math.max(0, wait)
end
save()
return {math.ceil(at - now), math.floor(at)}`;

/** A turn at the end of the queue becomes a token again. Any other goes to the next request that arrives. */
export const GIVE_BACK = `${LOAD}
local at, place = tonumber(ARGV[4]), 1
if at <= now or tokens >= 0 then return end
while free[place] and free[place] > at do place = place + 1 end
table.insert(free, place, at)
while free[1] and tokens < 0 and free[1] > now - tokens * each - math.max(each / 2, 1) do
  table.remove(free, 1)
  tokens = tokens + 1
end
save()`;
