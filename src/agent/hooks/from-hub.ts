import { hookApproval } from "../../hub/guard-approvals.ts";
import { type Hook, namesIn } from "../../hub/hooks.ts";
import { isApproved } from "../../hub/trust.ts";
import { withoutRedisUrl } from "../../system/host.ts";
import { startTree } from "../../system/process-tree.ts";
import { type Run, step, warn } from "../../system/run.ts";
import { defined, type Fields } from "../../system/values.ts";
import { BLOCKED, verdictOf } from "../../targets/guards/adapter/verdict.ts";
import type { HubHook } from "../outfit.ts";
import { finish } from "../process.ts";
import type { HookVerdict } from "../published.ts";
import type { Session } from "../session.ts";
import { type Agent, LEAD, type Use } from "../types.ts";
import type { Hooks } from "./hooks.ts";
import { limitedStop } from "./stop-limit.ts";

const DEFAULT_TIMEOUT_MS = 600_000;

function matches({ matcher }: Hook, names: string[]): boolean {
  if (matcher === undefined) return true;
  const listed = namesIn(matcher);
  return names.some((name) => listed?.includes(name) ?? RegExp(matcher).test(name));
}

/** Runs one hook under Claude Code's contract. As there, it has the user's variables and no sandbox. */
async function runHook(session: Session, { item, root }: HubHook, fields: Fields, outer: Run): Promise<HookVerdict> {
  const { host, project } = session.runtime;
  const { event, command, timeout = DEFAULT_TIMEOUT_MS } = item.fields as Hook;
  // The agent can edit the project, and so the script that guards it.
  if (root !== undefined && !isApproved(host, hookApproval(root, item))) {
    const message = `${item.id} has changed since it was trusted, and is not run`;
    warn(outer, `${message}; \`loadout trust\` approves it`);
    return event === "PreToolUse" ? { block: message } : {};
  }
  const { id: session_id, historyOf } = session.folder;
  const payload = {
    session_id,
    transcript_path: historyOf(LEAD).path,
    cwd: host.cwd,
    hook_event_name: event,
    ...fields,
  };
  return step(outer, item.id, event, async (run) => {
    const env = { ...withoutRedisUrl(host.env), CLAUDE_PROJECT_DIR: project, LOADOUT_PROJECT: project };
    const shell = host.platform === "win32" ? "sh" : "/bin/sh";
    const tree = startTree(shell, ["-c", command], { cwd: project, env });
    const ended = await finish(tree, { input: JSON.stringify(payload), timeout, signal: run.signal });
    const { error, ...verdict } = verdictOf(event, ended);
    if (error) warn(run, `${item.id} ${ended.cutShort ?? `failed: ${error.slice(0, 300)}`}`);
    if (verdict.ask) return { ask: `${item.id} asks first${verdict.ask === BLOCKED ? "" : ` (${verdict.ask})`}` };
    return verdict.block && event === "PreToolUse" ? { block: `Blocked by ${item.id}: ${verdict.block}` } : verdict;
  });
}

/** A call in Claude Code's words, since a hub's hooks are written once for every tool. */
function callFields({ tool, input, subject }: Use, spelling: "path" | "real" = "path"): Fields {
  const more = subject?.kind === "path" ? { file_path: subject[spelling] } : {};
  const named = { subagent: { subagent_type: input.agent }, load_skill: { skill: input.name } }[tool.name];
  return { tool_name: tool.aliases?.[0] ?? tool.name, tool_input: { ...input, ...more, ...named } };
}

export function hooksFromHub(session: Session, hook: HubHook): Hooks {
  const stated = hook.item.fields as Hook;
  const run = ({ agent, run: outer }: { agent: Agent; run: Run }, fields: Fields) =>
    runHook(session, hook, { ...(agent.role !== "lead" && { agent_id: agent.name }), ...fields }, outer);
  const covers = ({ tool }: Use) => matches(stated, [tool.name, ...(tool.aliases ?? [])]);
  const stop = limitedStop(hook.item.id, async (event, isRepeat) => {
    if ((event.agent.role === "lead") !== (stated.event === "Stop")) return undefined;
    return run(event, { stop_hook_active: isRepeat, last_assistant_message: event.result });
  });
  const byEvent: Partial<Record<Hook["event"], Hooks>> = {
    UserPromptSubmit: {
      promptSubmit: (event) => (event.agent.role === "lead" ? run(event, { prompt: event.prompt }) : undefined),
    },
    PreToolUse: {
      async beforeTool(event) {
        const { use } = event;
        if (!covers(use)) return undefined;
        const verdict = await run(event, callFields(use));
        // A guard is asked about the link, and about where it leads.
        const isLink = use.subject?.kind === "path" && use.subject.real !== use.subject.path;
        return isLink && !verdict.block
          ? { ...verdict, ...defined(await run(event, callFields(use, "real"))) }
          : verdict;
      },
    },
    PostToolUse: {
      afterTool(event) {
        const tool_response = { output: event.output.text, is_error: event.output.isError === true };
        return covers(event.use) ? run(event, { ...callFields(event.use), tool_response }) : undefined;
      },
    },
    PreCompact: { beforeSummary: (event) => (matches(stated, ["auto"]) ? run(event, { trigger: "auto" }) : undefined) },
    Stop: { stop },
    SubagentStop: { stop },
  };
  return byEvent[stated.event] ?? {};
}

/** Runs the hooks for a run's start or end, and gives what they have for the model. */
export async function sessionHooks(session: Session, event: Hook["event"], cause: Fields, run: Run): Promise<string> {
  const contexts: (string | undefined)[] = [];
  for (const hook of session.outfit.hooks) {
    const stated = hook.item.fields as Hook;
    if (stated.event === event && matches(stated, Object.values(cause).map(String)))
      contexts.push((await runHook(session, hook, cause, run)).context);
  }
  return contexts.filter(Boolean).join("\n");
}
