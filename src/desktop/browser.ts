import { openBrowser } from "../system/browser.ts";
import type { Host } from "../system/host.ts";
import { hasDisplay } from "./places.ts";

/** Without a display, xdg-open would start a text browser out of sight, and that would use the link up. */
export const showInBrowser = (host: Host, link: string): boolean =>
  (hasDisplay(host) || Boolean(host.env.BROWSER)) && openBrowser(host, link);
