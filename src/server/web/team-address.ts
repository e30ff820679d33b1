import { isIPv6 } from "node:net";
import { LOOPBACK } from "../../system/daemon-address.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Host } from "../../system/host.ts";
import { readTokens, statusOf } from "../tokens/file.ts";
import { explicitToken, SHORTEST_TEAM_TOKEN } from "../tokens/owner.ts";

/** What `--host` and `--allow-host` say. */
export interface WantedAddress {
  /** An IP address. */
  address?: string;
  /** The DNS names under which it is reached, in lower case. */
  names?: string[];
}

/** Whether other machines can reach it: directly, or by a name that leads to a reverse proxy. */
export const isForTeam = ({ address = LOOPBACK, names = [] }: WantedAddress) =>
  names.length > 0 || (address !== LOOPBACK && address !== "::1");

/** Whether a port there is also that port of 127.0.0.1. */
export const coversLoopback = (address: string) => /^(?:[0.:]+|(?:::ffff:)?127\.0\.0\.1)$/i.test(address);

export const urlAt = (address: string, port: number) => `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;

export function requireExplicitTokens(host: Host): void {
  // A file that cannot be read stops the start in either case.
  const hasNamed = readTokens(host).some((token) => statusOf(token) === "live");
  if (hasNamed || explicitToken(host)) return;
  const given = host.env.LOADOUT_TOKEN?.trim() ? ", and $LOADOUT_TOKEN is too short or is one that Loadout made" : "";
  throw new LoadoutError(
    "usage",
    `serving other machines needs a token that you have made, but there is none${given}`,
    {
      hint: `Run \`loadout token create NAME --scope proxy,mcp\`, or set $LOADOUT_TOKEN to ${SHORTEST_TEAM_TOKEN} or more random characters.`,
    },
  );
}
