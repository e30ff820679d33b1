import { useQuery } from "@tanstack/react-query";
import { project } from "../../api/access.ts";
import { type Reply, request } from "../../api/client.ts";
import { queries } from "../../api/hooks.ts";
import type { Tone } from "../../parts/Status.tsx";

export type Server = Reply<"GET /api/mcp/servers">["servers"][number];

/** A browser has six connections to the daemon, and a server that hangs holds one for 15 s. */
const AT_ONCE = 3;
const running = new Set<Promise<unknown>>();

async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  while (running.size >= AT_ONCE) await Promise.race(running).catch(() => {});
  const done: Promise<T> = work().finally(() => running.delete(done));
  running.add(done);
  return done;
}

const TONES = {
  checking: "unknown",
  unchecked: "unknown",
  ready: "good",
  unavailable: "bad",
  login: "warning",
  trust: "warning",
} satisfies Record<string, Tone>;

/** A check starts the server, so no change of files repeats it but one to how that server is started. */
export function useHealth({ name, revision, trusted }: Server) {
  const folder = project.use();
  const queryKey = ["server health", folder, name, revision];
  const check = async (signal: AbortSignal, restart?: boolean) => {
    const input = { name, project: folder, body: { restart } };
    const health = await request("POST /api/mcp/servers/{name}/check", input, signal);
    // Its tools are known by now, or may have changed.
    void queries.invalidateQueries({
      predicate: ({ queryKey: [, asked] }) => (asked as { name?: string } | undefined)?.name === name,
    });
    return health;
  };
  const { data, error, isFetching } = useQuery({
    queryKey,
    queryFn: ({ signal }) => inTurn(() => check(signal)),
    enabled: trusted,
    gcTime: 0,
  });
  const found = data && !error ? (data.needs ?? data.status) : "unchecked";
  const state: keyof typeof TONES = !trusted ? "trust" : isFetching ? "checking" : found;
  return {
    health: data,
    error,
    state,
    tone: TONES[state],
    /** What a person asks for does not wait for its turn. */
    checkNow: (restart = false) =>
      void queries.prefetchQuery({ queryKey, staleTime: 0, queryFn: ({ signal }) => check(signal, restart) }),
  };
}
