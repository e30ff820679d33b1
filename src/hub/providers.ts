import * as v from "valibot";
import { asMap, defined, nonEmpty } from "../system/values.ts";
import { parseReferences, type Piece, writeReferences } from "./references.ts";
import { check, FieldError, type KeyPath, list, number, oneOf, ours, text, textMap } from "./schema.ts";
import { MASK, maskPlainTokens } from "./tokens.ts";

/** The wire formats that models are called in. */
export const FORMATS = ["openai-compatible", "openai-responses", "anthropic", "gemini"] as const;
export type Format = (typeof FORMATS)[number];
/** `http` is any other API that takes a key. */
export const PROVIDER_TYPES = [...FORMATS, "http"] as const;

export const DEFAULT_RETRIES = 2;

/** An entry of `api/*.yaml`, under the file's own keys. Its strings may hold references. */
export type Connection = {
  type: (typeof PROVIDER_TYPES)[number];
  base_url: string;
  api_key?: string;
  /** How the key is sent, where that is not the format's own way: `bearer`, or a header's name. */
  auth?: string;
  headers?: Record<string, string>;
  /** Milliseconds that the provider may be silent. */
  timeout?: number;
  max_retries?: number;
  rate_limit?: { rpm: number; burst?: number };
};

const BEHAVIOUR =
  /^(?:(?:default_?)?models?|temperature|top_?[pk]|max_?(?:output_?)?tokens|system(?:_?prompt)?|stop|seed|reasoning(?:_?effort)?|\w+_penalty)$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

const atLeast = (least: number, expected: string) =>
  v.pipe(number(expected), v.finite(expected), v.minValue(least, expected), v.maxValue(2 ** 31 - 1, expected));
const whole = (least: number) => {
  const expected = `a whole number, ${least} or more`;
  return v.pipe(atLeast(least, expected), v.integer(expected));
};

const schema = ours({
  type: oneOf(PROVIDER_TYPES),
  base_url: text,
  api_key: text,
  auth: v.pipe(text, v.regex(HEADER_NAME, "bearer, or the name of a header")),
  headers: textMap,
  timeout: atLeast(1, "a number of milliseconds"),
  max_retries: whole(0),
  rate_limit: ours({ rpm: atLeast(0.001, "a number of requests a minute, above 0"), burst: whole(1) }),
  description: text,
  tags: list,
});

/** A name stands before the slash in `provider/model`, and in tools' configs. */
function checkName(name: string): void {
  if (/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u.test(name)) return;
  const hint = "Use up to 64 letters, digits, -, _ and dots.";
  throw new FieldError([name], `${JSON.stringify(name)} cannot be the name of a provider`, hint);
}

function refuseBehaviour(raw: unknown, at: KeyPath): void {
  const key = Object.keys(asMap(raw)).find((name) => BEHAVIOUR.test(name));
  if (key === undefined) return;
  const hint = /model/i.test(key)
    ? `Name it as ${at.at(-1)}/MODEL: in \`loadout provider use\`, under \`models\` in loadout.yaml, in a prompt's declaration or in a skill.`
    : "It belongs in a prompt's declaration (prompts/*.yaml) or in a skill.";
  throw new FieldError([...at, key], `${key} is behaviour, and api/ holds only how to connect`, hint);
}

/** Why this cannot be a provider's address. It never quotes the address, which may hold a key. */
export function addressFault(address: string): string | undefined {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return "should be an address that starts with http:// or https://";
  return url.username || url.password ? "cannot hold a name and password; use api_key or headers" : undefined;
}

export function readProvider(name: string, raw: unknown) {
  const at = [name];
  checkName(name);
  refuseBehaviour(raw, at);
  const { type, base_url, rate_limit, headers, description = "", tags = [], ...rest } = check(schema, raw, at);
  if (!type) throw new FieldError(at, `${name} needs a type`, `Use one of: ${PROVIDER_TYPES.join(", ")}.`);
  if (!base_url) throw new FieldError(at, `${name} needs a base_url`);
  const fault = parseReferences(base_url).every(({ kind }) => kind === "text") && addressFault(base_url);
  if (fault) throw new FieldError([...at, "base_url"], `base_url ${fault}`);
  const misnamed = Object.keys(headers ?? {}).find((header) => !HEADER_NAME.test(header));
  if (misnamed !== undefined)
    throw new FieldError([...at, "headers", misnamed], `${JSON.stringify(misnamed)} cannot be the name of a header`);
  const { rpm, burst } = rate_limit ?? {};
  if (rpm === undefined && burst !== undefined) throw new FieldError([...at, "rate_limit"], "rate_limit needs an rpm");
  const connection: Connection = defined({
    type,
    base_url,
    ...rest,
    api_key: rest.api_key || undefined,
    headers: nonEmpty(headers),
    rate_limit: rpm === undefined ? undefined : defined({ rpm, burst }),
  });
  return { connection, description, tags };
}

/** Only the references stay. */
function withTextMasked(typed: string): string {
  const pieces = parseReferences(typed).map((piece): Piece => {
    if (piece.kind === "text") return { kind: "text", text: MASK };
    return piece.kind === "env" && piece.fallback ? { ...piece, fallback: MASK } : piece;
  });
  return writeReferences(pieces);
}

/** Fit to print. Whatever is typed out in `api_key` is a key, however short. */
export function shownConnection(connection: Connection): Connection {
  const shown = maskPlainTokens(connection);
  return connection.api_key === undefined ? shown : { ...shown, api_key: withTextMasked(connection.api_key) };
}

/** Any value in an address's query may be a key, whatever it is called. */
export const QUERY_VALUE = /(?<=[?&][^=&]{0,200}=)[^&]+/g;

export const shownAddress = (address: string) => maskPlainTokens(address).replace(QUERY_VALUE, withTextMasked);
