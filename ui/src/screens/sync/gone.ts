import { ApiError } from "../../api/client.ts";

/** What a row asks for may be synced, settled or undone a moment before its list says so. That is no failure. */
export const isGone = ({ error }: { error: Error | null }) => error instanceof ApiError && error.status === 404;
