import * as v from "valibot";
import { shellWords } from "../../system/shell-words.ts";
import { isFields } from "../../system/values.ts";
import { share } from "../canary.ts";
import { anyMap, flag, list, mapOf, number, oneOf, ours, seconds, text, tokenCount } from "../schema.ts";
import { SKILL_TYPES } from "./types.ts";

/** A timer of Node's takes no more. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

function between(least: number, most: number, unit = "") {
  const expected = `a whole number${unit} from ${least} to ${most}`;
  return v.pipe(number(expected), v.integer(expected), v.minValue(least, expected), v.maxValue(most, expected));
}

const plain = v.pipe(text, v.excludes("\0", "text without a NUL character"));
const word = v.pipe(plain, v.trim(), v.nonEmpty("text that is not empty"));

/** Not `list`, since a path may hold a comma. */
const paths = v.pipe(
  v.unknown(),
  v.transform((value) => [value].flat()),
  v.array(word),
);

const COMMAND = 'a list, such as ["sh", "run.sh"]';
const command = v.pipe(
  v.unknown(),
  v.transform((value) => (typeof value === "string" ? shellWords(value).words : value)),
  v.array(plain, COMMAND),
  v.check(([program]) => Boolean(program), COMMAND),
);

const HOST = "a host name such as example.com, *.example.com or localhost:8080";
const hosts = v.pipe(
  list,
  v.array(v.pipe(v.string(), v.regex(/^(?:\*|(?:\*\.)?[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?$/i, HOST), v.toLowerCase())),
);

const input = v.pipe(
  anyMap,
  v.looseObject({
    type: v.optional(v.literal("object", "object, since a skill takes named arguments"), "object"),
    properties: v.optional(mapOf(v.nullish(v.union([anyMap, v.boolean()], "a schema, such as { type: string }"), {}))),
    required: v.optional(v.array(v.string("a name"), "a list of names")),
  }),
);

const CACHE = "true, false or a number of seconds";
const cache = v.pipe(
  v.unknown(),
  v.transform((value) => (isFields(value) && Object.keys(value).join() === "ttl" ? value.ttl : value)),
  v.union([flag, seconds], CACHE),
);

/** What a canary may override. */
const OF_A_VERSION = {
  type: oneOf(SKILL_TYPES),
  module: word,
  class: word,
  command,
  python: word,
  version: word,
  dependencies: list,
  input,
  permissions: ours({ read: paths, write: paths, network: hosts }),
  env: v.pipe(
    anyMap,
    v.record(v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/, "a variable's name")), v.nullish(plain, "")),
  ),
  config: anyMap,
  timeout: between(1, LONGEST_TIMEOUT_MS, " of milliseconds"),
  requires: ours({ commands: list, paths }),
  retries: between(0, 10),
  concurrency: between(1, 64),
  cache,
  model: word,
  temperature: number("a number"),
  context_window: tokenCount,
  examples: v.array(anyMap, "a list of inputs"),
};

const OF_A_SKILL = {
  ...OF_A_VERSION,
  description: text,
  tags: list,
  serve: flag,
  canary: ours({ weight: share, ...OF_A_VERSION }),
};

export const declaration = ours(OF_A_SKILL);
export type Stated = v.InferOutput<typeof declaration>;
