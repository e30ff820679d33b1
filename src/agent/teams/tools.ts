import { LoadoutError } from "../../system/errors.ts";
import { makeAgent } from "../agents.ts";
import { definitionOf, modelIn, subjectOf } from "../definitions.ts";
import { builtIn, flag, object, oneOf, text } from "../tools/define.ts";
import { LEAD } from "../types.ts";
import { outcomeOf, type RequestType } from "./post.ts";
import { Teammate } from "./teammate.ts";

const asName = (typed: string) => typed.trim().toLowerCase();

const spawnTeammate = builtIn<{ name: string; role: string; prompt?: string; agent?: string; needs_plan?: boolean }>({
  name: "spawn_teammate",
  description:
    "Start a teammate who works beside you, and takes free tasks by itself. To wait for the team, reply with no call.",
  schema: object({
    name: text(),
    role: text(),
    "prompt?": text(),
    "agent?": text("A subagent's definition"),
    "needs_plan?": flag("It changes nothing until you approve its plan"),
  }),
  async run({ name: typed, role, prompt, agent: kind, needs_plan = false }, { agent: lead, run }) {
    const { session } = lead;
    const name = asName(typed);
    session.team.admit(name);
    const definition = definitionOf(session, kind);
    // The rules about a subagent hold for a teammate that is made from it.
    const use = { tool: session.tools.get("subagent")!, input: { agent: kind }, subject: subjectOf(definition) };
    const denial = kind && (session.gate.denial(use) ?? (await session.gate.pass(lead, use, undefined, run)));
    if (denial) throw new LoadoutError("denied", denial);
    const member = new Teammate(session, name, needs_plan);
    const plan = needs_plan ? ` Before you change anything, send your plan to ${LEAD} as a plan_approval.` : "";
    const brief = `You are ${name}, a teammate of the agent ${LEAD}. Your role: ${role}\nYou are given messages and tasks. Reply with no call when you have done one.${plan}`;
    const model = modelIn(definition, session, lead.model, run);
    member.start(
      await makeAgent(session, { name, role: "teammate", model, definition, brief, hooks: member.hooks }, run),
      prompt,
      run,
    );
    return `${name} has joined.`;
  },
});

const sendMessage = builtIn<{ to: string; text: string; type?: RequestType }>({
  name: "send_message",
  description: `Write to a teammate or to ${LEAD}. With a type it is a request: ${LEAD} asks for shutdown, a teammate for plan_approval.`,
  schema: object({ to: text(), text: text(), "type?": oneOf("shutdown", "plan_approval") }),
  run({ to: typed, text: said, type }, { agent }) {
    const [from, { team }] = [agent.name, agent.session];
    const to = asName(typed);
    const others = [LEAD, ...team.members.keys()].filter((name) => name !== from);
    if (!others.includes(to))
      throw new LoadoutError("not-found", `you cannot write to ${typed}`, {
        hint: `The team has ${others.join(", ") || "nobody else"}.`,
      });
    if (type === undefined) {
      team.send({ from, to, text: said });
      return "Sent.";
    }
    if ((type === "shutdown" ? from : to) !== LEAD)
      throw new LoadoutError(
        "invalid",
        type === "shutdown" ? `only ${LEAD} asks for a shutdown` : `a plan goes to ${LEAD}`,
      );
    const request =
      type === "shutdown" ? team.post.request(type, from, to, said) : team.members.get(from)!.plans.submit(said);
    team.stir();
    return outcomeOf(request);
  },
});

const respond = builtIn<{ id: string; approve: boolean; text?: string }>({
  name: "respond",
  description: "Answer a request that you were sent.",
  schema: object({ id: text(), approve: flag(), "text?": text() }),
  run({ id, approve, text: said }, { agent }) {
    const [from, { team }] = [agent.name, agent.session];
    const request = team.post.answer(id.trim(), from, approve, said);
    if (request.type === "shutdown") team.members.get(from)!.isLeaving = approve;
    team.send({ from, to: request.from, text: outcomeOf(request), isQuiet: approve });
    return outcomeOf(request);
  },
});

export const TEAMMATE_TOOLS = [spawnTeammate, sendMessage, respond];
