import * as v from "valibot";
import { logOut } from "../../../mcp/oauth/logout.ts";
import { remoteServer } from "../../../mcp/oauth/remote-server.ts";
import { checkServer, tryTool } from "../../../runtime/services/try-server.ts";
import { openBrowser } from "../../../system/browser.ts";
import { LoadoutError } from "../../../system/errors.ts";
import { RunError } from "../../../system/run-errors.ts";
import { awaitLogin, beginLogin } from "../../logins.ts";
import * as field from "../fields.ts";
import { route } from "../route.ts";
import { amount, anything, count, flag, listOf, oneOf, shape, text } from "../schema.ts";
import { texts } from "./shapes.ts";

/** Without a type of the runtime's, these would pass for faults of the daemon. */
async function typingFailures<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof LoadoutError) || !["login", "invalid", "unresolved"].includes(error.code)) throw error;
    const { path, hint } = error.details;
    throw new RunError(error.code === "login" ? "MCPError" : "InvalidInputError", error.message, { path, hint });
  }
}

export const MCP_RUNTIME_ROUTES = [
  route({
    id: "checkServer",
    method: "POST",
    path: "/api/mcp/servers/{name}/check",
    summary: "Start a server if need be, and ask whether it is well. It leaves no trace",
    body: v.strictObject({ restart: field.about(field.flag, "Stop it first, so that it lists its tools anew") }),
    reply: shape({
      item: text,
      status: oneOf("ready", "unavailable"),
      "latency_ms?": amount,
      "memory_bytes?": count,
      warnings: texts,
      "problem?": shape({ "path?": text, message: text, "hint?": text }),
      "needs?": oneOf("login", "trust"),
      logged_in: flag,
    }),
    handle: ({ runtime, name, body, run }) => checkServer(runtime, name, run.signal, body.restart),
  }),
  route({
    id: "callServerTool",
    method: "POST",
    path: "/api/mcp/servers/{name}/call",
    summary: "Call one tool, under the hubs' filters and denies. Binary content is left out, and secrets are masked",
    body: v.strictObject({ tool: field.text, arguments: v.optional(field.values) }),
    reply: shape({
      isError: flag,
      content: listOf(shape({ type: text, text })),
      "structuredContent?": anything,
      duration_ms: amount,
    }),
    handle: ({ runtime, name, body, run }) => tryTool(runtime, name, body.tool, body.arguments ?? {}, run.signal),
  }),
  route({
    id: "beginLogin",
    method: "POST",
    path: "/api/mcp/servers/{name}/login",
    summary: "Begin an OAuth login, and give the address that the user has to visit",
    body: v.strictObject({
      browser: field.about(field.flag, "Also ask the system's browser to open it"),
      client_id: field.about(v.pipe(field.text, v.nonEmpty("text")), "For a server that registers no clients"),
      client_secret: v.optional(field.text),
    }),
    reply: shape({ address: text, opened: flag }),
    handle: ({ host, hubs, name, body: { browser, client_id: clientId, client_secret: clientSecret } }) =>
      typingFailures(async () => {
        const address = await beginLogin(host, hubs, name, { clientId, clientSecret });
        return { address, opened: browser === true && openBrowser(host, address) };
      }),
  }),
  route({
    id: "awaitLogin",
    method: "GET",
    path: "/api/mcp/servers/{name}/login",
    summary: "Wait for the end of the login that was begun last. Hanging up gives it up",
    reply: shape({ server: text, issuer: text, scopes: texts }),
    handle: ({ host, hubs, name, run }) =>
      typingFailures(async () => {
        const { issuer, scope } = await awaitLogin(host, hubs, name, run.signal);
        return { server: name, issuer, scopes: scope?.split(" ") ?? [] };
      }),
  }),
  route({
    id: "logOut",
    method: "POST",
    path: "/api/mcp/servers/{name}/logout",
    summary: "Delete a server's login, and ask for its token to be revoked",
    reply: shape({ server: text, loggedOut: flag, revoked: flag }),
    handle: ({ host, hubs, name }) =>
      typingFailures(async () => ({ server: name, ...(await logOut(host, remoteServer(host, name, hubs).url)) })),
  }),
];
