// A made-up month of work, as Claude Code and Gemini CLI write it down, without the conversations themselves.
import { basename } from "node:path";

const SESSIONS = 14;
const INPUT_TOKENS = 24_000;

export const daysAgo = (days) => new Date(Date.now() - days * 24 * 60 * 60 * 1000);

/** The tracker is in daily use, though few of its tools are. The browser is needed once in the month. */
function geminiCalls(session) {
  const tracker = ["search_tickets", "get_ticket", session % 3 === 0 ? "add_comment" : "get_diff"];
  const browser = session === 4 ? ["open_page", "screenshot"] : [];
  return [...tracker.map((tool) => `mcp_tracker_${tool}`), ...browser.map((tool) => `mcp_browser_${tool}`)];
}

const claudeCalls = (session) => [
  { name: "Bash", input: { command: "make test" } },
  session % 4 === 0
    ? { name: "Skill", input: { skill: "release-notes" } }
    : { name: "Agent", input: { subagent_type: "reviewer" } },
];

const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** By their paths from the home folder. */
export function transcripts(project) {
  const gemini = `.gemini/tmp/${basename(project)}`;
  const files = { [`${gemini}/.project_root`]: project };
  for (let session = 0; session < SESSIONS; session += 1) {
    const [sessionId, timestamp] = [`sample-${session}`, daysAgo(1 + 2 * session).toISOString()];
    files[`${gemini}/chats/session-${sessionId}.jsonl`] = lines([
      { sessionId, startTime: timestamp },
      ...geminiCalls(session).map((name, turn) => {
        const id = `${sessionId}-${turn}`;
        return { id, timestamp, type: "gemini", tokens: { input: INPUT_TOKENS }, toolCalls: [{ id, name, args: {} }] };
      }),
    ]);
    files[`.claude/projects/${project.replace(/\W/g, "-")}/${sessionId}.jsonl`] = lines(
      claudeCalls(session).map((call, turn) => {
        const id = `${sessionId}-${turn}`;
        const message = { id, content: [{ type: "tool_use", id, ...call }], usage: { input_tokens: INPUT_TOKENS } };
        return { type: "assistant", uuid: id, sessionId, timestamp, cwd: project, message };
      }),
    );
  }
  return files;
}
