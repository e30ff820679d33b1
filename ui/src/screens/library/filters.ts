import { project } from "../../api/access.ts";
import type { Query, Scope } from "../../api/client.ts";
import { store } from "../../store.ts";

export type Filters = Omit<Query<"GET /api/items">, "offset" | "limit"> & { scope?: Scope };

/** They outlive a visit to the editor. */
export const filters = store<Filters>({});

project.watch(() => filters.set({}));

export const narrow = (more: Filters) => filters.set({ ...filters.get(), ...more });

export const isFiltered = (all: Filters) => Object.values(all).some((value) => value !== undefined);

export const PAGE = 100;

export const pageOf = ({ scope, ...query }: Filters, page: number) => ({
  scope,
  query: { ...query, offset: page * PAGE, limit: PAGE },
});
