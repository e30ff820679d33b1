import type { IncomingMessage } from "node:http";
import { unescape } from "node:querystring";
import type { Format } from "../../hub/providers.ts";
import { asToolId } from "../../hub/tool-rows.ts";
import type { Route } from "../../models/proxy/incoming.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";

const ADDRESS = /^(?:\/for\/([^/?]{1,64}))?\/(v1|v1beta)(\/[^?]*?)\/?(?:\?(.*))?$/;
const MODELS = /^\/models(?:\/(.+?)(?::(generateContent|streamGenerateContent|countTokens))?)?$/;
const POSTS = new Map<string, [Format, Route["action"]]>([
  ["/messages", ["anthropic", "generate"]],
  ["/messages/count_tokens", ["anthropic", "count"]],
  ["/chat/completions", ["openai-compatible", "generate"]],
  ["/responses", ["openai-responses", "generate"]],
]);

/** For a caller whose base URL has `/v1` once too often, or not at all. */
export const MODEL_ROUTES =
  "Models are served at POST /v1/messages, /v1/chat/completions, /v1/responses and /v1beta/models/MODEL:generateContent";

export interface ModelAddress {
  /** Whose format an error should have. */
  format: Format;
  /** None where the proxy has no such route. */
  route?: Route;
  /** Gemini's callers may give the token as `?key=`. */
  key: string | null;
}

/** None for an address that is not the proxy's concern. */
export function modelAddress({ url = "", method, headers }: IncomingMessage): ModelAddress | undefined {
  const [, named, version, path, search] = ADDRESS.exec(url) ?? [];
  if (path === undefined) return undefined;
  const tool = named && (BUILT_IN.resolve(unescape(named)) ?? asToolId(unescape(named)));
  const params = new URLSearchParams(search);
  const [key, alt] = [params.get("key"), params.get("alt")];
  for (const name of ["key", "alt"]) params.delete(name);
  const query = params.toString();

  const [known, action] = (version === "v1" && POSTS.get(path)) || [];
  if (known)
    return {
      format: known,
      key,
      route: method === "POST" ? { format: known, action: action!, tool, query } : undefined,
    };
  const [isModels, name, verb] = MODELS.exec(unescape(path)) ?? [];
  const isGemini = version === "v1beta" || verb !== undefined || "x-goog-api-key" in headers;
  const format = isGemini ? "gemini" : "anthropic-version" in headers ? "anthropic" : "openai-compatible";
  if (!isModels || method !== (verb ? "POST" : "GET")) return { format, key };
  const route: Route = {
    format,
    action: verb === undefined ? "list" : verb === "countTokens" ? "count" : "generate",
    tool,
    model: name,
    stream: verb === "streamGenerateContent",
    asList: alt !== "sse",
    query,
  };
  return { format, key, route };
}
