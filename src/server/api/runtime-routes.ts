import * as v from "valibot";
import { promptListing, skillListing } from "../../runtime/listings.ts";
import { OPERATIONS } from "../../runtime/operations.ts";
import type { Outcome } from "../../runtime/outcome.ts";
import { readTrace } from "../../runtime/traces/read.ts";
import { refuseBeyondGrant } from "./confine.ts";
import { about, objects, RUN, text, values, whole } from "./fields.ts";
import { route } from "./route.ts";
import { SHAPES } from "./shapes.ts";

function flat<T>(outcome: Outcome<T>) {
  if (outcome.error) return outcome;
  const { value, ...account } = outcome;
  return { ...value, ...account };
}

export const RUNTIME_ROUTES = [
  route({
    id: "listSkills",
    method: "GET",
    path: "/api/skills",
    summary: "The callable skills, with their input schemas",
    scope: "runs",
    reply: SHAPES.skills,
    handle: ({ runtime }) => skillListing(runtime),
  }),
  route({
    id: "callSkill",
    method: "POST",
    path: "/api/skills/{name}/call",
    summary: "Run a skill",
    scope: "runs",
    body: v.strictObject({ input: about(values, "As the skill's schema says"), ...RUN }),
    reply: SHAPES.called,
    async handle({ runtime, name, body, run, grant }) {
      refuseBeyondGrant(grant, body);
      const { inject_failure: inject, ...same } = body;
      return flat(await OPERATIONS.callSkill(runtime, { name, inject, ...same, ...run }));
    },
  }),
  route({
    id: "listPrompts",
    method: "GET",
    path: "/api/prompts",
    summary: "The prompts, with their parameters",
    scope: "runs",
    reply: SHAPES.prompts,
    handle: ({ runtime }) => promptListing(runtime),
  }),
  route({
    id: "renderPrompt",
    method: "POST",
    path: "/api/prompts/{name}/render",
    summary: "Render a prompt so that it fits its window",
    scope: "runs",
    body: v.strictObject({
      data: about(values, "Its parameters"),
      model: about(text, "Count and fit for this model"),
      window: about(whole(1), "Fit into this many tokens"),
      ...RUN,
    }),
    reply: SHAPES.rendered,
    async handle({ runtime, name, body, run, grant }) {
      refuseBeyondGrant(grant, body);
      const { inject_failure: inject, ...same } = body;
      return flat(await OPERATIONS.renderPrompt(runtime, { name, inject, ...same, ...run }));
    },
  }),
  route({
    id: "countTokens",
    method: "POST",
    path: "/api/tokens",
    summary: "Count a text, or messages with their tools",
    scope: "runs",
    body: v.strictObject({
      model: v.optional(text),
      text: v.optional(text),
      messages: about(objects, "In the shape of Chat Completions"),
      tools: v.optional(objects),
    }),
    reply: SHAPES.counted,
    handle: ({ runtime, body }) => runtime.models.count(body),
  }),
  route({
    id: "checkHealth",
    method: "GET",
    path: "/api/health",
    summary: "Start and check every API, server, callable skill and prompt",
    reply: SHAPES.health,
    handle: async ({ runtime, run }) => flat(await OPERATIONS.health(runtime, run)),
  }),
  route({
    id: "readTrace",
    method: "GET",
    path: "/api/traces/{id}",
    summary: "The spans and logs of one run",
    reply: SHAPES.trace,
    handle({ runtime, name }) {
      runtime.shared.traces.flush();
      return readTrace(runtime.host, name);
    },
  }),
];
