import { maskText } from "../../hub/tokens.ts";
import { exactHash } from "../../system/hash.ts";
import type { RedisLink } from "../../system/redis/link.ts";
import { LUA_PRELUDE } from "../../system/redis/lua.ts";
import { type Breakers, leftAlone, localBreakers, parkedLine } from "../calling/breaker.ts";
import type { Line } from "../calling/line.ts";
import type { Policy } from "../calling/policy.ts";
import { withoutSecrets } from "../endpoint.ts";
import type { FailureKind } from "../failure.ts";
import { namesOf } from "./names.ts";

const LONGEST_MESSAGE = 500;
/** A count of failures that nothing has added to for this long is forgotten. */
const KEPT_MS = 3_600_000;

// These follow `localBreakers` step by step. The keys are the model's and the account's, each `{kind, status, message,
// ends, count}`.
const LOAD = `${LUA_PRELUDE}
local openMs, parkedMs = tonumber(ARGV[1]), tonumber(ARGV[2])
local KINDS = {transient = true, ['rate-limit'] = true, ['out-of-money'] = true}
local function load(key)
  local one = read(key)
  local isWhole = KINDS[one.kind] and type(one.message) == 'string' and within(one.status, 200, 599)
    and within(one.count, 0, 1e9) and within(one.ends, 0, now + math.max(openMs, parkedMs) + 1000)
  return isWhole and one or {ends = 0, count = 0}
end
local function save(key, one)
  redis.call('SET', key, cjson.encode(one), 'PX', math.ceil(math.max(0, one.ends - now) + ${KEPT_MS}))
end
local own = load(KEYS[1])`;

const HOLD = `${LOAD}
for _, one in ipairs({own, load(KEYS[2])}) do
  if one.ends > now then
    return {one.kind, one.status, string.sub(one.message, 1, ${4 * LONGEST_MESSAGE}), math.ceil(one.ends - now), one.count}
  end
end
if own.ends > 0 and own.kind == 'transient' then
  own.ends = now + openMs
  save(KEYS[1], own)
end`;

const ANSWERED = `${LOAD}
redis.call('DEL', KEYS[2])
if own.ends > 0 and own.kind == 'transient' then
  own.ends = 0
  save(KEYS[1], own)
end`;

/** Gives the count of failures if this one has opened the breaker. */
const REPORT = `${LOAD}
local one = {kind = ARGV[3], status = tonumber(ARGV[4]), message = ARGV[5], count = 0}
local delay, failuresToOpen = tonumber(ARGV[6]), tonumber(ARGV[7])
if not (own.kind == 'rate-limit' and own.ends > now) then redis.call('DEL', KEYS[1]) end
if one.kind == 'out-of-money' then
  one.ends = now + parkedMs
  save(KEYS[2], one)
elseif one.kind == 'rate-limit' and delay > 0 then
  one.ends = now + math.min(delay, parkedMs)
  save(KEYS[1], one)
elseif one.kind == 'transient' then
  one.status, one.count = 503, own.count + 1
  one.ends = one.count >= failuresToOpen and now + openMs or 0
  save(KEYS[1], one)
  if one.ends > 0 and own.ends == 0 then return one.count end
end`;

type Held = [kind: FailureKind, status: number, message: string, retryAfterMs: number, count: number];

/** Breakers in Redis. Local ones hear of every attempt too, so that they know something when they have to take over. */
export function sharedBreakers(link: RedisLink, policy: Policy, log: (line: string) => void): Breakers {
  const local = localBreakers(policy, (line) => link.fault && log(line));
  function run(script: string, line: Line, ...more: (string | number)[]) {
    const account = link.key("breaker", namesOf(line).account);
    const keys = [`${account}:${exactHash(line.model)}`, account];
    return link.attempt((client) => client.eval(script, 2, ...keys, policy.openMs, policy.parkedMs, ...more));
  }
  return {
    async hold(line) {
      const held = (await run(HOLD, line)) as Held | null | undefined;
      if (!held) return held === null ? undefined : local.hold(line);
      const [kind, status, last, retryAfterMs, count] = held;
      return { kind, status, message: kind === "transient" ? leftAlone(count, last) : last, retryAfterMs };
    },

    answered(line) {
      local.answered(line);
      void run(ANSWERED, line);
    },

    report(line, failure) {
      local.report(line, failure);
      const { kind = "", status = 0, message = "", retryAfterMs = 0 } = failure ?? {};
      const isKept = ["transient", "rate-limit", "out-of-money"].includes(kind);
      const safe = isKept ? maskText(withoutSecrets(message, line.endpoint)).slice(0, LONGEST_MESSAGE) : "";
      if (kind === "out-of-money" && !link.fault) log(parkedLine(line, message));
      void run(REPORT, line, kind, status, safe, retryAfterMs, policy.failuresToOpen).then(
        (count) => typeof count === "number" && log(`${line.origin} ${leftAlone(count, message)}`),
      );
    },
  };
}
