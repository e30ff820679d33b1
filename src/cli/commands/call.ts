import { requestCall } from "../call-request.ts";
import { showResult } from "../show-result.ts";
import type { Context } from "./context.ts";

export async function callCommand({
  host,
  terminal,
  flags,
  args,
}: Context<{ timeout?: number; targets?: string[] }>): Promise<number> {
  return showResult(terminal, await requestCall(host, args, flags));
}
