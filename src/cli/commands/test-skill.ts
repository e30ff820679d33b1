import type { Runtime } from "../../runtime/runtime.ts";
import { type TestCase, type TestReport, testSkill } from "../../runtime/skills/test.ts";
import { LoadoutError, type Problem, toProblem } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import type { Fields } from "../../system/values.ts";
import { withOwnRuntime } from "../own-runtime.ts";
import { valuesArgument } from "../run-flags.ts";
import { showRunError } from "../show-outcome.ts";
import { problemsJson, showProblems } from "../show-problems.ts";
import { oneLine, type Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

function showReport(terminal: Terminal, { skill, cases, warnings }: TestReport): void {
  const { green, red, yellow, dim } = terminal.color;
  const colors = { passed: green, failed: red, unreached: yellow, inapplicable: dim };
  const hasCanary = cases.some(({ version }) => version !== cases[0]!.version);
  const show = ({ version, example, outcome, detail, error, trace_id }: TestCase) => {
    const subject = `${hasCanary ? `version ${version}, ` : ""}example ${example}`;
    const why = error ? [...showRunError(terminal, error), dim(`loadout logs --trace ${trace_id}`)] : [];
    return [
      `  ${colors[outcome](outcome.padEnd(12))} ${oneLine(`${subject}: ${detail}`)}`,
      ...why.map((line) => `    ${line}`),
    ];
  };
  terminal.print([oneLine(`skill/${skill}`), ...cases.flatMap(show)]);
  showProblems(terminal, { warnings: warnings.map((message) => ({ path: "", message })) });
}

async function testAll(runtime: Runtime, terminal: Terminal, typed: string[], input?: Fields) {
  const listed = typed.length === 0 ? runtime.skills.list() : undefined;
  const [skills, errors]: [TestReport[], Problem[]] = [[], listed?.errors ?? []];
  for (const name of listed?.skills.map((skill) => skill.name) ?? typed) {
    try {
      skills.push(await testSkill(runtime, name, input));
      showReport(terminal, skills.at(-1)!);
    } catch (error) {
      errors.push(toProblem(error, ""));
    }
  }
  return { skills, errors };
}

export async function testSkillCommand(context: Context<{ input?: string }>): Promise<number> {
  const { terminal, flags, args } = context;
  if (flags.input !== undefined && args.length !== 1)
    throw new LoadoutError("usage", "--input is for one skill", { hint: "Give its name." });
  const input = flags.input === undefined ? undefined : valuesArgument(context, flags.input);
  const { skills, errors } = await withOwnRuntime(context, (runtime) => testAll(runtime, terminal, args, input));
  const passing = skills.filter(({ passed }) => passed).length;
  const passed = errors.length === 0 && passing === skills.length;
  terminal.json({ passed, skills, ...problemsJson({ errors }) });
  if (skills.length > 0) terminal.print([`${passing} of ${plural(skills.length, "skill")} passed.`]);
  else if (passed) terminal.print(["No callable skills to test."]);
  showProblems(terminal, { errors });
  return passed ? 0 : 1;
}
