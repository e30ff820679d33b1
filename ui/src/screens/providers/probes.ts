import { useQueries } from "@tanstack/react-query";
import type { Reply } from "../../api/client.ts";
import { queries, reading, useRead } from "../../api/hooks.ts";
import { distinct } from "../../lists.ts";

export type Listing = Reply<"GET /api/providers">;
export type Provider = Listing["providers"][number];

const TEST = "POST /api/providers/{name}/test";

/** A test sends the key to the provider, so it is made only when somebody asks, and never for a change of files. */
export const useProbe = (name: string) => useRead(TEST, { name, body: {} }, { topics: [], enabled: false });

const probing = (name: string, enabled?: boolean) => reading(TEST, { name, body: {} }, { topics: [], enabled });

export const testNow = (name: string) => void queries.prefetchQuery({ ...probing(name), staleTime: 0 });

/** Each `provider/model` that is known, once these providers have been asked. */
export function useModels(providers: readonly Provider[], asked: string | undefined) {
  const usable = providers.filter(({ type, trusted }) => type !== "http" && trusted);
  const probes = useQueries({ queries: usable.map(({ name }) => probing(name, name === asked)) });
  const models = usable.flatMap(({ name, in_use }, at) =>
    distinct([...in_use, ...(probes[at]!.data?.models ?? [])]).map((model) => `${name}/${model}`),
  );
  return { usable, models, isAsking: probes.some(({ isFetching }) => isFetching) };
}
