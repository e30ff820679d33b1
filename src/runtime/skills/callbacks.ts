import * as v from "valibot";
import type { Rendered } from "../../context/types.ts";
import { nameKey } from "../../hub/callables/types.ts";
import { anyMap, check, FieldError, mapOf, seconds, text } from "../../hub/schema.ts";
import { plainMessage } from "../../models/wire/media.ts";
import { inMegabytes, LIMITS } from "../../system/limits.ts";
import { quoteLongIntegers } from "../../system/long-integers.ts";
import { RunError } from "../../system/run-errors.ts";
import type { Run } from "../../system/run.ts";
import { type Fields, isFields, jsonIn } from "../../system/values.ts";
import type { Callbacks, Execution } from "../hosts/types.ts";
import type { Runtime } from "../runtime.ts";
import { textOfResult } from "../services/server-call.ts";
import type { Cache } from "./cache.ts";
import type { Edition } from "./edition.ts";
import { Reach } from "./reach.ts";

/** A skill that renders in a loop must not hold every prompt. A model call is made of the latest few. */
const MOST_PROMPTS_KEPT = 32;

/** What one call of a skill is answered from. */
export interface Answering {
  runtime: Runtime;
  edition: Edition;
  cache: () => Cache;
  callSkill(name: string, input: Fields, run: Run): Promise<unknown>;
}

interface Asking extends Answering {
  run: Run;
  reach: Reach;
  rendered: Rendered[];
}

/** Python's None and an absent key mean the same. */
const optional = <T>(schema: v.GenericSchema<unknown, T>) =>
  v.optional(
    v.pipe(
      v.nullable(schema),
      v.transform((value) => value ?? undefined),
    ),
  );
const name = v.pipe(v.string("text"), v.nonEmpty("a name"));
const key = v.string("text");
const maps = optional(v.array(anyMap, "a list"));

const method =
  <T extends v.ObjectEntries, R>(
    entries: T,
    answer: (params: v.InferOutput<v.ObjectSchema<T, string>>, asking: Asking) => R,
  ) =>
  (params: Fields, asking: Asking) =>
    answer(check(v.object(entries, "given"), params), asking);

const spaceOf = ({ skill }: Edition) => `own ${nameKey(skill.name)} ${skill.site.dir}`;
const isCaching = ({ runtime }: Asking) => runtime.policy().enable_cache;

const METHODS: { [M in keyof Callbacks]: (params: Fields, asking: Asking) => Promise<Callbacks[M][1]> } = {
  "client.open": method(
    { kind: v.picklist(["api", "mcp", "skill"], "api, mcp or skill"), name },
    async (asked, { reach }) => {
      reach[asked.kind](asked.name);
      return {};
    },
  ),
  "api.chat": method({ api: name, request: anyMap }, ({ api, request }, { runtime, edition, run, reach, rendered }) => {
    const { model, temperature, window } = edition.version;
    const options = { model, temperature, window, rendered, providers: reach.providers };
    return runtime.models.chat(reach.api(api), request, run, options);
  }),
  "api.request": method(
    {
      api: name,
      method: optional(name),
      path: optional(v.string("text")),
      params: optional(anyMap),
      headers: optional(mapOf(text)),
      json: optional(v.unknown()),
      text: optional(v.string("text")),
    },
    ({ api, ...request }, { runtime, run, reach }) => runtime.apis.request(reach.api(api), request, run),
  ),
  "mcp.call": method(
    { server: name, tool: name, arguments: optional(anyMap) },
    async (asked, { runtime, run, reach }) => {
      const among = reach.mcp(asked.server);
      return forSkill(await runtime.servers.call(asked.server, asked.tool, asked.arguments ?? {}, run, among));
    },
  ),
  "mcp.tools": method({ server: name }, ({ server }, { runtime, run, reach }) =>
    runtime.servers.tools(server, run, reach.mcp(server)),
  ),
  "skill.call": method({ skill: name, input: optional(anyMap) }, ({ skill, input = {} }, asking) =>
    asking.callSkill(asking.reach.skill(skill), input, asking.run),
  ),
  "prompt.render": method(
    { name, values: optional(anyMap) },
    async (asked, { runtime, edition, run, reach, rendered }) => {
      const { model, window } = edition.version;
      const wishes = { over: { providers: reach.providers }, defaults: { model, window } };
      const prompt = await runtime.prompts.render(asked.name, asked.values ?? {}, run, wishes);
      if (rendered.push(prompt) > MOST_PROMPTS_KEPT) rendered.shift();
      const messages = prompt.messages.map(plainMessage);
      return { text: prompt.text, messages, tokens: prompt.tokens, model: prompt.model };
    },
  ),
  "tokens.count": method(
    { text: optional(v.string("text")), messages: maps, tools: maps, model: optional(name) },
    async (what, { runtime, edition }) => {
      const { tokens, estimated } = await runtime.models.count({ ...what, model: what.model ?? edition.version.model });
      return { tokens, estimated };
    },
  ),
  "cache.get": method({ key }, async (asked, asking) => {
    const json = isCaching(asking) ? await asking.cache().get(spaceOf(asking.edition), asked.key) : undefined;
    return json === undefined ? { found: false } : { found: true, value: JSON.parse(json) as unknown };
  }),
  "cache.set": method({ key, value: v.optional(v.unknown()), ttl: optional(seconds) }, async (asked, asking) => {
    const json = JSON.stringify(asked.value ?? null);
    if (Buffer.byteLength(json) > LIMITS.skillCacheValueBytes)
      throw new RunError("LimitError", `a cached value has at most ${inMegabytes(LIMITS.skillCacheValueBytes)}`);
    const ttl = asked.ttl ?? asking.runtime.policy().cache_ttl;
    if (isCaching(asking)) await asking.cache().set(spaceOf(asking.edition), asked.key, json, ttl);
    return {};
  }),
  "cache.delete": method({ key }, async (asked, { cache, edition }) => {
    await cache().delete(spaceOf(edition), asked.key);
    return {};
  }),
};

/** A tool's result, with its text in one piece and its structured keys on top. Older servers give those as JSON text. */
function forSkill(result: Fields): Fields {
  const text = textOfResult(result);
  const structured = result.structuredContent ?? (text.startsWith("{") && jsonIn(quoteLongIntegers(text)));
  return { ...result, text, ...(isFields(structured) && structured) };
}

/** Answers the requests of one attempt. */
export function callbacksFor(answering: Answering, run: Run): Execution["callback"] {
  const rendered: Rendered[] = [];
  const reach = new Reach(answering.runtime, answering.edition);
  return async (asked, params, signal) => {
    if (!Object.hasOwn(METHODS, asked)) {
      const hint = `The methods are ${Object.keys(METHODS).join(", ")}.`;
      throw new RunError("InvalidInputError", `Loadout has no method "${asked}"`, { hint });
    }
    try {
      const asking = { ...answering, run: { ...run, signal }, reach, rendered };
      return METHODS[asked as keyof Callbacks](check(anyMap, params ?? {}, ["params"]), asking);
    } catch (error) {
      throw error instanceof FieldError ? new RunError("InvalidInputError", `${asked}: ${error.message}`) : error;
    }
  };
}
