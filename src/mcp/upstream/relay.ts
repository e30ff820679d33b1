import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/client";
import { LoadoutError, messageOf } from "../../system/errors.ts";
import { asMap, defined, type Fields, isFields, pick } from "../../system/values.ts";
import type { McpTool } from "../types.ts";
import type { Call } from "./call.ts";
import type { Connection, Message } from "./connection.ts";
import { answer } from "./questions.ts";

const MOST_ROUNDS = 20;
/** Between rounds in which the server asks nothing, and only wants to be called again. */
const POLL_MS = 250;

export interface Relayed {
  message: Message;
  call: Call;
  timeout: number;
  tool?: McpTool;
}

export const staleState = () => new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid or expired requestState");

async function answersTo(call: Call, requests: Fields): Promise<Fields> {
  const questions = Object.entries(requests) as [string, Message][];
  if (questions.length === 0) await sleep(POLL_MS, undefined, { signal: call.signal });
  try {
    return Object.fromEntries(
      await Promise.all(
        questions.map(async ([key, question]) => [key, await answer(call, question, call.signal)] as const),
      ),
    );
  } catch (error) {
    throw new LoadoutError("unavailable", `the server needs input: ${messageOf(error)}`);
  }
}

/** Sends a client's request in the server's era. A modern server's questions go to a legacy client as requests. */
export async function relay(connection: Connection, { message, call, timeout, tool }: Relayed): Promise<Fields> {
  const options = { signal: call.signal, timeout, resetTimeoutOnProgress: true, onprogress: call.onProgress };
  if (connection.era === "legacy") {
    // The call that this would continue is gone, and starting it again could do its work twice.
    if (call.retry?.requestState !== undefined || call.retry?.inputResponses) throw staleState();
    return connection.request(message, options, tool);
  }

  const capabilities = call.retry
    ? call.capabilities
    : { ...pick(call.capabilities, ["sampling", "elicitation"]), roots: {} };
  const own = isFields(message.params?._meta) && message.params._meta;
  const meta = defined({ ...own, [CLIENT_CAPABILITIES_META_KEY]: capabilities, [LOG_LEVEL_META_KEY]: call.logLevel });
  let retry = call.retry;
  for (let round = 0; round < MOST_ROUNDS; round += 1) {
    const result = await connection.request(
      { ...message, params: defined({ ...message.params, ...retry, _meta: meta }) },
      options,
      tool,
    );
    if (result.resultType !== "input_required" || call.retry) return result;
    const inputResponses = await answersTo(call, asMap(result.inputRequests));
    retry = { inputResponses, requestState: result.requestState };
  }
  throw new LoadoutError("unavailable", `the server asked for input more than ${MOST_ROUNDS} times`);
}
