import { LoadoutError } from "../../system/errors.ts";
import type { Run } from "../../system/run.ts";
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

/** In an order that is the same on every run, with the harness's own first. */
export async function addTools(session: Session, run: Run): Promise<void> {
  const own = [bash, job, readFile, writeFile, editFile, glob, grep, todoWrite, subagent, loadSkillTool, saveMemory];
  const servers = await serverTools(session, run);
  session.instructions = servers.instructions;
  for (const tool of [...own, ...TASK_TOOLS, ...TEAMMATE_TOOLS, ...servers.tools, ...callableTools(session, run)])
    session.tools.set(tool.name, tool);
  for (const tool of (session.options.tools ?? []).map(toolFromCode)) {
    if (session.tools.has(tool.name)) throw new LoadoutError("usage", `there is a tool named ${tool.name} already`);
    session.tools.set(tool.name, tool);
  }
}
