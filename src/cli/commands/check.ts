import { relative } from "node:path";
import { check, type CheckOptions } from "../../check/check.ts";
import type { Problem } from "../../system/errors.ts";
import { problemsJson, showProblems } from "../show-problems.ts";
import { hasTerminal, oneLine, table } from "../terminal.ts";
import type { Context } from "./context.ts";

const escaped = (text: string, special: RegExp) => text.replace(special, encodeURIComponent);

/** A workflow command, with the escapes of actions/toolkit's command.ts. */
function annotation(root: string, level: string, title: string, { path, line, message, hint }: Problem): string {
  const file = path && relative(root, path);
  const properties = Object.entries({ file: file.startsWith("..") ? "" : file, line, title })
    .filter(([, value]) => value)
    .map(([key, value]) => `${key}=${escaped(String(value), /[%\r\n:,]/g)}`);
  return `::${level} ${properties.join(",")}::${escaped([message, hint].filter(Boolean).join("\n"), /[%\r\n]/g)}`;
}

export async function checkCommand({ host, terminal, flags }: Context<CheckOptions>): Promise<number> {
  const checks = await check(host, { ...flags, hasTerminal: hasTerminal() });
  const ok = checks.every(({ status }) => status !== "failed");
  terminal.json({
    ok,
    checks: checks.map((one) => ({ ...one, ...problemsJson(one) })),
    ...problemsJson({ errors: checks.flatMap(({ errors }) => errors) }),
  });
  const { GITHUB_ACTIONS, GITHUB_WORKSPACE = host.cwd } = host.env;
  for (const { name, errors, warnings = [] } of checks) {
    showProblems(terminal, { errors });
    if (GITHUB_ACTIONS !== "true") continue;
    const annotate = (level: string) => (one: Problem) => annotation(GITHUB_WORKSPACE, level, `loadout ${name}`, one);
    terminal.print([...errors.map(annotate("error")), ...warnings.map(annotate("warning"))]);
  }
  const { green, red, dim } = terminal.color;
  const marks = { passed: green("ok"), failed: red("FAILED"), skipped: dim("skipped") };
  terminal.print(table(checks.map(({ name, status, summary }) => [name, marks[status], oneLine(summary)])));
  return ok ? 0 : 1;
}
