import { fix } from "../../library/lint/fix.ts";
import { lint } from "../../library/lint/lint.ts";
import { plural } from "../../system/text.ts";
import { itemArguments } from "../arguments.ts";
import { showFindings } from "../show-findings.ts";
import type { Context } from "./context.ts";

interface LintFlags {
  fix?: boolean;
  strict?: boolean;
  targets?: string[];
}

export async function lintCommand({ host, terminal, flags, args }: Context<LintFlags>): Promise<number> {
  const asked = { ...flags, items: itemArguments(args) };
  const { findings: fixes, items: renamed } = flags.fix ? await fix(host, asked) : { findings: [], items: asked.items };
  const { findings, items, targets } = lint(host, { ...asked, items: renamed });
  const checked = `${plural(items, "item")} for ${plural(targets.length, "tool")}`;
  return showFindings(terminal, [...fixes, ...findings], checked, flags.strict);
}
