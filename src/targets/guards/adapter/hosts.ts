/** For a tool that starts the adapter as a command: `permissions`, or `hook EVENT MATCHER COMMAND`. */
export const AS_COMMAND = String.raw`
async function main([kind, event = "PreToolUse", matcher, command]) {
  // VS Code reads Copilot CLI's hooks too, with other payloads, and runs Claude Code's copy as well.
  if (TOOL === "copilot-cli" && !process.env.COPILOT_CLI) return;
  const payload = { cwd: process.cwd(), ...JSON.parse(await text(process.stdin)) };
  const verdict = await judge(kind === "hook" ? { event, matcher, command } : kind, payload);
  // After a call there is nothing left to block, and the others would hide the result or the reason.
  if (event === "PostToolUse" && verdict.block && TOOL !== "codex") Object.assign(verdict, { context: verdict.block, block: undefined });
  const block = verdict.block ?? (CAN_ASK ? undefined : verdict.ask);
  const decision = block ? "deny" : verdict.ask && "ask";
  const details = decision
    ? { permissionDecision: decision, permissionDecisionReason: block ?? verdict.ask }
    : verdict.context && { additionalContext: verdict.context };
  const reply = (value) => process.stdout.write(JSON.stringify(value));
  if (TOOL === "copilot-cli") {
    // It hides what a hook writes to stderr, and blocks a prompt only for a reply in JSON.
    if (block && event !== "PreToolUse") reply({ decision: "block", reason: block });
    else if (details) reply(details);
  } else if (block) {
    process.stderr.write(block);
    process.exitCode = 2;
  } else if (details) reply({ hookSpecificOutput: { hookEventName: payload.hook_event_name, ...details } });
  else if (verdict.error && TOOL !== "cursor") reply({ systemMessage: verdict.error });
}

await main(process.argv.slice(2));
`;

export const AS_OPENCODE_PLUGIN = String.raw`
/**
 * In OpenCode's map the last match wins. Allows go right after a catch-all that asks, and asks before the first deny,
 * so that no rule of the user's is weakened.
 */
function addRules(config, { allow, ask }) {
  const asMap = (value) => (typeof value === "string" ? { "*": value } : { ...value });
  const { bash, ...others } = asMap(config.permission);
  const general = Object.entries(others).filter(([key]) => /[*?]/.test(key) && isWhole(key.replace(/[^\w*?]/g, "\\$&").replace(/[*?]/g, ".*"), "bash"));
  if (allow.length + ask.length === 0 || general.some(([, action]) => typeof action !== "string" || action === "deny")) return;
  const rules = Object.entries(asMap(bash));
  const hasCatchAll = rules[0]?.[0] === "*";
  const isNew = ([pattern]) => !rules.some(([own]) => own === pattern);
  if ((hasCatchAll ? rules[0][1] : general.at(-1)?.[1]) === "ask" && allow.length > 0) {
    // OpenCode's patterns also cover a redirection, and its asks miss a command with odd spaces.
    const added = [...allow.map((pattern) => [pattern, "allow"]), ...["*>*", "*  *", "*\t*"].map((pattern) => [pattern, "ask"])];
    rules.splice(hasCatchAll ? 1 : 0, 0, ...added.filter(isNew));
  }
  const kept = rules.filter(([pattern, action], at) => action === "deny" || !ask.includes(pattern) || rules.slice(0, at).some(([, one]) => one === "deny"));
  const firstDeny = kept.findIndex(([, action]) => action === "deny");
  const asks = ask.filter((pattern) => !kept.some(([own]) => own === pattern)).map((pattern) => [pattern, "ask"]);
  kept.splice(firstDeny < 0 ? kept.length : firstDeny, 0, ...asks);
  config.permission = { ...(bash === undefined ? others : config.permission), bash: Object.fromEntries(kept) };
}

export const plugin = (job) => async ({ directory }) => {
  const run = ({ tool, sessionID }, tool_input, tool_response) =>
    judge(job, { session_id: sessionID, cwd: directory, tool_name: tool, tool_input, tool_response });
  if (job.event === "PostToolUse") {
    return {
      async "tool.execute.after"(call, result) {
        const { block, context } = await run(call, call.args, result);
        const note = block ?? context;
        if (note && Array.isArray(result.content)) result.content.push({ type: "text", text: note });
        else if (note) result.output += "\n\n" + note;
      },
    };
  }
  return {
    async config(config) {
      if (job === "permissions") addRules(config, readChecks().bash);
    },
    async "tool.execute.before"(call, { args }) {
      const { block, ask } = await run(call, args);
      if (block ?? ask) throw new Error(block ?? ask);
    },
  };
};
`;

export const AS_PI_EXTENSION = String.raw`
export const plugin = (job) => (pi) => {
  const run = ({ cwd, sessionManager }, payload) => judge(job, { session_id: sessionManager.getSessionId(), cwd, ...payload });
  if (job.event === "UserPromptSubmit") {
    pi.on("input", async ({ text, images }, session) => {
      const { block, context } = await run(session, { prompt: text });
      if (!block) return context ? { action: "transform", text: text + "\n\n" + context, images } : { action: "continue" };
      if (session.hasUI) session.ui.notify(block, "error");
      else console.error(block);
      return { action: "handled" };
    });
  } else if (job.event === "PostToolUse") {
    pi.on("tool_result", async ({ toolName, input, content, isError }, session) => {
      const { block, context } = isError ? {} : await run(session, { tool_name: toolName, tool_input: input, tool_response: content });
      if (block ?? context) return { content: [...content, { type: "text", text: block ?? context }] };
    });
  } else {
    pi.on("tool_call", async ({ toolName, input }, session) => {
      const { block, ask } = await run(session, { tool_name: toolName, tool_input: input });
      const isRefused = block || (ask && !(session.hasUI && (await session.ui.confirm(ask, JSON.stringify(input)))));
      if (isRefused) return { block: true, reason: block ?? ask };
    });
  }
};
`;
