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

const BARE = { gemini: { tokens: { input: INPUT_TOKENS } }, claude: { usage: { input_tokens: INPUT_TOKENS } } };

/** A request with all that a price needs. Later ones in a session read more from the cache. */
function priced(session, turn) {
  const [cached, output] = [turn * 3500, 300 + (((session + 3) * (turn + 5) * 97) % 1400)];
  return {
    gemini: { model: "gemini-2.5-pro", tokens: { input: INPUT_TOKENS + cached, cached, output } },
    claude: {
      model: session % 3 === 1 ? "claude-opus-4-5" : "claude-sonnet-4-5",
      usage: { input_tokens: INPUT_TOKENS, cache_read_input_tokens: cached, output_tokens: output },
    },
  };
}

/** By their paths from the home folder. With `isPriced`, sessions differ in length and name their models. */
export function transcripts(project, isPriced = false) {
  const gemini = `.gemini/tmp/${basename(project)}`;
  const files = { [`${gemini}/.project_root`]: project };
  for (let session = 0; session < SESSIONS; session += 1) {
    const [sessionId, timestamp] = [`sample-${session}`, daysAgo(1 + 2 * session).toISOString()];
    const spent = (turn) => (isPriced ? priced(session, turn) : BARE);
    /** Turns that call no tool follow those that do, and the last of them come a day later. */
    const turns = (calls, step) => [...calls, ...Array.from({ length: isPriced ? 8 + ((session * step) % 17) : 0 })];
    const timeOf = (turn) => (turn < 7 ? timestamp : daysAgo(2 * session).toISOString());
    files[`${gemini}/chats/session-${sessionId}.jsonl`] = lines([
      { sessionId, startTime: timestamp },
      ...turns(geminiCalls(session), 5).map((name, turn) => {
        const id = `${sessionId}-${turn}`;
        const toolCalls = name ? [{ id, name, args: {} }] : [];
        return { id, timestamp: timeOf(turn), type: "gemini", ...spent(turn).gemini, toolCalls };
      }),
    ]);
    files[`.claude/projects/${project.replace(/\W/g, "-")}/${sessionId}.jsonl`] = lines(
      turns(claudeCalls(session), 7).map((call, turn) => {
        const id = `${sessionId}-${turn}`;
        const message = { id, content: call ? [{ type: "tool_use", id, ...call }] : [], ...spent(turn).claude };
        return { type: "assistant", uuid: id, sessionId, timestamp: timeOf(turn), cwd: project, message };
      }),
    );
  }
  return files;
}
