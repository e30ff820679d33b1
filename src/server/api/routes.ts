import { AGENT_ROUTES } from "./agent-routes.ts";
import { ADOPT_ROUTES } from "./app/adopt-routes.ts";
import { COST_ROUTES } from "./app/cost-routes.ts";
import { FILE_ROUTES } from "./app/file-routes.ts";
import { HISTORY_ROUTES } from "./app/history-routes.ts";
import { LIBRARY_ROUTES } from "./app/library-routes.ts";
import { MACHINE_ROUTES } from "./app/machine-routes.ts";
import { MCP_ROUTES } from "./app/mcp-routes.ts";
import { MCP_RUNTIME_ROUTES } from "./app/mcp-runtime-routes.ts";
import { MODEL_ROUTES } from "./app/model-routes.ts";
import { PROFILE_ROUTES } from "./app/profile-routes.ts";
import { PROVIDER_ROUTES } from "./app/provider-routes.ts";
import { RUN_ROUTES } from "./app/run-routes.ts";
import { SOURCE_ROUTES } from "./app/source-routes.ts";
import { SYNC_ROUTES } from "./app/sync-routes.ts";
import { TRUST_ROUTES } from "./app/trust-routes.ts";
import { openApi } from "./openapi.ts";
import { QUEUE_ROUTES } from "./queue-routes.ts";
import { type Route, route } from "./route.ts";
import { RUNTIME_ROUTES } from "./runtime-routes.ts";
import { map } from "./schema.ts";

const DESCRIBE = route({
  id: "describe",
  method: "GET",
  path: "/api/openapi.json",
  summary: "This document",
  scope: "runs",
  reply: map,
  handle: (): object => openApi(GROUPS),
});

/** By their tags in the OpenAPI document. */
const GROUPS = {
  runtime: [...RUNTIME_ROUTES, ...AGENT_ROUTES, DESCRIBE],
  queue: QUEUE_ROUTES,
  machine: MACHINE_ROUTES,
  library: [...LIBRARY_ROUTES, ...PROFILE_ROUTES, ...FILE_ROUTES],
  sync: [...SYNC_ROUTES, ...HISTORY_ROUTES, ...ADOPT_ROUTES],
  sources: SOURCE_ROUTES,
  cost: COST_ROUTES,
  mcp: [...MCP_ROUTES, ...MCP_RUNTIME_ROUTES, ...TRUST_ROUTES],
  providers: [...PROVIDER_ROUTES, ...MODEL_ROUTES],
  runs: RUN_ROUTES,
};

/** Every route with its own types, for the app's client. */
export type TypedRoute = (typeof GROUPS)[keyof typeof GROUPS][number];

export const ROUTES: Route[] = Object.values<Route[]>(GROUPS).flat();
