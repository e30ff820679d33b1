import { MB } from "./units.ts";
import { isFields, mapValues } from "./values.ts";

/** The stated limits. docs/reference.md lists them; a test keeps the two in step. */
export const LIMITS = {
  /** A tool's JSON or TOML config. `~/.claude.json` also holds history and reaches several MB. */
  configBytes: 32 * MB,
  /** A Markdown or YAML file: a rule, subagent, command, SKILL.md or hub file. */
  textBytes: 4 * MB,
  ledgerBytes: 128 * MB,
  skillFileBytes: 64 * MB,
  skillBytes: 256 * MB,
  filesPerSkill: 5000,
  itemsPerFolder: 20_000,
  folderDepth: 24,
  valueDepth: 100,
  /** What an MCP server or a callable skill gives. A few thousand levels could not be written out again. */
  resultDepth: 1000,
  /** In one chain of `extends`. Each may be as large as one skill. */
  teamHubs: 4,
  /** One message to or from an MCP server. */
  mcpMessageBytes: 64 * MB,
  mcpListPages: 1000,
  /** A request to the model proxy, a reply that is not streamed, or one event of a stream. */
  modelMessageBytes: 64 * MB,
  queuedModelRequests: 1000,
  runningModelRequests: 2000,
  /** A skill's plain request to an API, or its reply. */
  apiMessageBytes: 16 * MB,
  /** Skills that call each other, in one chain. */
  skillDepth: 16,
  /** For each skill, and once more for its whole results. */
  skillCacheEntries: 20_000,
  skillCacheBytes: 128 * MB,
  skillCacheValueBytes: 16 * MB,
  /** In Redis, for all skills together. A larger value stays on its machine. */
  sharedCacheEntries: 100_000,
  sharedCacheBytes: 128 * MB,
  sharedCacheValueBytes: 1 * MB,
  sharedUsageBytes: 256 * MB,
  /** An input, a result or a callback. */
  skillMessageBytes: 64 * MB,
  skillProcesses: 64,
  queuedSkillCalls: 1000,
  /** A file that the agent reads or edits, or the output of one of its commands or hooks. */
  agentFileBytes: 32 * MB,
  agentImageBytes: 3 * MB,
  agentJobs: 16,
  teammates: 16,
  tasks: 10_000,
  memories: 1000,
  runRequestBytes: 4 * MB,
  runResultBytes: 4 * MB,
  /** Of one attempt. */
  runEventBytes: 4 * MB,
  queuedRuns: 10_000,
  /** The requests and events of the runs that have not ended. */
  queuedRunBytes: 256 * MB,
  keptRuns: 50_000,
  keptRunBytes: 256 * MB,
  /** For each of the processes that serve the app's routes. */
  queuedHubRequests: 1000,
  /** At the address of `start --host`. */
  teamConnections: 4096,
  /** Past this, new ones are not sent to the collector. */
  queuedSpans: 4096,
};

export const inMegabytes = (bytes: number) => `${bytes / MB} MB`;

export function isTooDeep(value: unknown, room = LIMITS.valueDepth): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (room === 0) return true;
  for (const inner of Array.isArray(value) ? value : Object.values(value)) if (isTooDeep(inner, room - 1)) return true;
  return false;
}

/** `JSON.stringify`, and most clients' parsers, overflow the stack on deep data. */
export function clipped(value: unknown, room: number): unknown {
  if (Array.isArray(value)) return room > 0 ? value.map((inner) => clipped(inner, room - 1)) : [];
  if (isFields(value)) return room > 0 ? mapValues(value, (inner) => clipped(inner, room - 1)) : {};
  return value;
}
