import { jsonLines } from "../../../system/json-lines.ts";
import { valueAt } from "../../../system/values.ts";
import { named, usedBy, type Vocabulary } from "../calls.ts";
import type { Tally } from "../history.ts";
import { eachTranscript, type Reader, type Transcript } from "../reader.ts";
import { listAt, sumOf, textAt, textsOf, timeOf } from "../rows.ts";

const TOOLS: Vocabulary = { read: ["read", "path"], bash: ["shell", "command"] };

/** `/skill:NAME` puts the whole skill in the prompt. */
const skillIn = (prompt: string) => named("entry", /^<skill name="([^"]+)"/.exec(prompt)?.[1]);

function read({ path, changed }: Transcript, tally: Tally): void {
  let folder: string | undefined;
  let count = 0;
  for (const row of jsonLines(path, ['"session"', '"assistant"', "<skill name="])) {
    folder ??= textAt(row, "cwd");
    const at = { session: path, time: timeOf(row, changed), folder };
    // A fork copies rows with their ids, which are too short to stand alone.
    const id = `${textAt(row, "id") ?? path + (count += 1)} ${textAt(row, "timestamp")}`;
    const role = textAt(row, "message", "role");
    if (role === "user") tally.use(at, id, textsOf(row, "message", "content").flatMap(skillIn));
    if (role !== "assistant") continue;
    tally.request(at, id, sumOf(valueAt(row, ["message", "usage"]), "input", "cacheRead", "cacheWrite"));
    const calls = listAt(row, "message", "content").filter(({ type }) => type === "toolCall");
    const used = calls.flatMap((call) => usedBy(TOOLS, textAt(call, "name"), call.arguments));
    tally.use(at, id, used);
  }
}

export const pi: Reader = {
  recordsCommands: false,
  read: (reading) => eachTranscript(reading, ["sessions"], (file) => read(file, reading.tally)),
};
