import { setTimeout as sleep } from "node:timers/promises";
import { type Fields, sameValue, valueAt } from "../../system/values.ts";
import { mayBeSkillTool, skillTools } from "../skill-tools.ts";
import type { McpTool } from "../types.ts";
import type { Call } from "../upstream/call.ts";
import { changeNotice } from "../upstream/notices.ts";
import type { Gateway } from "./gateway.ts";

const POLL_MS = 1000;
/** Looking at a large hub takes no more than this share of the time. */
const POLL_SHARE = 0.01;

/** The callable skills among one client's tools. */
export class SkillTools {
  readonly #gateway: Gateway;
  /** What the client was last given. */
  #listed: McpTool[] | undefined;
  #isClosed = false;

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  async #now(): Promise<Map<string, McpTool>> {
    const skills = (await this.#gateway.scope.skills?.list()) ?? [];
    return skillTools(skills, skills.length > 0 ? this.#gateway.denies : []);
  }

  async list(): Promise<McpTool[]> {
    const tools = [...(await this.#now()).values()];
    if (!this.#listed) void this.#poll();
    return (this.#listed = tools);
  }

  async #poll(): Promise<void> {
    for (let took = 0; ;) {
      await sleep(Math.max(POLL_MS, took / POLL_SHARE), undefined, { ref: false });
      if (this.#isClosed) return;
      const start = performance.now();
      const tools = await this.#now().then(
        (now) => [...now.values()],
        () => this.#listed,
      );
      took = performance.now() - start;
      if (!sameValue(tools, this.#listed)) this.#gateway.tell(changeNotice("tools"));
      this.#listed = tools;
    }
  }

  /** None if `tool` is no skill of this client. */
  async call(tool: string, input: () => Fields, params: Fields, { signal }: Call): Promise<Fields | undefined> {
    const [name] = (mayBeSkillTool(tool) && [...(await this.#now())].find(([, one]) => one.name === tool)) || [];
    const { skills, session } = this.#gateway.scope;
    const traceparent = valueAt(params, ["_meta", "traceparent"]);
    const options = { signal, caller: session, traceparent: typeof traceparent === "string" ? traceparent : undefined };
    return name === undefined ? undefined : skills?.call(name, input(), options);
  }

  close(): void {
    this.#isClosed = true;
  }
}
