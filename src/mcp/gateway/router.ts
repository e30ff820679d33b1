import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { CALL_TOOL, gatewayName, gatewayPrefix, SEARCH_TOOLS } from "../../hub/gateway-names.ts";
import { explain, LoadoutError } from "../../system/errors.ts";
import { type Fields, isFields, jsonIn } from "../../system/values.ts";
import { allowedTools, metaTools, presentTools } from "../present.ts";
import { repairTool } from "../repair.ts";
import type { McpTool } from "../types.ts";
import type { Call } from "../upstream/call.ts";
import type { Message } from "../upstream/connection.ts";
import { changeNotice } from "../upstream/notices.ts";
import { type Gateway, type Member, upstreamOf } from "./gateway.ts";
import { gather } from "./gather.ts";
import { observedCall } from "./observed-call.ts";
import { Resources } from "./resources.ts";
import { ToolSearch } from "./search.ts";
import { SkillTools } from "./skills.ts";
import { findOwnTool, findTool, type Found, notFound } from "./tools.ts";

const invalidParams = (message: string) => new ProtocolError(ProtocolErrorCode.InvalidParams, message);
const toolError = (text: string) => ({ content: [{ type: "text", text }], isError: true });

function textAt(params: Fields, key: string): string {
  if (typeof params[key] === "string") return params[key];
  throw invalidParams(`${key} should be text`);
}

/** Models often send an object as its JSON. */
function argumentsIn(given: unknown): Fields {
  const value = typeof given === "string" ? jsonIn(given) : (given ?? {});
  if (isFields(value)) return value;
  throw new LoadoutError("invalid", "arguments should be an object");
}

/** Shapes a tool's result for the client's era, given the tool's output schema. */
export type Project = (result: Fields, outputSchema: unknown) => Fields;

/** Answers a client's requests from the servers of its gateway. */
export class Router {
  readonly gateway: Gateway;
  readonly resources: Resources;
  readonly skills: SkillTools;
  readonly #search = new ToolSearch();
  readonly #only: string | undefined;

  constructor(gateway: Gateway) {
    this.gateway = gateway;
    this.resources = new Resources(gateway);
    this.skills = new SkillTools(gateway);
    this.#only = gateway.scope.only;
  }

