import { always, builtIn, listOf, object, oneOf, text, whole } from "../tools/define.ts";
import { type Agent, LEAD } from "../types.ts";
import type { Task, Wish, Wording } from "./graph.ts";

type Shown = Omit<Task, "claim">;

export const taskLine = ({ id, status, subject, owner, blockedBy }: Shown) =>
  `#${id} [${status}${owner ? `, ${owner}` : ""}] ${subject}${blockedBy.length > 0 ? ` (blockedBy ${blockedBy.join(", ")})` : ""}`;

export const describeTask = (task: Shown) => `${taskLine(task)}\n${task.description}`.trimEnd();

function change({ name, session: { board, team } }: Agent, wish: Wish): Task {
  board.releaseAbandoned();
  const task = board.change(name, wish);
  if (name === LEAD) for (const { tried } of team.members.values()) tried.delete(task.id);
  team.stir();
  return task;
}

const wordingIn = ({ subject, description, blockedBy }: Wording) => ({ subject, description, blockedBy });
const WORDING = { "description?": text(), "blockedBy?": listOf(whole()) };

export const TASK_TOOLS = [
  builtIn<Wording>({
    name: "task_create",
    description: "Add a task to the list that teammates work from. Ids count up from 1.",
    schema: object({ subject: text(), ...WORDING }),
    run: (given, { agent }) => taskLine(change(agent, { create: wordingIn(given) })),
  }),
  builtIn<Wording & { id: number; status?: "pending" | "completed" }>({
    name: "task_update",
    description: "Complete a task, give it back as pending, or change it.",
    schema: object({ id: whole(), "status?": oneOf("pending", "completed"), "subject?": text(), ...WORDING }),
    run: ({ id, status, ...given }, { agent }) =>
      taskLine(change(agent, { update: { id, status, ...wordingIn(given) } })),
  }),
  builtIn<{ id?: number }>({
    name: "task_claim",
    description: "Take a task, or the next free one.",
    schema: object({ "id?": whole() }),
    run({ id }, { agent }) {
      const task = id === undefined ? agent.session.board.claimNext(agent.name) : change(agent, { claim: id });
      return task ? describeTask(task) : "No task is free.";
    },
  }),
  builtIn({
    name: "task_list",
    description: "List the tasks.",
    schema: object({}),
    isReadOnly: always,
    run(_, { agent: { session } }) {
      session.board.releaseAbandoned();
      return session.board.list().map(taskLine).join("\n") || "There are no tasks.";
    },
  }),
];
