import { eventOf, judge } from "../judge.ts";
import type { Input, Job, Payload } from "../types.ts";

interface Session {
  cwd: string;
  hasUI: boolean;
  sessionManager: { getSessionId(): string };
  ui: { notify(message: string, level: "error"): void; confirm(title: string, message: string): Promise<boolean> };
}

interface Events {
  input: { text: string; images?: unknown };
  tool_call: { toolName: string; input: Input };
  tool_result: Events["tool_call"] & { content: unknown[]; isError: boolean };
}

interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], session: Session) => Promise<unknown>): void;
}

function judgeIn({ cwd, sessionManager }: Session, job: Job, payload: Partial<Payload>) {
  return judge(job, { session_id: sessionManager.getSessionId(), cwd, ...payload });
}

async function onPrompt(job: Job, { text, images }: Events["input"], session: Session) {
  const { block, context } = await judgeIn(session, job, { prompt: text });
  if (!block) return context ? { action: "transform", text: `${text}\n\n${context}`, images } : { action: "continue" };
  if (session.hasUI) session.ui.notify(block, "error");
  else console.error(block);
  return { action: "handled" };
}

async function beforeCall(job: Job, { toolName, input }: Events["tool_call"], session: Session) {
  const { block, ask } = await judgeIn(session, job, { tool_name: toolName, tool_input: input });
  const isRefused = block || (ask && !(session.hasUI && (await session.ui.confirm(ask, JSON.stringify(input)))));
  if (isRefused) return { block: true, reason: block ?? ask };
}

async function afterCall(job: Job, { toolName, input, content, isError }: Events["tool_result"], session: Session) {
  if (isError) return;
  const verdict = await judgeIn(session, job, { tool_name: toolName, tool_input: input, tool_response: content });
  const note = verdict.block ?? verdict.context;
  if (note) return { content: [...content, { type: "text", text: note }] };
}

/** Makes the pi extension for one hook, or for the permissions. */
export function plugin(job: Job) {
  return (pi: Pi): void => {
    if (eventOf(job) === "UserPromptSubmit") pi.on("input", (event, session) => onPrompt(job, event, session));
    else if (eventOf(job) === "PostToolUse") pi.on("tool_result", (event, session) => afterCall(job, event, session));
    else pi.on("tool_call", (event, session) => beforeCall(job, event, session));
  };
}
