import type { Message } from "./connection.ts";
import { type ListName, LISTS } from "./lists.ts";

export const UPDATED = "notifications/resources/updated";
export const LOGGED = "notifications/message";

export const changeNotice = (list: ListName): Message => ({
  method: `notifications/${LISTS[list].capability}/list_changed`,
});
