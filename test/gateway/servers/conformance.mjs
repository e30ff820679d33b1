// The server that the official conformance suite describes, on stdio. It speaks both eras, or with `legacy` or
// `modern` as its argument only that one. In the legacy era the SDK turns `input_required` into requests.
import { createHmac, randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  ProtocolError,
  ResourceNotFoundError,
  Server,
} from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const text = (words) => ({ type: "text", text: words });
const image = { type: "image", data: PNG, mimeType: "image/png" };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded." } });
const says = (...content) => ({ content });
const prompt = (...blocks) => ({ messages: blocks.map((content) => ({ role: "user", content })) });

const form = (properties, message = "Fill this in.") => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties } },
});
const NAME = form({ name: { type: "string" } });
const sample = (words = "Say something.") => ({
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: text(words) }], maxTokens: 50 },
});
const ROOTS = { method: "roots/list", params: {} };
const needs = (inputRequests, requestState) => ({ resultType: "input_required", inputRequests, requestState });

const key = randomBytes(16);
const sealed = (state) => `${state}.${createHmac("sha256", key).update(state).digest("hex")}`;
function stateOf({ requestState }) {
  const given = requestState();
  if (given === undefined || given === sealed(given.split(".")[0])) return given?.split(".")[0];
  throw new ProtocolError(-32602, "The state was changed.");
}

/** A handler that asks until it has every answer. */
const asking =
  (requests, state, done = (answers) => says(text(`state-ok ${JSON.stringify(answers)}`))) =>
  (request) => {
    stateOf(request);
    const isAnswered = Object.keys(requests).every((name) => request.inputResponses?.[name]);
    return isAnswered ? done(request.inputResponses) : needs(requests, state && sealed(state));
  };

const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));
const OPTIONS = ["option1", "option2", "option3"];

async function inSteps(steps, send) {
  for (const step of steps) {
    await send(step);
    await sleep(30);
  }
  return says(text("Done."));
}

const logging = ({ log }) => inSteps(["started", "working", "finished"], (step) => log("info", step));

const TOOLS = {
  simple_text: () => says(text("Plain text.")),
  image_content: () => says(image),
  audio_content: () => says({ type: "audio", data: "UklGRgAAAABXQVZF", mimeType: "audio/wav" }),
  embedded_resource: () => says(embedded("test://embedded-resource")),
  multiple_content_types: () => says(text("Three kinds:"), image, embedded("test://mixed-content-resource")),
  error_handling: () => ({ ...says(text("It failed on purpose.")), isError: true }),
  tool_with_logging: logging,
  logging_tool: logging,
  tool_with_progress: ({ notify, _meta }) =>
    inSteps(_meta?.progressToken === undefined ? [] : [0, 50, 100], (progress) =>
      notify({
        method: "notifications/progress",
        params: { progressToken: _meta.progressToken, progress, total: 100 },
      }),
    ),
  sampling: (request, args) => asking({ reply: sample(args.prompt) })(request),
  elicitation: (request, args) =>
    asking({ reply: form({ username: { type: "string" }, email: { type: "string" } }, args.message) })(request),
  elicitation_sep1034_defaults: asking({
    reply: form({
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    }),
  }),
  elicitation_sep1330_enums: asking({
    reply: form({
      untitledSingle: { type: "string", enum: OPTIONS },
      titledSingle: { type: "string", oneOf: titled("value1", "value2") },
      legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: ["One", "Two", "Three"] },
      untitledMulti: { type: "array", items: { type: "string", enum: OPTIONS } },
      titledMulti: { type: "array", items: { anyOf: titled("value1", "value2") } },
    }),
  }),
  missing_capability: asking({ reply: sample() }),
  streaming_elicitation: asking({ reply: NAME }),
  trigger_tool_change: (_request, _args, server) => inSteps([0], () => server.sendToolListChanged()),
  trigger_prompt_change: (_request, _args, server) => inSteps([0], () => server.sendPromptListChanged()),
  input_required_result_elicitation: asking({ user_name: NAME }),
  input_required_result_sampling: asking({ capital_question: sample() }),
  input_required_result_list_roots: asking({ client_roots: ROOTS }),
  input_required_result_request_state: asking({ confirm: form({ ok: { type: "boolean" } }) }, "asked"),
  input_required_result_tampered_state: asking({ confirm: form({ ok: { type: "boolean" } }) }, "asked"),
  input_required_result_multiple_inputs: asking({ user_name: NAME, greeting: sample(), client_roots: ROOTS }, "asked"),
  input_required_result_multi_round: (request) => {
    const second = asking({ step2: form({ color: { type: "string" } }) }, "second");
    return (stateOf(request) === "second" ? second : asking({ step1: NAME }, "first", () => second(request)))(request);
  },
  input_required_result_capabilities: (request, _args, server) => {
    const declared = request.envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities();
    return asking({
      ...(declared.sampling && { greeting: sample() }),
      ...(declared.elicitation && { user_name: NAME }),
    })(request);
  },
};

