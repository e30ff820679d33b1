import { doctor } from "../../library/doctor/doctor.ts";
import { plural } from "../../system/text.ts";
import { showFindings } from "../show-findings.ts";
import type { Context } from "./context.ts";

export function doctorCommand({ host, terminal, flags }: Context<{ strict?: boolean }>): number {
  const { findings, tools } = doctor(host, flags);
  return showFindings(terminal, findings, `this machine, with ${plural(tools.length, "tool")}`, flags.strict);
}
