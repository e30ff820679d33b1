/** The adapter's part that runs a hook under Claude Code's contract, and gives a verdict: block, ask or context. */
export const HOOKS = String.raw`
function matches(matcher, value) {
  if (!matcher) return true;
  const names = value === "Agent" ? [value, "Task"] : [value];
  const listed = /^[\w|, -]+$/.test(matcher) && matcher.split(/[|, ]+/);
  return names.some((name) => (listed ? listed.includes(name) : new RegExp(matcher).test(name)));
}

function start({ command, timeout }, payload) {
  const project = projectOf(payload);
  const child = spawn(command, { shell: true, cwd: project, env: { ...process.env, CLAUDE_PROJECT_DIR: project } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  // A hook need not read its input.
  child.stdin.on("error", () => {});
  child.stdin.end(JSON.stringify(payload));
  return new Promise((done, fail) => {
    const end = (code) => {
      clearTimeout(timer);
      child.stdout.destroy();
      child.stderr.destroy();
      done({ code, ...output });
    };
    let timer = setTimeout(() => child.kill("SIGKILL"), timeout ?? 600000);
    child.on("error", fail).on("close", end);
    // What the hook leaves running may keep its pipes open.
    child.on("exit", (code) => (clearTimeout(timer), (timer = setTimeout(end, 500, code))));
  });
}

/** An allow is never passed on, since it could override the tool's own rules. */
function verdictOf(event, { code, stdout, stderr }) {
  const blocked = "Blocked by a hook.";
  if (code === 2) return event.startsWith("Session") ? {} : { block: stderr.trim() || blocked };
  if (code !== 0) return { error: stderr.trim() || "A hook failed or timed out." };
  let reply;
  try {
    reply = { ...JSON.parse(/^\s*\{.*/s.exec(stdout)[0]) };
  } catch {
    return ["SessionStart", "UserPromptSubmit"].includes(event) ? { context: stdout.trim() } : {};
  }
  const { permissionDecision, permissionDecisionReason, additionalContext, updatedInput } = reply.hookSpecificOutput ?? {};
  const reason = permissionDecisionReason || reply.reason || reply.stopReason || blocked;
  if (permissionDecision === "deny" || reply.decision === "block") return { block: reason };
  if (reply.continue === false && event !== "Stop") return { block: reason };
  if (updatedInput) return { block: "A hook would change this call, which it can do only in Claude Code." };
  return permissionDecision === "ask" ? { ask: reason } : { context: additionalContext };
}

async function runHook(hook, given) {
  const { event, matcher = "" } = hook;
  const payload = { ...given, hook_event_name: event };
  let payloads = [payload];
  if (event.endsWith("ToolUse")) {
    const tool_response = given.tool_response ?? given.tool_result;
    const calls = callsOf(given, matcher).filter(({ name }) => matches(matcher, name));
    payloads = calls.map(({ name, input }) => ({ ...payload, tool_name: name, tool_input: input, tool_response }));
  } else if (event.startsWith("Session")) {
    if (given.source === "new") payload.source = "startup";
    if (!matches(matcher, payload.source ?? payload.reason)) return {};
  } else if (event === "UserPromptSubmit" && !given.prompt) {
    // Qwen Code also sends this event after each tool call.
    return {};
  }
  const verdict = {};
  for (const one of payloads) {
    for (const [key, text] of Object.entries(verdictOf(event, await start(hook, one))))
      if (text) verdict[key] = verdict[key] ? verdict[key] + "\n" + text : text;
    if (verdict.block && event === "PreToolUse") break;
  }
  return verdict;
}
`;
