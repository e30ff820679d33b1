/** To the window's process. The link comes this way, since any user can read a process's arguments. */
export type Order = { open: string; library: string } | { raise: true; screen?: string };

/** From it: the page has loaded, a link is for the browser, or the webview failed. */
export type News = { shown: true } | { outside: string } | { failed: string };

/** From the page's guard to that process. Any other message is the address of an outside link. */
export const FROM_PAGE = { loaded: "loaded", busy: "busy" };
