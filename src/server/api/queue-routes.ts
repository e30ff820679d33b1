import { once } from "node:events";
import type { ServerResponse } from "node:http";
import * as v from "valibot";
import { namedFrame } from "../../models/wire/writing.ts";
import type { RunEvent, Wish } from "../../queue/types.ts";
import { vet } from "../../queue/vetting.ts";
import { LIMITS } from "../../system/limits.ts";
import { invalidInput } from "../../system/run-errors.ts";
import { onAbort } from "../../system/waiting.ts";
import { AGENT_FIELDS, optionsIn } from "./agent-routes.ts";
import { refuseBeyondGrant } from "./confine.ts";
import { about, RUN, text, values, whole } from "./fields.ts";
import { route } from "./route.ts";
import { SHAPES } from "./shapes.ts";

const ATTEMPTS = { usual: 3, most: 10 };
const LONGEST_KEY = 255;

const BODY = v.strictObject({
  skill: about(text, "The skill to call, in place of a task for the agent"),
  input: about(values, "As the skill's schema says"),
  ...AGENT_FIELDS,
  ...RUN,
  max_attempts: about(v.pipe(whole(1), v.maxValue(ATTEMPTS.most)), "How often it may be started if its worker is lost"),
  idempotency_key: about(text, "The same as the header"),
});

function workIn(body: Omit<v.InferOutput<typeof BODY>, "max_attempts" | "idempotency_key">): Wish["work"] {
  const { skill, input, task, ...options } = body;
  const hint = "Send `skill` with its `input`, or `task` with the agent's options.";
  if ((skill ?? task ?? body.resume) === undefined) throw invalidInput("there is no skill and no task", hint);
  const stray = Object.keys(body).find((key) => (skill === undefined ? key === "input" : key in AGENT_FIELDS));
  if (stray) throw invalidInput(`${stray} is not for a run of ${skill === undefined ? "the agent" : "a skill"}`, hint);
  return skill === undefined ? { task, options: optionsIn(options) } : { skill, input, options: optionsIn(options) };
}

function keyOf(header: string | undefined, inBody: string | undefined): string | undefined {
  // The IETF's draft has the header's value in quotes, and most clients send it without.
  const key = header?.replace(/^"(.*)"$/, "$1") ?? inBody;
  if (inBody !== undefined && key !== inBody)
    throw invalidInput("the header and the body have different idempotency keys");
  if (key === undefined || (key !== "" && key.length <= LONGEST_KEY)) return key;
  throw invalidInput(`an idempotency key has 1 to ${LONGEST_KEY} characters`);
}

async function stream(response: ServerResponse, rounds: AsyncIterable<[number, RunEvent][]>, signal: AbortSignal) {
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
  for await (const events of rounds) {
    // A comment keeps a proxy from closing a quiet stream.
    const frames = events.map(([id, event]) => `id: ${id}\n${namedFrame(event)}`).join("") || ":\n\n";
    if (!response.write(frames)) await once(response, "drain", { signal }).catch(() => {});
  }
}

/** The paths below a run come first, since `{id}` matches a slash too. */
export const QUEUE_ROUTES = [
  route({
    id: "queueRun",
    method: "POST",
    path: "/api/runs",
    summary: "Queue a call of a skill, or a task for the agent",
    scope: "runs",
    body: BODY,
    bodyBytes: LIMITS.runRequestBytes,
    headers: { "Idempotency-Key": "The same key gives the same run, and with another request a 409" },
    statuses: { 200: "The key has this run already", 202: "Accepted" },
    reply: SHAPES.queuedRun,
    async handle({ host, hubs, runtime, queue, body, grant, run: { traceparent }, http }) {
      refuseBeyondGrant(grant, body);
      const { max_attempts: maxAttempts = ATTEMPTS.usual, idempotency_key, ...rest } = body;
      const key = keyOf(http.request.headers["idempotency-key"]?.toString(), idempotency_key);
      const [project, scope] = ["project", "scope"].map((name) => http.search.get(name) ?? undefined);
      const origin = queue.isEmbedded ? { cwd: host.cwd, narrowing: hubs } : undefined;
      const request = { work: workIn(rest), maxAttempts, project, scope, grant, traceparent, origin };
      const { run, isNew } = await (await queue.runs()).submit(request, key, () => vet(runtime, request, !!origin));
      http.response.setHeader("location", `/api/runs/${run.id}`).statusCode = isNew ? 202 : 200;
      return run;
    },
  }),
  route({
    id: "listQueuedRuns",
    method: "GET",
    path: "/api/runs",
    summary: "The newest queued runs, without their results",
    scope: "runs",
    reply: SHAPES.queuedRuns,
    handle: async ({ queue, grant }) => ({ runs: await (await queue.runs()).list(grant) }),
  }),
  route({
    id: "followQueuedRun",
    method: "GET",
    path: "/api/runs/{id}/events",
    summary: "A run's events from its start. The last is end, with its result",
    scope: "runs",
    headers: { "Last-Event-ID": "Only the events after this one" },
    statuses: { 200: "The events", 204: "There is none after that one, which was the end" },
    reply: SHAPES.runEvent,
    isStream: true,
    async handle({ queue, grant, name, run, http: { request, response } }) {
      const after = request.headers["last-event-id"]?.toString() || "0";
      if (!/^\d+$/.test(after)) throw invalidInput("Last-Event-ID should be the number of an event");
      const over = new AbortController();
      const listeners = [run.signal, queue.closed].map((signal) => onAbort(signal, () => over.abort()));
      try {
        const rounds = await (await queue.runs()).events(grant, name, Number(after), over.signal);
        if (rounds) await stream(response, rounds, over.signal);
        else response.writeHead(204);
      } finally {
        for (const stopListening of listeners) stopListening();
        if (response.headersSent) response.end();
      }
      return { type: "end" };
    },
  }),
  route({
    id: "cancelQueuedRun",
    method: "POST",
    path: "/api/runs/{id}/cancel",
    summary: "Cancel a run that is queued or running",
    scope: "runs",
    statuses: { 200: "The run as it now stands" },
    reply: SHAPES.queuedRun,
    handle: async ({ queue, grant, name }) => (await queue.runs()).cancel(grant, name),
  }),
  route({
    id: "readQueuedRun",
    method: "GET",
    path: "/api/runs/{id}",
    summary: "A run, and once it has ended its result",
    scope: "runs",
    statuses: { 200: "The run, also one that has failed" },
    reply: SHAPES.queuedRun,
    handle: async ({ queue, grant, name }) => (await queue.runs()).read(grant, name),
  }),
];
