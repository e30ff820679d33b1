import { ConfigError } from "./errors.ts";

export type Data = Record<string, unknown>;

/** The line to Loadout, which the host program sets up before it imports a skill. */
export interface Link {
  request(method: string, params: Data): Promise<unknown>;
  notify(method: string, params: Data): void;
}

export interface QueuedRun {
  /** The same in every attempt. */
  id: string;
  /** From 1. */
  attempt: number;
}

export const current: { link?: Link; config: Data; queuedRun?: QueuedRun } = { config: {} };

export function request<T>(method: string, params: Data): Promise<T> {
  if (current.link) return current.link.request(method, params) as Promise<T>;
  const hint = "Run the skill with `loadout skill call NAME`.";
  return Promise.reject(new ConfigError(`${method} works only in a process that Loadout started`, { hint }));
}
