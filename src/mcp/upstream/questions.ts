import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { type Fields, isFields, valueAt } from "../../system/values.ts";
import type { Call } from "./call.ts";
import type { Message } from "./connection.ts";

export const ROOTS = "roots/list";

export const rootsOf = (folder: string) => ({ roots: [{ uri: pathToFileURL(folder).href, name: basename(folder) }] });

export const refusal = (why: string) => new ProtocolError(ProtocolErrorCode.MethodNotFound, why);

function canAnswer({ capabilities }: Call, { method, params }: Message): boolean {
  if (method === "sampling/createMessage") return isFields(capabilities.sampling);
  const modes = method === "elicitation/create" ? capabilities.elicitation : undefined;
  if (!isFields(modes)) return false;
  // A client that names no mode has forms.
  return valueAt(params, ["mode"]) === "url" ? "url" in modes : "form" in modes || !("url" in modes);
}

/** Answers what a server asks during a call. The gateway knows the roots itself. */
export async function answer(call: Call, request: Message, signal: AbortSignal): Promise<Fields> {
  if (request.method === ROOTS) return rootsOf(call.folder);
  if (!canAnswer(call, request)) throw refusal(`the client that made this call does not support ${request.method}`);
  return call.ask(request, signal);
}
