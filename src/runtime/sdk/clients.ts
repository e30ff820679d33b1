import { APIError } from "./errors.ts";
import { type Data, request } from "./link.ts";

export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface ChatMessage {
  role: string;
  content?: string | Data[] | null;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
}

/** As Chat Completions takes it, whatever the provider's type. */
export interface ChatRequest extends Data {
  model?: string;
  messages: ChatMessage[];
  tools?: Data[];
}

export interface ChatCompletion {
  id: string;
  model: string;
  choices: { index: number; finish_reason: string; message: ChatMessage & { content: string | null } }[];
  usage: { prompt_tokens: number; completion_tokens: number; total_tokens: number };
}

/** The body is `json` or `text`. */
export interface RequestOptions {
  params?: Data;
  headers?: Record<string, string>;
  json?: unknown;
  text?: string;
}

export interface ApiResponse {
  status: number;
  ok: boolean;
  /** Their names are in lower case. */
  headers: Record<string, string>;
  text: string;
  json<T = unknown>(): T;
  raiseForStatus(): ApiResponse;
  raise_for_status(): ApiResponse;
}

/** The tool's result, with its structured keys on top. */
export interface ToolResult extends Data {
  text: string;
}

/** Loadout makes each request, so no client holds a key. One that the skill has not declared fails at its first use. */
export class ApiClient {
  readonly name: string;
  readonly chat = {
    completions: {
      create: (sent: ChatRequest) => request<ChatCompletion>("api.chat", { api: this.name, request: sent }),
    },
  };

  constructor(name: string) {
    this.name = name;
  }

  /** `path` is below the API's `base_url`. */
  async request(method: string, path = "", options: RequestOptions = {}): Promise<ApiResponse> {
    const sent = { ...options, api: this.name, method: method.toUpperCase(), path };
    const { status, headers, text } = await request<ApiResponse>("api.request", sent);
    const ok = status < 400;
    const raiseForStatus = () => {
      if (!ok) throw new APIError(`api/${this.name} answered ${status}`, { data: { status } });
      return response;
    };
    const json = <T>() => JSON.parse(text) as T;
    const response: ApiResponse = { status, ok, headers, text, json, raiseForStatus, raise_for_status: raiseForStatus };
    return response;
  }

  readonly get = (path?: string, options?: RequestOptions) => this.request("GET", path, options);
  readonly post = (path?: string, options?: RequestOptions) => this.request("POST", path, options);
  readonly put = (path?: string, options?: RequestOptions) => this.request("PUT", path, options);
  readonly patch = (path?: string, options?: RequestOptions) => this.request("PATCH", path, options);
  readonly delete = (path?: string, options?: RequestOptions) => this.request("DELETE", path, options);
}

export class McpClient {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  readonly call = (tool: string, args: Data = {}) =>
    request<ToolResult>("mcp.call", { server: this.name, tool, arguments: args });
  readonly listTools = () => request<(Data & { name: string })[]>("mcp.tools", { server: this.name });
  readonly list_tools = this.listTools;
}

export class SkillClient {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  readonly call = <T = unknown>(input: Data = {}) => request<T>("skill.call", { skill: this.name, input });
  readonly execute = this.call;
}
