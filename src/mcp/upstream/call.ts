import type { Fields } from "../../system/values.ts";
import { asText } from "../../system/values.ts";
import type { Message } from "./connection.ts";

/** One request of one client, and the way back to that client. */
export interface Call {
  /** The same for all the calls of one client. */
  client: unknown;
  capabilities: Fields;
  /** The client's project. */
  folder: string;
  signal: AbortSignal;
  /** The least level of the logs that it wants. None wants no logs. */
  logLevel?: string;
  /** For a modern client, which answers `input_required` by itself: what it sent of that. */
  retry?: { inputResponses?: Fields; requestState?: unknown };
  /** Replaces the server's own `timeout`. */
  timeout?: number;
  /** Puts a server's request for sampling or elicitation to the client. */
  ask: (request: Message, signal: AbortSignal) => Promise<Fields>;
  notify: (notification: Message) => void;
  onProgress?: (progress: Fields) => void;
}

export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

export const wantsLog = (least: string | undefined, level: unknown) =>
  least !== undefined && LOG_LEVELS.indexOf(asText(level)) >= LOG_LEVELS.indexOf(least);
