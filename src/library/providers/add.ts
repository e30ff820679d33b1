import { join } from "node:path";
import { API, apiId, type Scope } from "../../hub/items.ts";
import { providerNames } from "../../hub/load-providers.ts";
import { locateHubs, type Narrowing, type Site } from "../../hub/locate.ts";
import type { Connection } from "../../hub/providers.ts";
import { refuseLoop } from "../../models/loop.ts";
import { modelRoster } from "../../models/roster.ts";
import { Stash } from "../../sync/adopt/stash.ts";
import { hubWrite } from "../../sync/plan/compare-value.ts";
import { transact } from "../../sync/run/transaction.ts";
import { type PlacedSecret, placeSecret } from "../../sync/set-secret.ts";
import { plainTask } from "../../sync/task.ts";
import type { Workspace } from "../../sync/workspace.ts";
import { LoadoutError, type Problem } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { isSameWord } from "../../system/text.ts";
import { cached, defined, sameValue } from "../../system/values.ts";
import { openForNewItem } from "../new/open-hub.ts";
import type { ProviderWish } from "./wish.ts";

export interface AddedProvider extends Pick<Connection, "type" | "base_url" | "api_key"> {
  item: string;
  name: string;
  scope: Scope;
  path: string;
  secrets: ({ name: string } & Pick<PlacedSecret, "store" | "reason">)[];
}

/** The connection with a reference in place of each key, and what those stand for. */
function withoutKeys(host: Host, site: Site, { name, connection, key }: ProviderWish, options: Narrowing) {
  const [stash, secrets] = [new Stash(host), new Map<string, string>()];
  // A hub from another machine names secrets that are not here yet, and each is its own provider's.
  const others = [...modelRoster(host, options).providers.values()].filter((other) => other.name !== name);
  stash.reserve(others.map((other) => other.connection));
  const { type, base_url, ...rest } = stash.hide(site, name, connection, secrets);
  const api_key = key === undefined ? rest.api_key : `\${secret:${stash.nameFor(site, name, "api_key", key, secrets)}}`;
  return { hidden: defined({ type, base_url, ...rest, api_key }), secrets };
}

/** True if the hub has just this provider already. */
function isThere({ hub: { api } }: Workspace, name: string, connection: Connection): boolean {
  const twin = providerNames(api).find((one) => isSameWord(one, name));
  if (twin === undefined) return false;
  if (sameValue(api.providers.get(twin)?.connection, connection)) return true;
  throw new LoadoutError("invalid", `${apiId(twin)} is in the hub already, and was left as it is`, {
    path: api.providers.get(twin)?.file ?? api.broken.get(twin)?.path,
    hint: `Edit it there, give this one another name, or first run \`loadout remove ${apiId(twin)}\`.`,
  });
}

/** It goes to the user's hub unless the project's is asked for, since the tools take their provider from there. */
export async function addProvider(host: Host, wish: ProviderWish, options: Narrowing) {
  const { name } = wish;
  refuseLoop(host, wish.connection.base_url);
  const site = locateHubs(host, options)[0]!;
  const [item, path] = [apiId(name), join(site.dir, API, `${name}.yaml`)];
  const { hidden, secrets } = withoutKeys(host, site, wish, options);
  const placed = new Map<string, PlacedSecret>();
  const warnings: Problem[] = [];

  const { plan, done, errors } = await transact(host, "provider add", () => {
    const problems: Problem[] = [];
    const hubs = openForNewItem(host, site, options, problems).map(({ workspace, start }) => {
      const isKnown = isThere(workspace, name, hidden);
      const stores = [...secrets].flatMap(([secret, value]) =>
        cached(placed, secret, () => placeSecret(host, secret, value)).tasks(workspace),
      );
      if (isKnown) {
        const message = `${item} is in the hub already, as it is here${stores.length > 0 ? "; its key is now stored" : ""}`;
        warnings[0] = { path, message };
        return { workspace, tasks: stores };
      }
      const writes = [hubWrite(workspace, path, { key: [name] }, hidden)];
      return {
        workspace,
        tasks: [...stores, ...start(), plainTask(workspace, item, { path, action: "create", writes })],
      };
    });
    return { hubs, problems };
  });
  const { type, base_url, api_key } = hidden;
  const stored = [...placed].map(([secret, { store, reason }]) => ({ name: secret, store, reason }));
  const added: AddedProvider[] = done.some((task) => task.item === item)
    ? [{ item, name, scope: site.scope, path, type, base_url, api_key, secrets: stored }]
    : [];
  return { added, errors: [...plan.problems, ...errors], warnings };
}
