import type { Rendered } from "../context/types.ts";
import type { Dependency } from "../hub/dependencies.ts";
import type { Narrowing, Site } from "../hub/locate.ts";
import type { RuntimePolicy } from "../hub/runtime-policy.ts";
import type { ToolNames } from "../hub/tool-rows.ts";
import type { Host } from "../system/host.ts";
import type { ErrorJson } from "../system/run-errors.ts";
import type { Fields } from "../system/values.ts";
import type { Shared } from "./shared.ts";

/** Whom a runtime is for. Whatever has to outlast a change of the caller's environment belongs in `shared`. */
export interface Setting {
  host: Host;
  narrowing: Narrowing;
  names: ToolNames;
  /** The user's first. */
  sites: Site[];
  /** The folder that `permissions` paths start from. */
  project: string;
  /** As the files now stand. */
  policy(): RuntimePolicy;
  shared: Shared;
}

/** One line of the health report. */
export interface Health {
  /** `api/NAME`, `mcp/NAME`, `skill/NAME` or `prompt/NAME`. */
  item: string;
  status: "ready" | "unavailable";
  latency_ms?: number;
  memory_bytes?: number;
  /** Such as "25 tools", or "python, sandboxed". */
  detail?: string;
  dependencies?: string[];
  warnings: string[];
  error?: ErrorJson;
  versions?: { version: string; weight: number; calls: number; errors: number }[];
}

/** A callable skill, as far as that is known without starting it. */
export interface SkillSummary {
  name: string;
  scope: Site["scope"];
  file: string;
  description: string;
  type: "python" | "node" | "subprocess";
  /** JSON Schema of an object. */
  input: Fields;
  dependencies: Dependency[];
  isTrusted: boolean;
  /** Whether it is among the MCP tools. */
  isServed: boolean;
  /** The stable one first. */
  versions: { version: string; weight: number }[];
}

/** What a skill brings to a model call beside the request. */
export interface ChatOptions {
  /** The skill's own, for a request that names none. */
  model?: string;
  temperature?: number;
  window?: number;
  /** The prompts that this call of the skill has rendered. Where a message holds one, only its values are compacted. */
  rendered?: Rendered[];
  /** The providers that the skill declared, which are all that `model` can lead to. Without it, any. */
  providers?: string[];
}

/** A request to a provider of any type, below its `base_url`. */
export interface HttpRequest {
  method?: string;
  path?: string;
  params?: Fields;
  headers?: Record<string, string>;
  json?: unknown;
  text?: string;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string>;
  text: string;
}
