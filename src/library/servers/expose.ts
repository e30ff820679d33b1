import { type Exposure, exposureOf, matchesStars } from "../../hub/exposure.ts";
import type { Narrowing } from "../../hub/locate.ts";
import { exposureNow } from "../../sync/expose/delivered.ts";
import { exposeBlockers } from "../../sync/expose/review.ts";
import type { Conflict } from "../../sync/report.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { editSettings } from "../switches/settings-edit.ts";
import { type HeldServer, serverIn } from "./held.ts";

/** The guards that a sync would stop on. Staying as the tools have it loses none. */
export const blockersOf = ({ workspace, item, targets }: HeldServer, how: Exposure): Conflict[] =>
  how === exposureNow(workspace, item) ? [] : exposeBlockers(workspace, item, how, targets);

/** Under `items`, and only where the entry and the patterns say otherwise, so that going back restores the bytes. */
export async function exposeServer(host: Host, options: Narrowing, name: string, how: Exposure) {
  const { errors } = await editSettings(host, "mcp expose", options, (hubs) => {
    const held = serverIn(hubs, name);
    const { workspace, item } = held;
    if (exposureOf(workspace.hub, item) === how) return new Map();
    const [blocker] = blockersOf(held, how);
    if (blocker) throw new LoadoutError("invalid", blocker.reason, { path: blocker.path, hint: blocker.hint });
    const byPattern = [...workspace.hub.settings.stated].findLast(
      ([key, { expose }]) => expose && key.includes("*") && matchesStars(key, item.id),
    );
    const otherwise = byPattern?.[1].expose ?? item.fields.expose ?? "direct";
    return new Map([[workspace, [{ path: ["items", item.id, "expose"], value: how === otherwise ? undefined : how }]]]);
  });
  return { errors };
}
