import { createHmac, randomBytes } from "node:crypto";
import { daemonFile } from "./daemon-record.ts";
import { Disk } from "./disk.ts";
import type { Host } from "./host.ts";
import { writePrivate } from "./stored.ts";

export const newToken = () => randomBytes(32).toString("base64url");

/** None until `lastingToken` has made it. */
export const storedToken = (host: Host) => new Disk().text(daemonFile(host, "token"))?.trim() || undefined;

/** The same from one start to the next. The model proxy takes it even under `$LOADOUT_TOKEN`, so configs can hold it. */
export function lastingToken(host: Host): string {
  const known = storedToken(host);
  if (known) return known;
  const token = newToken();
  writePrivate(daemonFile(host, "token"), `${token}\n`);
  return token;
}

/** The token for the model proxy at one address. Whatever takes over an old port learns nothing that still works. */
export const proxyTokenFor = (lasting: string, origin: string) =>
  createHmac("sha256", lasting).update(`model proxy at ${origin}`).digest("base64url");
