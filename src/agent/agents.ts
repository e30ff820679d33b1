import type { Defined } from "../hub/items.ts";
import { attempt } from "../system/errors.ts";
import { type Run, warn } from "../system/run.ts";
import { Context, USUAL_WINDOW } from "./compaction/context.ts";
import { limitsIn, skillsIn } from "./definitions.ts";
import { TEAM_TOOLS } from "./gates/given-rules.ts";
import { History } from "./history.ts";
import type { Hooks } from "./hooks/hooks.ts";
import { Model } from "./model.ts";
import { DEFAULTS } from "./options.ts";
import { sectionsFor } from "./prompt.ts";
import type { Session } from "./session.ts";
import { loadSkill, loadSkillTool, skillReminders } from "./tools/skills.ts";
import { todoReminders } from "./tools/todos.ts";
import type { Agent, Tool } from "./types.ts";

interface Casting extends Pick<Agent, "name" | "role"> {
  model: string | undefined;
  definition?: Defined;
  /** Says in the prompt what it is there for. */
  brief?: string;
  hooks?: Hooks[];
}

/** Nobody but the lead starts another agent. */
const WITHHELD: Record<Agent["role"], string[]> = {
  lead: [],
  subagent: ["subagent", ...TEAM_TOOLS],
  teammate: ["subagent", "spawn_teammate"],
};

export async function windowFor({ runtime, options }: Session, model: Model, run: Run): Promise<number> {
  const stated = model.name === options.model ? options.window : undefined;
  // What the user states goes over the bundled data, and not over the policy.
  const known = await runtime.models.windowOf(stated === undefined ? model.models : [], run);
  const window = Math.min(known, stated ?? Infinity);
  return Number.isFinite(window) ? window : USUAL_WINDOW;
}

function roleText({ brief, definition }: Casting, session: Session, run: Run): string {
  const skills = (definition ? skillsIn(definition) : []).map((name) => {
    const isOpen =
      session.gate.doubt({ tool: loadSkillTool, subject: loadSkillTool.subject!({ name }, session) }) === undefined;
    const text = isOpen ? attempt([], "", () => loadSkill(session, name)) : undefined;
    if (text === undefined) warn(run, `${definition!.id} names the skill ${name}, which is not there or not allowed`);
    return text;
  });
  return [brief, definition?.body, ...skills].filter(Boolean).join("\n\n");
}

/** The lead, a subagent or a teammate. It goes on from its journal, if it has one. */
export async function makeAgent(session: Session, casting: Casting, run: Run): Promise<Agent> {
  const { name, role, definition } = casting;
  const { runtime, folder, gate, options } = session;
  const model = new Model(session, casting.model);
  const { offers, refused, forbids, lacking } = limitsIn(definition, session);
  if (lacking.length > 0)
    warn(run, `${definition!.id} lists tools that this agent does not have: ${lacking.join(", ")}`);
  // A teammate cannot do without the tools of the team, whatever its definition lists.
  const isOwed = (tool: Tool) => role === "teammate" && TEAM_TOOLS.includes(tool.name);
  const tools = [...session.tools.values()].filter(
    (tool) => !WITHHELD[role].includes(tool.name) && (offers(tool) || isOwed(tool)) && gate.banOn(tool) === undefined,
  );
  const { compaction_threshold: threshold, auto_compaction: compacts } = runtime.policy();
  const context = new Context({
    counter: model.counter,
    folder,
    window: await windowFor(session, model, run),
    threshold,
    compacts,
    tools: tools.map(({ name: tool, description, schema }) => ({ name: tool, description, schema })),
  });
  const text = roleText(casting, session, run);
  const setPrompt = async (own: Run) => context.setPrompt(await sectionsFor(agent, text, own));
  const ownTurns = Number(definition?.fields.maxTurns) || (role === "subagent" ? DEFAULTS.subagentTurns : Infinity);
  const history = new History(folder.historyOf(name));
  const agent: Agent = {
    name,
    role,
    session,
    model,
    context,
    tools: new Map(tools.map((tool) => [tool.name, tool])),
    history,
    maxTurns: Math.min(ownTurns, options.maxTurns ?? DEFAULTS.maxTurns),
    denies: refused,
    forbids: forbids && ((use) => (isOwed(use.tool) ? undefined : forbids(use))),
    hooks: [
      // The provider's cache is lost then anyway, and a summary may have added memories.
      { afterCompaction: (event) => setPrompt(event.run) },
      todoReminders(),
      skillReminders(session, history),
      session.jobs.hooks,
      ...(casting.hooks ?? []),
      ...session.hooks,
    ],
  };
  await setPrompt(run);
  return agent;
}
