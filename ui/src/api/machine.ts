import { createContext, use } from "react";
import type { Reply } from "./client.ts";

/** The frame shows no screen until this is there. */
export const Machine = createContext<Reply<"GET /api/machine"> | undefined>(undefined);

export const useMachine = () => use(Machine)!;

export function useToolName(): (id: string) => string {
  const { tools } = useMachine();
  return (id) => tools.find((tool) => tool.id === id)?.name ?? id;
}

/** With `~` for the home folder, in a path or in a message. */
export function useShortened(): (text: string) => string {
  const { home } = useMachine();
  return (text) => (home.length > 1 ? text.replaceAll(`${home}/`, "~/").replaceAll(`${home}\\`, "~\\") : text);
}
