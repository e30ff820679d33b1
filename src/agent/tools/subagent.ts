import { slug } from "../../hub/items.ts";
import { attempt } from "../../system/errors.ts";
import { errorJson } from "../../system/run-errors.ts";
import { step } from "../../system/run.ts";
import { freeName } from "../../system/text.ts";
import { cached } from "../../system/values.ts";
import { makeAgent } from "../agents.ts";
import { definitionOf, limitsIn, modelIn, subjectOf } from "../definitions.ts";
import { work } from "../loop.ts";
import type { Session } from "../session.ts";
import { builtIn, object, text } from "./define.ts";

const BRIEF =
  "You are a subagent. Only your last reply goes back to the agent that asked, so put all that it needs there.";
const HARMLESS = ["read_file", "glob", "grep", "load_skill", "todo_write"];

const taken = new WeakMap<Session, Set<string>>();

/** The dot keeps it apart from every teammate's name. */
function freshName(session: Session, kind: string): string {
  const names = cached(taken, session, () => new Set(session.folder.agents));
  const name = freeName(`sub.${slug(kind).slice(0, 40)}`, (one) => names.has(one));
  names.add(name);
  return name;
}

export const subagent = builtIn<{ agent?: string; prompt: string }>({
  name: "subagent",
  aliases: ["Agent", "Task"],
  description: "Have a subagent do a part of the work. It sees only your prompt, and you get only its answer.",
  schema: object({ "agent?": text("One of those listed; else a general one"), prompt: text() }),
  isFree: true,
  isReadOnly({ agent }, session) {
    const { offers } = limitsIn(
      attempt([], "", () => definitionOf(session, agent)),
      session,
    );
    return [...session.tools.values()].filter(offers).every(({ name }) => HARMLESS.includes(name));
  },
  subject: ({ agent }, session) => subjectOf(definitionOf(session, agent)),
  run({ agent: typed, prompt }, { agent: parent, run: outer }) {
    const { session } = parent;
    const definition = definitionOf(session, typed);
    const name = freshName(session, definition?.name ?? "general");
    return step(outer, definition?.id ?? "agent/general", name, async (run) => {
      const model = modelIn(definition, session, parent.model, run);
      const agent = await makeAgent(session, { name, role: "subagent", model, definition, brief: BRIEF }, run);
      const { reason, text: answer, turns, error } = await work(agent, prompt, run);
      await session.jobs.endAll(run, agent);
      Object.assign(run.span.fields, { stop_reason: reason, turns });
      run.signal.throwIfAborted();
      if (reason === "done") return answer;
      const last = answer && `\nThe last that it said: ${answer}`;
      return { text: `The subagent stopped early (${reason}): ${errorJson(error).message}${last}`, isError: true };
    });
  },
});
