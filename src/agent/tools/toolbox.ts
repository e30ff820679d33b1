import { GATEWAY, matchesStars } from "../../hub/exposure.ts";
import { gatewayName } from "../../hub/gateway-names.ts";
import { LoadoutError } from "../../system/errors.ts";
import { type Run, warn } from "../../system/run.ts";
import { isMcp, toolPattern } from "../../targets/guards/checks.ts";
import { rulesIn } from "../options.ts";
import type { Session } from "../session.ts";
import { TASK_TOOLS } from "../tasks/tools.ts";
import { TEAMMATE_TOOLS } from "../teams/tools.ts";
import { bash, job } from "./bash.ts";
import { callableTools } from "./callables.ts";
import { editFile, readFile, writeFile } from "./files.ts";
import { toolFromCode } from "./from-code.ts";
import { saveMemory } from "./memory.ts";
import { glob, grep } from "./search.ts";
import { serverTools } from "./servers.ts";
import { loadSkillTool } from "./skills.ts";
import { subagent } from "./subagent.ts";
import { todoWrite } from "./todos.ts";

/** A deny with a slip in it would be a guard that only looks installed. A searched server's tools are not known yet. */
function warnOfIdleRules({ options, tools, runtime }: Session, searched: string[], run: Run): void {
  const given = Object.values(rulesIn(options)).flat().filter(isMcp);
  if (given.length === 0) return;
  const skills = runtime.skills.list().skills.map(({ name }) => `mcp__${GATEWAY}__${gatewayName("skill", name)}`);
  const names = [...skills, ...[...tools.values()].flatMap(({ name, aliases = [] }) => [name, ...aliases])];
  for (const rule of given) {
    const pattern = toolPattern(rule).toLowerCase();
    const isSearched = searched.some(
      (server) => pattern.includes(`__${server.toLowerCase()}__`) || pattern.startsWith("mcp__*"),
    );
    if (!isSearched && !names.some((name) => matchesStars(pattern, name.toLowerCase())))
      warn(run, `the rule ${rule.text} matches no tool`);
  }
}

/** In an order that is the same on every run, with the harness's own first. */
export async function addTools(session: Session, window: number, run: Run): Promise<void> {
  const own = [bash, job, readFile, writeFile, editFile, glob, grep, todoWrite, subagent, loadSkillTool, saveMemory];
  const servers = await serverTools(session, window, run);
  session.instructions = servers.instructions;
  for (const tool of [...own, ...TASK_TOOLS, ...TEAMMATE_TOOLS, ...servers.tools, ...callableTools(session, run)])
    session.tools.set(tool.name, tool);
  for (const tool of (session.options.tools ?? []).map(toolFromCode)) {
    if (session.tools.has(tool.name)) throw new LoadoutError("usage", `there is a tool named ${tool.name} already`);
    session.tools.set(tool.name, tool);
  }
  warnOfIdleRules(session, servers.searched, run);
}
