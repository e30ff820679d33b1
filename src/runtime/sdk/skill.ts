import { format } from "node:util";
import { ApiClient, type ChatMessage, McpClient, SkillClient } from "./clients.ts";
import { current, type Data, request } from "./link.ts";

const logAt =
  (level: string) =>
  (...parts: unknown[]): void => {
    const message = format(...parts);
    if (current.link) current.link.notify("log", { level, message });
    else console.error(message);
  };

/** Takes what `console.log` takes, and writes to the call's trace. */
export const logger = {
  debug: logAt("debug"),
  info: logAt("info"),
  warn: logAt("warning"),
  warning: logAt("warning"),
  error: logAt("error"),
};

/** JSON values that outlive a call. */
export const cache = {
  async get<T = unknown>(key: string, otherwise?: T): Promise<T | undefined> {
    const { found, value } = await request<{ found: boolean; value: T }>("cache.get", { key });
    return found ? value : otherwise;
  },
  /** `ttl` is in seconds. */
  async set(key: string, value: unknown, ttl?: number | { ttl?: number }): Promise<void> {
    await request("cache.set", { key, value: value ?? null, ttl: typeof ttl === "object" ? ttl.ttl : ttl });
  },
  async delete(key: string): Promise<void> {
    await request("cache.delete", { key });
  },
};

/** Which run of the queue this call is part of, so that a second attempt can skip what the first has done. */
export const queuedRun = () => current.queuedRun;

export const getApiClient = (name: string) => new ApiClient(name);
/** By a server's name, or by a capability that several may offer. */
export const getMcpClient = (name: string | { capability: string }) =>
  new McpClient(typeof name === "string" ? name : name.capability);
export const getSkillClient = (name: string) => new SkillClient(name);

const render = (name: string, values: Data) =>
  request<{ text: string; messages: ChatMessage[] }>("prompt.render", { name, values });

/** The prompt as one text, compacted to fit its window. */
export const renderPrompt = async (name: string, values: Data = {}) => (await render(name, values)).text;
/** The same as chat messages, with the base layer as the system message. */
export const renderMessages = async (name: string, values: Data = {}) => (await render(name, values)).messages;

/** Of a text, or of messages and their tools. */
export async function countTokens(
  what: string | ChatMessage[],
  options: string | { model?: string; tools?: Data[] } = {},
): Promise<number> {
  const counted = typeof what === "string" ? { text: what } : { messages: what };
  const settings = typeof options === "string" ? { model: options } : options;
  return (await request<{ tokens: number }>("tokens.count", { ...counted, ...settings })).tokens;
}

/** One instance serves many calls, one at a time. All of its members work in a constructor too. */
export abstract class Skill<Input = Data, Config = Data> {
  config: Config;
  readonly logger = logger;
  readonly cache = cache;
  readonly countTokens = countTokens;
  readonly count_tokens = countTokens;
  readonly getApiClient = getApiClient;
  readonly get_api_client = getApiClient;
  readonly getMcpClient = getMcpClient;
  readonly get_mcp_client = getMcpClient;
  readonly getSkillClient = getSkillClient;
  readonly get_skill_client = getSkillClient;
  readonly renderMessages = renderMessages;
  readonly render_messages = renderMessages;
  readonly renderPrompt = renderPrompt;
  readonly render_prompt = renderPrompt;

  constructor(config = current.config as Config) {
    this.config = config;
  }

  /** Returns JSON data, or a promise of it. */
  abstract execute(input: Input): unknown;
}
