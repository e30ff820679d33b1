import { jsonLines } from "../../../system/json-lines.ts";
import { valueAt } from "../../../system/values.ts";
import { typedCommand, usedBy, type Vocabulary } from "../calls.ts";
import type { Named, Tally } from "../history.ts";
import { eachTranscript, type Reader, type Transcript } from "../reader.ts";
import { listAt, sumOf, textAt, timeOf } from "../rows.ts";

const TOOLS: Vocabulary = {
  skill: ["skill", "skill"],
  agent: ["agent", "subagent_type"],
  task: ["agent", "subagent_type"],
  run_shell_command: ["shell", "command"],
  read_file: ["read", "file_path"],
  read_mcp_resource: ["server", "server_name"],
};

/** A deferred tool is called through `tool_call`. */
function usedByCall(call: unknown): Named[] {
  const [name, args] = [textAt(call, "name"), valueAt(call, ["args"])];
  return name === "tool_call"
    ? usedBy(TOOLS, textAt(args, "name"), valueAt(args, ["arguments"]))
    : usedBy(TOOLS, name, args);
}

function read({ path, changed }: Transcript, tally: Tally): void {
  let count = 0;
  for (const row of jsonLines(path, ['"assistant"', '"slash_command"'])) {
    const session = textAt(row, "sessionId") ?? path;
    const at = { session, time: timeOf(row, changed), folder: textAt(row, "cwd"), by: textAt(row, "agentName") };
    // A fork copies rows with their ids. The `ui_telemetry` rows repeat all of this.
    const id = textAt(row, "uuid") ?? `${path} ${(count += 1)}`;
    if (textAt(row, "systemPayload", "phase") === "invocation")
      tally.use(at, id, typedCommand(textAt(row, "systemPayload", "rawCommand")));
    if (row.type !== "assistant") continue;
    if (row.usageMetadata) tally.request(at, id, sumOf(row.usageMetadata, "promptTokenCount"));
    const calls = listAt(row, "message", "parts").map(({ functionCall }) => functionCall);
    tally.use(at, id, calls.flatMap(usedByCall));
  }
}

export const qwenCode: Reader = {
  recordsCommands: false,
  read: (reading) => eachTranscript(reading, ["projects"], (file) => read(file, reading.tally)),
};
