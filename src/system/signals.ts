/** Ctrl-C, a request to stop, and a terminal that was closed. */
export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
