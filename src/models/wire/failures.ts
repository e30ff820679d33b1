import type { Failure, FailureKind } from "../failure.ts";

/** Each kind as Anthropic's type, OpenAI's type and code, and Gemini's status. Clients branch on these. */
const NAMES: Record<FailureKind, [string, string, string, string]> = {
  transient: ["api_error", "server_error", "server_error", "UNAVAILABLE"],
  "rate-limit": ["rate_limit_error", "rate_limit_error", "rate_limit_exceeded", "RESOURCE_EXHAUSTED"],
  "out-of-money": ["billing_error", "insufficient_quota", "insufficient_quota", "RESOURCE_EXHAUSTED"],
  auth: ["authentication_error", "invalid_request_error", "invalid_api_key", "UNAUTHENTICATED"],
  refused: ["permission_error", "invalid_request_error", "invalid_prompt", "PERMISSION_DENIED"],
  overflow: ["invalid_request_error", "invalid_request_error", "context_length_exceeded", "INVALID_ARGUMENT"],
  "bad-request": ["invalid_request_error", "invalid_request_error", "invalid_request", "INVALID_ARGUMENT"],
  "unknown-model": ["not_found_error", "invalid_request_error", "model_not_found", "NOT_FOUND"],
};

const ANTHROPIC_BY_STATUS: Record<number, string> = {
  403: "permission_error",
  413: "request_too_large",
  503: "overloaded_error",
  504: "timeout_error",
  529: "overloaded_error",
};

/** Some providers say "out of money" with a 429, which every client would retry. 529 is Anthropic's alone. */
export function statusOf({ kind, status }: Failure, has529 = false): number {
  if (kind === "out-of-money") return 402;
  if (kind === "overflow") return 400;
  return status === 529 && !has529 ? 503 : status;
}

/** A client compacts when it reads its own vendor's words for an overflow. */
const worded = ({ kind, message }: Failure, words: string) =>
  kind === "overflow" && !message.includes(words) ? `${words}: ${message}` : message;

export function anthropicError(failure: Failure) {
  const { kind, status } = failure;
  const type = (kind !== "out-of-money" && kind !== "overflow" && ANTHROPIC_BY_STATUS[status]) || NAMES[kind][0];
  return { type: "error", error: { type, message: worded(failure, "prompt is too long") } };
}

export const openAiError = ({ kind, message }: Failure) => ({
  error: { message, type: NAMES[kind][1], param: null, code: NAMES[kind][2] },
});

export function geminiError(failure: Failure) {
  const { kind, retryAfterMs } = failure;
  const message = worded(failure, "The input token count exceeds the maximum");
  const details = retryAfterMs
    ? [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${Math.ceil(retryAfterMs / 1000)}s` }]
    : undefined;
  const status = kind === "auth" && failure.status === 403 ? "PERMISSION_DENIED" : NAMES[kind][3];
  return { error: { code: statusOf(failure), message, status, details } };
}
