import * as v from "valibot";
import { exposureCosts } from "../../../cost/bill/exposure-costs.ts";
import { exposureOf, EXPOSURES } from "../../../hub/exposure.ts";
import { addServers } from "../../../library/servers/add-server.ts";
import { blockersOf, exposeServer } from "../../../library/servers/expose.ts";
import { heldServer, unfilteredIn } from "../../../library/servers/held.ts";
import { listServers, servedHere } from "../../../library/servers/list.ts";
import { LOCKS, serverTools, switchTools } from "../../../library/servers/tools.ts";
import { type Given, wishesOf } from "../../../library/servers/wishes.ts";
import { withRun } from "../../../sync/run/transaction.ts";
import { LoadoutError } from "../../../system/errors.ts";
import { LogReader } from "../../log-reader.ts";
import * as field from "../fields.ts";
import { hubRoute } from "../route.ts";
import { amount, count, flag, listOf, map, oneOf, shape, text } from "../schema.ts";
import { problems } from "../shapes.ts";
import { conflicts, PROBLEMS, scope, texts } from "./shapes.ts";

const expose = oneOf(...EXPOSURES);
const lines = field.texts;
const LOG_LINES = { usual: 200, most: 5000 };

function givenIn({ name, command, url, json }: Partial<Record<"name" | "command" | "url" | "json", string>>): Given {
  if ([command, url, json].filter((one) => one?.trim()).length !== 1)
    throw new LoadoutError("usage", "give one of command, url and json");
  if (url && !/^https?:\/\//i.test(url)) throw new LoadoutError("usage", "a URL starts with http:// or https://");
  return { name, ...(url ? { url } : json?.trim() ? { json } : { command: [command!] }) };
}

/** None of these starts a server. */
export const MCP_ROUTES = [
  hubRoute({
    id: "listServers",
    method: "GET",
    path: "/api/mcp/servers",
    lane: "read",
    summary: "The hubs' MCP servers, and those that are not on here. A revision changes with how a server is started",
    reply: shape({
      servers: listOf(
        shape({
          name: text,
          scope,
          path: text,
          description: text,
          runs: text,
          expose,
          trusted: flag,
          takes_login: flag,
          revision: text,
        }),
      ),
      withheld: listOf(shape({ name: text, reason: text })),
      errors: problems,
    }),
    handle: ({ host, hubs }) => listServers(host, hubs),
  }),
  hubRoute({
    id: "addServer",
    method: "POST",
    path: "/api/mcp/servers",
    lane: "write",
    summary: "Add a server, as `mcp add` does. Its tokens go to the secret store",
    body: v.strictObject({
      name: v.optional(field.text),
      command: field.about(field.text, "A command line"),
      url: v.optional(field.text),
      json: field.about(field.text, "As a README has it"),
      env: field.about(lines, "Each NAME=VALUE"),
      header: field.about(lines, "Each Name: value"),
      description: v.optional(field.text),
    }),
    reply: shape({
      added: listOf(shape({ item: text, name: text, scope, path: text, runs: text, secrets: texts })),
      ...PROBLEMS,
    }),
    handle: ({ host, hubs, body }) => addServers(host, wishesOf(givenIn(body), body), hubs),
  }),
  hubRoute({
    id: "listServerTools",
    method: "GET",
    path: "/api/mcp/servers/{name}/tools",
    lane: "read",
    summary: "The tools that a server offered when it last ran. The targets in unfiltered get them all, on or off",
    reply: shape({
      listed: flag,
      tools: listOf(
        shape({
          name: text,
          description: text,
          inputSchema: map,
          tokens: count,
          enabled: flag,
          "locked?": shape({ by: oneOf(...LOCKS), "rule?": text }),
          off_in: texts,
        }),
      ),
      unfiltered: texts,
    }),
    handle: ({ host, hubs, name }) => serverTools(host, hubs, name),
  }),
  hubRoute({
    id: "switchServerTools",
    method: "PUT",
    path: "/api/mcp/servers/{name}/tools",
    lane: "write",
    summary: "Switch tools of a server on or off in the hub",
    body: v.strictObject({ tools: lines, enabled: field.flag }),
    reply: shape({ "run?": text, errors: problems }),
    handle: ({ host, hubs, name, body }) =>
      withRun(host, (watched) => switchTools(watched, hubs, name, body.tools, body.enabled)),
  }),
  hubRoute({
    id: "compareExposures",
    method: "GET",
    path: "/api/mcp/servers/{name}/expose",
    lane: "read",
    summary: "For each way to expose a server, the tokens that it adds to a request and the guards that would not hold",
    reply: shape({
      expose,
      modes: listOf(shape({ expose, costs: listOf(shape({ target: text, tokens: count })), conflicts })),
    }),
    async handle({ host, hubs, name }) {
      const held = heldServer(host, hubs, name);
      const costs = await exposureCosts(host, hubs, servedHere(host, hubs, name), unfilteredIn(held));
      return {
        expose: exposureOf(held.workspace.hub, held.item),
        modes: EXPOSURES.map((how) => ({ expose: how, costs: costs.get(how) ?? [], conflicts: blockersOf(held, how) })),
      };
    },
  }),
  hubRoute({
    id: "exposeServer",
    method: "PUT",
    path: "/api/mcp/servers/{name}/expose",
    lane: "write",
    summary: "Set a server's expose in the hub, unless a guard would no longer hold",
    body: v.strictObject({ expose: v.picklist(EXPOSURES, EXPOSURES.join(", ")) }),
    reply: shape({ errors: problems }),
    handle: ({ host, hubs, name, body }) => exposeServer(host, hubs, name, body.expose),
  }),
  hubRoute({
    id: "readServerLog",
    method: "GET",
    path: "/api/mcp/servers/{name}/logs",
    lane: "read",
    summary: "What a server wrote to stderr, and when it started and stopped, the latest last",
    query: v.strictObject({ lines: v.optional(v.pipe(field.whole(1), v.maxValue(LOG_LINES.most))) }),
    reply: shape({ records: listOf(shape({ time: amount, level: text, message: text })) }),
    handle({ host, hubs, name, query }) {
      const { servers, withheld } = listServers(host, hubs);
      if (![...servers, ...withheld].some((server) => server.name === name))
        throw new LoadoutError("not-found", `no hub here has a server named ${name}`);
      const entries = new LogReader(host, `mcp/${name}`).latest(query.lines ?? LOG_LINES.usual);
      return { records: entries.flatMap(({ record }) => ("message" in record ? record : [])) };
    },
  }),
];
