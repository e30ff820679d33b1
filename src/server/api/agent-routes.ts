import * as v from "valibot";
import { agentReply, runAgent } from "../../agent/harness.ts";
import { listRuns, readRun } from "../../agent/store/runs.ts";
import { refuseBeyondGrant } from "./confine.ts";
import { about, flag, RUN, text, texts, whole } from "./fields.ts";
import { route } from "./route.ts";
import { SHAPES } from "./shapes.ts";

const LISTED = 100;

export const AGENT_FIELDS = {
  task: about(text, "May be left out with resume"),
  model: about(text, "provider/model, or an alias"),
  resume: about(text, "A run's id, or last"),
  allow: about(texts, "Such as write_file or bash(git *)"),
  deny: v.optional(texts),
  max_turns: v.optional(whole(1)),
  max_tokens: about(whole(1), "For the whole run"),
  max_cost: about(v.pipe(v.number("a number"), v.minValue(0)), "US dollars"),
  window: about(whole(1), "The model's context window"),
  tasks: about(text, "A list of tasks that the project's runs share"),
  idle_timeout: about(whole(1), "Milliseconds after which an idle teammate leaves"),
};

type Options = Omit<v.InferOutput<v.ObjectSchema<typeof AGENT_FIELDS & typeof RUN, undefined>>, "task">;

/** Under the names that the harness has for them. */
export const optionsIn = ({ inject_failure, max_turns, max_tokens, max_cost, idle_timeout, ...same }: Options) => ({
  ...same,
  inject: inject_failure,
  maxTurns: max_turns,
  maxTokens: max_tokens,
  maxCost: max_cost,
  idleTimeout: idle_timeout,
});

export const AGENT_ROUTES = [
  route({
    id: "runAgent",
    method: "POST",
    path: "/api/agent/runs",
    summary: "Run the agent on a task, or resume a saved run. There is nobody to ask, so only the rules allow a call",
    scope: "runs",
    body: v.strictObject({
      ...AGENT_FIELDS,
      stream: about(flag, "Reply with server-sent events, of which the last is end"),
      ...RUN,
    }),
    reply: SHAPES.agentRun,
    async handle({ runtime, body, run, grant, emit }) {
      refuseBeyondGrant(grant, body);
      const { task, stream, ...options } = body;
      return agentReply(
        await runAgent(runtime, task, { ...optionsIn(options), ...run, onEvent: stream ? emit : undefined }),
      );
    },
  }),
  route({
    id: "listAgentRuns",
    method: "GET",
    path: "/api/agent/runs",
    summary: `The project's ${LISTED} newest saved runs`,
    scope: "runs",
    reply: SHAPES.agentRuns,
    handle: ({ runtime, grant }) => listRuns(runtime.host, runtime.project, LISTED, grant),
  }),
  route({
    id: "readAgentRun",
    method: "GET",
    path: "/api/agent/runs/{id}",
    summary: "A saved run, with its conversation, tasks and requests",
    scope: "runs",
    reply: SHAPES.savedRun,
    handle: ({ runtime, name, grant }) => readRun(runtime.host, runtime.project, name, grant),
  }),
];
