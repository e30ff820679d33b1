import * as v from "valibot";
import { graphOutline, ROLES } from "../../../runtime/services/outline.ts";
import { recentRuns, RUN_KINDS } from "../../../runtime/traces/runs.ts";
import { whole } from "../fields.ts";
import { hubRoute, route } from "../route.ts";
import { amount, listOf, oneOf, shape, text } from "../schema.ts";
import { texts } from "./shapes.ts";

const LISTED = { usual: 100, most: 5000 };

export const RUN_ROUTES = [
  route({
    id: "readGraph",
    method: "GET",
    path: "/api/graph",
    summary: "What the callable skills and the servers depend on. It starts nothing; /api/health says what is up",
    reply: shape({ nodes: listOf(shape({ item: text, role: oneOf(...ROLES), dependencies: texts })) }),
    handle: ({ runtime }) => ({ nodes: graphOutline(runtime) }),
  }),
  hubRoute({
    id: "listTraces",
    method: "GET",
    path: "/api/traces",
    lane: "read",
    summary: "The runs on this machine that ended last, without the health checks",
    query: v.strictObject({ limit: v.optional(v.pipe(whole(1), v.maxValue(LISTED.most))) }),
    reply: shape({
      traces: listOf(
        shape({
          trace_id: text,
          span_id: text,
          name: text,
          kind: oneOf(...RUN_KINDS),
          time: amount,
          duration_ms: amount,
          "failure?": shape({ type: text, message: text }),
        }),
      ),
    }),
    handle: async ({ host, query }) => ({ traces: await recentRuns(host, query.limit ?? LISTED.usual) }),
  }),
];
