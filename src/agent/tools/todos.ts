import { LoadoutError } from "../../system/errors.ts";
import type { Hooks } from "../hooks/hooks.ts";
import { builtIn, listOf, object, oneOf, text } from "./define.ts";

export interface Todo {
  content: string;
  status: "pending" | "in_progress" | "completed";
}

const MOST = { items: 20, characters: 200 };
const REMIND_AFTER_TURNS = 3;
const MARKS = { pending: "[ ]", in_progress: "[>]", completed: "[x]" };

const listed = (todos: Todo[]) => todos.map(({ content, status }) => `${MARKS[status]} ${content}`).join("\n");
const isOpen = (todos: Todo[]) => todos.some(({ status }) => status !== "completed");

export const todoWrite = builtIn<{ todos: Todo[] }>({
  name: "todo_write",
  description: "Set your whole plan, for work of several steps. Keep one step in progress.",
  schema: object({ todos: listOf(object({ content: text(), status: oneOf(...Object.keys(MARKS)) })) }),
  isFree: true,
  run({ todos }, { agent }) {
    if (todos.length > MOST.items || todos.some(({ content }) => content.length > MOST.characters))
      throw new LoadoutError("limit", `a plan has at most ${MOST.items} steps, of ${MOST.characters} characters each`);
    if (todos.filter(({ status }) => status === "in_progress").length > 1)
      throw new LoadoutError("invalid", "only one step can be in progress");
    agent.history.setTodos(todos.map(({ content, status }) => ({ content, status })));
    return listed(todos) || "The plan is empty.";
  },
});

/** For one agent. With open steps it is reminded every three turns, and with none only once for each prompt. */
export function todoReminders(): Hooks {
  let [turns, hasReminded] = [0, false];
  let known: Todo[] | undefined;
  return {
    promptSubmit: () => void ([turns, hasReminded, known] = [0, false, undefined]),
    beforeTurn({ agent: { history, tools } }) {
      const { todos } = history;
      turns = todos === known ? turns + 1 : 0;
      known = todos;
      if (turns < REMIND_AFTER_TURNS || !tools.has("todo_write") || (!isOpen(todos) && hasReminded)) return undefined;
      [turns, hasReminded] = [0, true];
      if (isOpen(todos)) return { context: `Reminder: update your plan with todo_write.\n${listed(todos)}` };
      return { context: "Reminder: if several steps are left, plan them with todo_write." };
    },
    afterCompaction: ({ agent: { history } }) =>
      isOpen(history.todos) ? { context: `Your plan:\n${listed(history.todos)}` } : undefined,
  };
}