  #exposed(exposure: "gateway" | "search"): Member[] {
    return this.gateway.members.filter(({ served }) => served.exposure === exposure);
  }

  readonly #routes: Record<string, (params: Fields, call: Call, project: Project) => Promise<Fields>> = {
    "tools/list": async () => ({ tools: await this.#listTools() }),
    "tools/call": (params, call, project) => this.#callTool(params, call, project),
    "prompts/list": async () => ({ prompts: await this.#listPrompts() }),
    "prompts/get": (params, call) => this.#getPrompt(params, call),
    "resources/list": async () => ({ resources: await this.resources.list("resources") }),
    "resources/templates/list": async () => ({ resourceTemplates: await this.resources.list("resourceTemplates") }),
    "resources/read": (params, call) => this.resources.read({ ...params, uri: textAt(params, "uri") }, call),
    "resources/subscribe": (params) => this.resources.subscribe(textAt(params, "uri")).then(() => ({})),
    "resources/unsubscribe": (params) => this.resources.unsubscribe(textAt(params, "uri")).then(() => ({})),
    "completion/complete": (params, call) => this.#complete(params, call),
  };

  get methods(): string[] {
    return Object.keys(this.#routes);
  }

  async handle({ method, params = {} }: Message, call: Call, project: Project): Promise<Fields> {
    try {
      return await this.#routes[method]!(params, call, project);
    } catch (error) {
      if (!(error instanceof LoadoutError)) throw error;
      const isUnknown = error.code === "not-found" || error.code === "denied";
      // A model gets to read a tool's error, and can then act on it.
      if (method === "tools/call" && (!isUnknown || this.#isMetaCall(params))) return toolError(explain(error));
      throw isUnknown
        ? invalidParams(explain(error))
        : new ProtocolError(ProtocolErrorCode.InternalError, explain(error));
    }
  }

  async #listTools(): Promise<McpTool[]> {
    if (this.#only !== undefined) {
      const member = this.gateway.member(this.#only);
      return allowedTools(member.served, await upstreamOf(member).listing()).map(repairTool);
    }
    const onLate = () => this.gateway.tell(changeNotice("tools"));
    const { found } = await gather(this.#exposed("gateway"), (upstream) => upstream.listing(), { onLate });
    const ofServers = found.flatMap(({ served, value }) => presentTools(served, value));
    const taken = new Set(ofServers.map(({ name }) => name));
    const ofSkills = (await this.skills.list()).filter(({ name }) => !taken.has(name));
    return [...metaTools(this.#exposed("search")), ...ofServers, ...ofSkills];
  }

  #isMetaCall({ name }: Fields): boolean {
    return (
      (name === SEARCH_TOOLS || name === CALL_TOOL) && this.#only === undefined && this.#exposed("search").length > 0
    );
  }

  async #callTool(params: Fields, call: Call, project: Project): Promise<Fields> {
    const run = async (found: Found, sent: Fields) => {
      const result = await observedCall(this.gateway, found, sent, call);
      this.resources.noteLinks(found.member, result);
      return result.resultType === "input_required" ? result : project(result, found.tool.outputSchema);
    };
    const name = textAt(params, "name");
    if (this.#only !== undefined) return run(await findOwnTool(this.gateway.member(this.#only), name), params);
    if (!this.#isMetaCall(params)) {
      // A server that is named `skill` keeps its tools' names.
      const found = await findTool(this.#exposed("gateway"), name).catch((error: unknown) => {
        if (error instanceof LoadoutError && error.code === "not-found") return error;
        throw error;
      });
      if (!(found instanceof LoadoutError)) return run(found, params);
      const result = await this.skills.call(name, () => argumentsIn(params.arguments), params, call);
      if (result) return project(result, undefined);
      throw found;
    }

    const given = argumentsIn(params.arguments);
    const key = name === SEARCH_TOOLS ? "query" : "name";
    const text = given[key];
    if (typeof text !== "string" || text.trim() === "") throw new LoadoutError("invalid", `${name} needs a ${key}`);
    if (name === SEARCH_TOOLS) return this.#search.answer(this.#exposed("search"), text);
    // Reaching a listed tool this way would pass by the client's own rules for that tool's name.
    const found = await findTool(this.#exposed("search"), text.trim(), `Use ${SEARCH_TOOLS} to find it.`);
    return run(found, { ...params, arguments: argumentsIn(given.arguments) });
  }

  #promptName({ served }: Member, name: unknown): string {
    return this.#only === undefined ? gatewayName(served.name, String(name)) : String(name);
  }

  async #listPrompts(): Promise<Fields[]> {
    const onLate = () => this.gateway.tell(changeNotice("prompts"));
    const { found } = await gather(this.gateway.members, (upstream) => upstream.list("prompts"), { onLate });
    return found.flatMap(({ member, value }) =>
      value.map((prompt) => ({ ...prompt, name: this.#promptName(member, prompt.name) })),
    );
  }

  async #findPrompt(name: string): Promise<{ member: Member; name: unknown }> {
    if (this.#only !== undefined) return { member: this.gateway.member(this.#only), name };
    const member = this.gateway.members.find(({ served }) => name.startsWith(gatewayPrefix(served.name)));
    const prompts = member ? await upstreamOf(member).list("prompts") : [];
    const names = prompts.map((prompt) => this.#promptName(member!, prompt.name));
    if (member && names.includes(name)) return { member, name: prompts[names.indexOf(name)]!.name };
    throw notFound("prompt", name, names);
  }

  async #getPrompt(params: Fields, call: Call): Promise<Fields> {
    const { member, name } = await this.#findPrompt(textAt(params, "name"));
    const result = await upstreamOf(member).request({ method: "prompts/get", params: { ...params, name } }, call);
    this.resources.noteLinks(member, result);
    return result;
  }

  async #complete(params: Fields, call: Call): Promise<Fields> {
    const { ref } = params;
    if (!isFields(ref)) throw invalidParams("ref should be an object");
    const { member, ...own } =
      ref.type === "ref/prompt"
        ? await this.#findPrompt(textAt(ref, "name"))
        : await this.resources.route(textAt(ref, "uri"));
    const upstream = upstreamOf(member);
    const { capabilities } = await upstream.listing();
    return upstream
      .request({ method: "completion/complete", params: { ...params, ref: { ...ref, ...own } } }, call)
      .catch((error: unknown) => {
        // The gateway declares completions for all of its servers.
        if (capabilities.completions) throw error;
        return { completion: { values: [] } };
      });
  }
}
