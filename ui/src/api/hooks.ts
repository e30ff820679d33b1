import { keepPreviousData, QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import type { Topic } from "../../../src/server/changes.ts";
import { tellFailure } from "../parts/notices.tsx";
import { project } from "./access.ts";
import { type Input, type Operation, type Reply, request } from "./client.ts";

/** Nothing is asked again but for a change that the daemon reports. Loopback works while the browser is offline. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Infinity, retry: false, networkMode: "always", refetchOnWindowFocus: false },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

const FILES: Topic[] = ["hub", "tools"];
const askedAt = new WeakMap<object, number>();

/** Asks again for whatever rests on these topics and was asked for before `time`. */
export const outdate = (topics: Topic[], time = Infinity) =>
  queries.invalidateQueries({
    predicate: (query) =>
      ((query.meta?.topics ?? []) as Topic[]).some((topic) => topics.includes(topic)) &&
      (askedAt.get(query) ?? 0) <= time,
  });

interface ReadOptions {
  /** What makes the reply out of date. By default the hubs and the tools' files. */
  topics?: Topic[];
  enabled?: boolean;
  /** Go on showing the last reply while the one for a new input is on its way. */
  keepsLast?: boolean;
  /** It is forgotten as soon as nothing shows it. */
  isFleeting?: boolean;
}

/** For `useQueries` and the like. A POST that only reads, such as a preview, may be read this way too. */
export function reading<O extends Operation>(operation: O, input: Input<O>, options: ReadOptions = {}) {
  const { topics = FILES, enabled, keepsLast } = options;
  const asked = { project: project.get(), ...input };
  const queryKey = [operation, asked];
  return {
    queryKey,
    queryFn: ({ signal }: { signal: AbortSignal }) => {
      askedAt.set(queries.getQueryCache().find({ queryKey })!, Date.now());
      return request(operation, asked, signal);
    },
    meta: { topics },
    enabled,
    ...(options.isFleeting && { gcTime: 0 }),
    placeholderData: keepsLast ? keepPreviousData : undefined,
  };
}

/** A reply that keeps itself up to date. */
export function useRead<O extends Operation>(operation: O, input: Input<O>, options?: ReadOptions) {
  project.use();
  return useQuery<Reply<O>>(reading(operation, input, options));
}

interface ActOptions<O extends Operation> {
  onDone?: (reply: Reply<O>, input: Input<O>) => void;
  /** The screen shows a failure in place. Otherwise it comes as a notice. */
  showsFailure?: boolean;
  /** What it may have changed. */
  topics?: Topic[];
}

export function useAct<O extends Operation>(
  operation: O,
  { onDone, showsFailure, topics = FILES }: ActOptions<O> = {},
) {
  // A notice's button and a queue of changes outlive their screen, and stay with the project that it showed.
  const folder = project.use();
  return useMutation({
    mutationFn: (input: Input<O>) => request(operation, { project: folder, ...input }),
    onSuccess: (reply, input) => onDone?.(reply, input),
    onError: (error) => void (showsFailure || tellFailure(error)),
    onSettled: () => void outdate(topics),
  });
}
