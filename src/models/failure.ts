import { isFields, valueAt } from "../system/values.ts";

export type FailureKind =
  | "transient"
  | "rate-limit"
  | "out-of-money"
  | "auth"
  | "refused"
  | "overflow"
  | "bad-request"
  | "unknown-model";

/** What went wrong with a model call, in no provider's format. */
export interface Failure {
  kind: FailureKind;
  status: number;
  message: string;
  retryAfterMs?: number;
}

const MONEY_CODES =
  /\b(?:insufficient_(?:quota|balance)|credit_balance_exhausted|\w+_(?:spend|usage)_limit_(?:exceeded|reached)|billing_(?:error|not_active|hard_limit_reached)|exceeded_current_quota_error|arrearage)\b/i;
// Not "quota" or "billing" alone: Gemini's throttling says "check your plan and billing details".
const MONEY_WORDS =
  /credit balance is too low|insufficient (?:account )?(?:balance|credits?|funds)|spend(?:ing)? (?:limit|cap)|specified (?:workspace )?API usage limits|enable billing|余额不足/i;
const OVERFLOW = new RegExp(
  [
    "context_length_exceeded|exceed_context_size|(?:prompt|input) (?:is )?too long|maximum (?:context|prompt) length",
    "exceeds? (?:the )?(?:available |model's )?context (?:window|limit|size)|(?:longer|greater) than the.{1,9}context length",
    // Gemini, Kimi, MiniMax
    "input token count.*exceeds the maximum|exceeded model token limit|context window exceeds limit",
    // Alibaba, Z.ai, Groq
    "range of input length should be|prompt exceeds max length|prompt 超长|reduce the length of the messages",
  ].join("|"),
  "is",
);
const BAD_KEY = /API_KEY_INVALID|API key (?:not valid|expired)/i;
const MODERATION = /moderation|guardrail|flagged|content[_ ](?:policy|filter)/i;
const REGION = /FAILED_PRECONDITION/;

/** An error inside a stream has a name where a response has a status. */
const STATUS_BY_NAME: [RegExp, number][] = [
  [/rate_limit|slow_down|RESOURCE_EXHAUSTED/i, 429],
  [/overloaded_error/, 529],
  [/server_is_overloaded|UNAVAILABLE/, 503],
  [/authentication_error|invalid_api_key|UNAUTHENTICATED/, 401],
  [/permission_error|PERMISSION_DENIED/, 403],
  [/not_found/i, 404],
  [/request_too_large/, 413],
  [/timeout_error/, 504],
  [/billing_error/, 402],
  [/insufficient_quota/, 429],
  [/invalid_(?:request|prompt|argument)|context_length_exceeded|FAILED_PRECONDITION/i, 400],
];

const LONGEST_SEARCHED = 8000;
/** Gemini states a delay of seconds even for a quota that lasts until the next day. */
const DAILY_QUOTA_DELAY = "600s";

const texts = (...values: unknown[]) => values.filter((value): value is string => typeof value === "string");

function partsOf(body: unknown) {
  // Gemini wraps the error of a stream in a list.
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const error = valueAt(outer, ["error"]) ?? valueAt(outer, ["response", "error"]) ?? outer;
  const at = (...path: string[]) => valueAt(error, path);
  const details = [at("details")].flat().filter(isFields);
  const stated = texts(error, at("message"), at("detail"), at("msg")).find(Boolean);
  // OpenRouter's own message says only that the provider behind it failed.
  const message = texts(stated ?? (body === "" ? "" : JSON.stringify(body)), at("metadata", "raw")).join(": ");
  const names = texts(at("code"), at("type"), at("status"), ...details.flatMap((one) => [one.error_code, one.reason]));
  return { at, details, message: message.trim(), names: names.join(" ") };
}

function statusInStream(code: unknown, names: string): number {
  if (Number.isInteger(Number(code)) && Number(code) >= 400 && Number(code) <= 599) return Number(code);
  return STATUS_BY_NAME.find(([name]) => name.test(names))?.[1] ?? 502;
}

function delayOf(headers: Record<string, unknown>, inBody: string | undefined): number | undefined {
  const [exact, usual] = [headers["retry-after-ms"], headers["retry-after"]].map((value) => texts(value)[0] || "x");
  const delays = [
    Number(exact),
    Number(usual) * 1000,
    Date.parse(usual!) - Date.now(),
    parseFloat(inBody ?? "") * 1000,
  ];
  const delay = delays.find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(0, Math.ceil(delay));
}

function kindOf(status: number, names: string, message: string): FailureKind {
  const all = `${names} ${message.slice(0, LONGEST_SEARCHED)}`;
  if (status === 402 || (status < 500 && (MONEY_CODES.test(names) || MONEY_WORDS.test(all)))) return "out-of-money";
  // Before the wording, since some throttling messages speak of too many tokens.
  if (status === 429) return "rate-limit";
  if (OVERFLOW.test(all)) return "overflow";
  if (status === 403 && MODERATION.test(all)) return "refused";
  if ([401, 403, 407].includes(status) || (status === 400 && (BAD_KEY.test(all) || REGION.test(names)))) return "auth";
  if (status === 404 || /model_not_found/.test(names)) return "unknown-model";
  return status === 408 || status === 409 || status >= 500 ? "transient" : "bad-request";
}

/** A provider's error, by its status and its parsed body. One that comes inside a stream has the status 200. */
export function classify(sent: number, body: unknown, headers: Record<string, unknown> = {}): Failure {
  const { at, details, message, names } = partsOf(body);
  const status = sent === 200 ? statusInStream(at("code"), names) : sent;
  const isInFlight = status === 402 && at("metadata", "limit_source") === "openrouter_in_flight_budget";
  const kind = isInFlight ? "rate-limit" : kindOf(status, names, message);
  const quotas = details.flatMap((one) => [one.violations].flat().map((broken) => valueAt(broken, ["quotaId"])));
  const isDaily = texts(...quotas).some((quota) => quota.includes("PerDay"));
  const retryAfterMs = delayOf(
    headers,
    isDaily ? DAILY_QUOTA_DELAY : texts(...details.map((one) => one.retryDelay))[0],
  );
  return {
    kind,
    status: isInFlight ? 429 : kind === "overflow" ? 400 : status,
    message: message || `status ${status}`,
    ...(retryAfterMs !== undefined && kind !== "out-of-money" && { retryAfterMs }),
  };
}
