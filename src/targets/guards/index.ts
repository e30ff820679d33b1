import type { Scope } from "../../hub/items.ts";
import { GUARDED } from "./tools.ts";

/** The scopes in which a tool gets hooks, and those in which it gets permissions. */
export function guardsOf(toolId: string): { hooks: Scope[]; permissions: Scope[] } {
  const scopes = (): Scope[] => (GUARDED.some(({ id }) => id === toolId) ? ["user", "project"] : []);
  return { hooks: scopes(), permissions: scopes() };
}
