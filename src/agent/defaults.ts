/** docs/agent.md states these. */
export const DEFAULTS = { maxTurns: 1000, subagentTurns: 50, idleTimeout: 60_000 };
