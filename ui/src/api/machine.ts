import { useRead } from "./hooks.ts";

/** The frame shows no screen until this is there. */
export const useMachine = () => useRead("GET /api/machine", {}, { keepsLast: true }).data!;

export function useToolName(): (id: string) => string {
  const { tools } = useMachine();
  return (id) => tools.find((tool) => tool.id === id)?.name ?? id;
}

/** With `~` for the home folder, in a path or in a message. */
export function useShortened(): (text: string) => string {
  const { home } = useMachine();
  return (text) => (home.length > 1 ? text.replaceAll(`${home}/`, "~/").replaceAll(`${home}\\`, "~\\") : text);
}