const PROMPTS = {
  simple_prompt: () => prompt(text("A plain prompt.")),
  prompt_with_arguments: (_request, { arg1, arg2 }) => prompt(text(`Given ${arg1} and ${arg2}.`)),
  prompt_with_embedded_resource: (_request, { resourceUri }) => prompt(embedded(resourceUri), text("Read it.")),
  prompt_with_image: () => prompt(image, text("Look at it.")),
  input_required_result_prompt: asking({ user_context: form({ context: { type: "string" } }) }, undefined, () =>
    prompt(text("With context.")),
  ),
};

const RESOURCES = {
  "test://static-text": { mimeType: "text/plain", text: "Static text." },
  "test://static-binary": { mimeType: "image/png", blob: PNG },
  "test://watched-resource": { mimeType: "text/plain", text: "Watched." },
};

function read(uri) {
  const id = /^test:\/\/template\/([^/]+)\/data$/.exec(uri)?.[1];
  const content = id ? { mimeType: "application/json", text: JSON.stringify({ id }) } : RESOURCES[uri];
  if (!content) throw new ResourceNotFoundError(uri);
  return { contents: [{ uri, ...content }] };
}

function makeServer() {
  const changing = { listChanged: true };
  const capabilities = {
    tools: changing,
    prompts: changing,
    resources: { subscribe: true },
    completions: {},
    logging: {},
  };
  const server = new Server({ name: "conformance", version: "1.0.0" }, { capabilities });
  const named = (table) =>
    Object.keys(table).map((name) => ({ name: `test_${name}`, description: name.replaceAll("_", " ") }));
  const run =
    (table) =>
    ({ params }, { mcpReq }) =>
      table[params.name.replace(/^test_/, "")](mcpReq, params.arguments ?? {}, server);
  const handlers = {
    "tools/list": () => ({ tools: named(TOOLS).map((tool) => ({ ...tool, inputSchema: { type: "object" } })) }),
    "tools/call": run(TOOLS),
    "prompts/list": () => ({ prompts: named(PROMPTS) }),
    "prompts/get": run(PROMPTS),
    "resources/list": () => ({
      resources: Object.keys(RESOURCES).map((uri) => ({ uri, name: uri, description: uri })),
    }),
    "resources/templates/list": () => ({
      resourceTemplates: [{ uriTemplate: "test://template/{id}/data", name: "data" }],
    }),
    "resources/read": ({ params }) => read(params.uri),
    "resources/subscribe": () => ({}),
    "resources/unsubscribe": () => ({}),
    "completion/complete": ({ params }) => ({ completion: { values: [`${params.argument.value}-completed`] } }),
  };
  for (const [method, handler] of Object.entries(handlers)) server.setRequestHandler(method, handler);
  return server;
}

const [era] = process.argv.slice(2);
if (era === "legacy") await makeServer().connect(new StdioServerTransport());
else serveStdio(makeServer, { legacy: era === "modern" ? "reject" : "serve" });
