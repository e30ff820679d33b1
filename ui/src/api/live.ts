import { useDocumentVisibility } from "@mantine/hooks";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect } from "react";
import type { Topic } from "../../../src/server/changes.ts";
import { connection, project } from "./access.ts";
import { open } from "./client.ts";
import { outdate, queries } from "./hooks.ts";

const RETRY_MS = 2000;
/** The daemon ends after five minutes without a caller, and this page's token with it. */
const GREETING_MS = 60_000;

async function listen(folder: string | undefined, signal: AbortSignal): Promise<void> {
  const { body } = await open("GET /api/events", { project: folder }, signal);
  if (connection.get() === "lost") void queries.refetchQueries({ predicate: ({ state }) => state.status === "error" });
  connection.set("open");
  const events = body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let next = await events.read(); !next.done; next = await events.read()) {
    const { topic, time } = JSON.parse(next.value.data) as { topic?: Topic; time: number };
    if (topic) void outdate([topic], time);
  }
}

/** Follows the files while the page can be seen. A hidden page only keeps the daemon up, and catches up when it is back. */
export function useLiveUpdates(): void {
  const [folder, visibility] = [project.use(), useDocumentVisibility()];
  useEffect(() => {
    if (visibility === "hidden") {
      const greeting = setInterval(() => void fetch("/health").catch(() => {}), GREETING_MS);
      return () => clearInterval(greeting);
    }
    const left = new AbortController();
    const follow = async () => {
      await listen(folder, left.signal).catch(() => {});
      if (left.signal.aborted || connection.get() === "locked") return;
      connection.set("lost");
      setTimeout(() => void follow(), RETRY_MS);
    };
    void follow();
    return () => left.abort();
  }, [folder, visibility]);
}
