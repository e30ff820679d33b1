import { narrowingOf } from "../../hub/locate.ts";
import type { Tier } from "../../hub/model-choice.ts";
import { openProxy } from "../../server/own-proxy.ts";
import { runInSession, sessionChoice, sessionWarnings } from "../../sync/switching/session.ts";
import { newToken } from "../../system/daemon-token.ts";
import { showProblems } from "../show-problems.ts";
import type { Context } from "./context.ts";

export async function execModelCommand({
  host,
  terminal,
  flags,
  args,
}: Context<Partial<Record<Tier | "model", string>>>): Promise<number> {
  const { haiku, sonnet, opus } = flags;
  const options = narrowingOf(flags);
  const { choice, model } = sessionChoice(host, options, { default: flags.model, haiku, sonnet, opus }, args[0]!);
  showProblems(terminal, { warnings: sessionWarnings(host, args[0]!) });
  const token = newToken();
  const proxy = await openProxy({ host, options, choice, token });
  try {
    return await runInSession(host, { origin: proxy.origin, token, model }, args);
  } finally {
    await proxy.close();
  }
}
