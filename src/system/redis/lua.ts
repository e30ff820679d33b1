/**
 * The start of a script. `now` is in milliseconds by the server's clock, so that the machines' clocks need not agree.
 * `read` gives a key's JSON object, or an empty one for whatever else is there. `within` is false for all but a number.
 */
export const LUA_PRELUDE = `
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
local function read(key)
  local ok, value = pcall(cjson.decode, redis.pcall('GET', key))
  return ok and type(value) == 'table' and value or {}
end
local function within(value, least, most)
  return type(value) == 'number' and value >= least and value <= most
end
local function expect(key, kind)
  if redis.call('TYPE', key).ok ~= kind then redis.call('DEL', key) end
end`;
