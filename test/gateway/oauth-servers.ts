import { createHash, randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../support/http.ts";

type Reply = [status: number, body?: unknown, headers?: Record<string, string>];
type Route = (url: URL, body: string, request: IncomingMessage) => Reply | Promise<Reply>;

const serve = (routes: Record<string, Route>) =>
  listen(async (request, response) => {
    const url = new URL(request.url!, "http://127.0.0.1");
    const [status, body, headers] = (await routes[url.pathname]?.(url, await text(request), request)) ?? [404];
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });

/**
 * An MCP server and its authorization server, as strict as real ones get: an exact redirect address, PKCE, `resource`
 * in every request, and refresh tokens that work once. Tests change `faults` as they go.
 */
export async function protectedServer() {
  const faults = {
    lifetime: 3600,
    neededScope: "read",
    metadata: {} as object,
    resourceMetadata: {} as object,
    /** Laid over the query with which the browser comes back. */
    answer: {} as Record<string, string>,
    tokenReply: undefined as Reply | undefined,
    refreshDelay: 0,
    refusesRoot: false,
  };
  const seen = { registrations: 0, refreshes: 0, calls: 0, secrets: [] as string[], revoked: [] as string[] };
  const clients = new Map<string, { redirect: string; secret?: string }>();
  const codes = new Map<string, URLSearchParams>();
  /** The scope of each token that works. */
  const access = new Map<string, string>();
  const refresh = new Map<string, string>();

  function issue(scope: string): Reply {
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    access.set(access_token, scope);
    refresh.set(refresh_token, scope);
    seen.secrets.push(access_token, refresh_token);
    return [200, { access_token, refresh_token, token_type: "Bearer", expires_in: faults.lifetime }];
  }

  const issuer: string = await serve({
    "/.well-known/oauth-authorization-server": () => [
      200,
      {
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        registration_endpoint: `${issuer}/register`,
        revocation_endpoint: `${issuer}/revoke`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        authorization_response_iss_parameter_supported: true,
        ...faults.metadata,
      },
    ],
    "/register": (_, body) => {
      const client = { ...JSON.parse(body), client_id: `client-${(seen.registrations += 1)}` };
      clients.set(client.client_id, { redirect: client.redirect_uris[0] });
      return [201, client];
    },
    "/authorize": ({ searchParams: asked }) => {
      const redirect = clients.get(asked.get("client_id")!)?.redirect;
      if (asked.get("redirect_uri") !== redirect || asked.get("resource") !== url) return [400];
      const code = randomUUID();
      codes.set(code, asked);
      const answer = new URLSearchParams({ code, state: asked.get("state")!, iss: issuer, ...faults.answer });
      return [302, undefined, { location: `${redirect}?${answer}` }];
    },
    "/token": async (_, body, { headers }) => {
      const form = Object.fromEntries(new URLSearchParams(body));
      const [id = "", secret] = headers.authorization
        ? atob(headers.authorization.slice(6)).split(":")
        : [form.client_id];
      if (faults.tokenReply) return faults.tokenReply;
      if (!clients.has(id) || clients.get(id)!.secret !== secret) return [401, { error: "invalid_client" }];
      if (form.resource !== url) return [400, { error: "invalid_target" }];
      if (form.grant_type === "refresh_token") {
        seen.refreshes += 1;
        const scope = refresh.get(form.refresh_token);
        refresh.delete(form.refresh_token);
        await sleep(faults.refreshDelay);
        return scope ? issue(scope) : [400, { error: "invalid_grant", error_description: form.refresh_token }];
      }
      const asked = codes.get(form.code);
      const challenge = createHash("sha256").update(form.code_verifier).digest("base64url");
      const isRight = asked?.get("code_challenge") === challenge && asked.get("redirect_uri") === form.redirect_uri;
      return isRight && codes.delete(form.code) ? issue(asked.get("scope")!) : [400, { error: "invalid_grant" }];
    },
    "/revoke": (_, body) => {
      seen.revoked.push(new URLSearchParams(body).get("token")!);
      return [200];
    },
  });

  const challenge = (fields: string) => ({ "www-authenticate": `Bearer ${fields}` });
  const origin: string = await serve({
    "/": () => [faults.refusesRoot ? 401 : 404],
    "/about": () => [200, { resource: url, authorization_servers: [issuer], ...faults.resourceMetadata }],
    "/mcp": (_, body, { headers, method }) => {
      const scopes = access.get(headers.authorization?.slice(7) ?? "")?.split(" ");
      if (!scopes) return [401, {}, challenge(`resource_metadata="${origin}/about", scope="read"`)];
      if (method !== "POST") return [405];
      const { id, method: asked } = JSON.parse(body);
      if (asked === "tools/call" && !scopes.includes(faults.neededScope))
        return [403, {}, challenge(`error="insufficient_scope", scope="${faults.neededScope}"`)];
      if (asked === "tools/call") seen.calls += 1;
      const serverInfo = { name: "guarded", version: "1" };
      const result = {
        initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo },
        "tools/list": { tools: [{ name: "scopes", inputSchema: { type: "object" } }] },
        "tools/call": { content: [{ type: "text", text: scopes.join(" ") }] },
      }[asked as string];
      const error = result ? undefined : { code: -32601, message: "Method not found" };
      return id === undefined ? [202] : [200, { jsonrpc: "2.0", id, result, error }];
    },
  });
  const url = `${origin}/mcp`;
  return { url, origin, issuer, faults, seen, clients, access, refresh };
}
