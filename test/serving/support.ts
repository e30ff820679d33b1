import { text } from "node:stream/consumers";
import { createToken } from "../../src/server/tokens/manage.ts";
import type { TokenScope } from "../../src/system/grant.ts";
import { skill, UNBOXED } from "../callables/support.ts";
import { type GatewayMachine, RECORD, until } from "../gateway/support.ts";
import { Client, hostOf, PROVIDERS, SETTINGS } from "../proxy/support.ts";
import { Upstream } from "../proxy/upstream.ts";
import { STATE } from "../support/machine.ts";

const MCP_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

/** One session of the legacy era, in plain HTTP. */
export async function mcpSession(client: Client, path = "/mcp") {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const greeted = await client.send(
    path,
    { jsonrpc: "2.0", id: 0, method: "initialize", params },
    { headers: MCP_HEADERS },
  );
  const headers = { ...MCP_HEADERS, "mcp-session-id": greeted.headers["mcp-session-id"] as string };
  let id = 0;
  const post = (method: string, more?: object, by = client) =>
    by.send(path, { jsonrpc: "2.0", id: ++id, method, params: more }, { headers });
  return {
    greeted,
    post,
    /** The stream of notices. Its promise tells whether it was ended or cut. */
    async listen() {
      const response = await client.open(path, undefined, { headers });
      return {
        over: text(response).then(
          () => "ended",
          () => "cut",
        ),
      };
    },
    call: async (name: string, input = {}, _meta?: object) =>
      lastData((await post("tools/call", { name, arguments: input, _meta })).text),
  };
}

export const lastData = (stream: string) => JSON.parse([...stream.matchAll(/^data: (\{.*)$/gm)].at(-1)![1]);

/** Gives the hub a model, `a/m`, and three skills. */
export async function furnish(m: GatewayMachine, entry?: object): Promise<Upstream> {
  const model = await new Upstream().listen();
  m.atEnd(() => model.close());
  m.write({
    [SETTINGS]: `${UNBOXED}prices: { a/m: { input: 1000, output: 1000 } }\n`,
    [PROVIDERS]: JSON.stringify({ a: { type: "openai-compatible", base_url: model.url, max_retries: 0, ...entry } }),
    ...skill(
      "ask",
      "dependencies: [api://a]\ncache: 60",
      `messages = [{"role": "user", "content": "a private prompt"}]
return get_api_client("a").chat.completions.create(model="m", messages=messages).choices[0].message.content`,
    ),
    ...skill("who", "dependencies: [mcp://one]", 'return get_mcp_client("one").call("who", {})["pid"]'),
    ...skill("broken", "", 'raise ValueError("a private prompt")'),
  });
  return model;
}

/** The built daemon on loopback. */
export async function serve(m: GatewayMachine, flags = "", env: Record<string, string> = {}) {
  const { child, done } = m.start(`start --port 0 --no-health ${flags}`.trim(), { env });
  const port = await until(() => (m.has(RECORD) && m.daemon.pid === child.pid ? m.daemon.port : Promise.reject()));
  const origin = `http://127.0.0.1:${port}`;
  const owner = new Client(origin, m.read(`${STATE}/daemon/token`).trim());
  const member = async (name: string, scopes: TokenScope[], expires?: Date) =>
    new Client(origin, (await createToken(hostOf(m, env), name, scopes, expires)).token);
  return { child, done, origin, owner, member };
}
