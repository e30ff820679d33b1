import { doctor } from "../../library/doctor/doctor.ts";
import { plural } from "../../system/text.ts";
import { showFindings } from "../show-findings.ts";
import type { Context } from "./context.ts";

export async function doctorCommand({ host, terminal, flags }: Context<{ strict?: boolean }>): Promise<number> {
  const { findings, tools } = await doctor(host, flags);
  return showFindings(terminal, findings, `this machine, with ${plural(tools.length, "tool")}`, flags.strict);
}
