import { rmSync } from "node:fs";
import { EXPOSED_VERSION, exposedFile } from "../hub/exposed.ts";
import { SECRETS_VERSION, secretsFile } from "../hub/secrets.ts";
import { TRUST_VERSION, trustFile, approvalsOf } from "../hub/trust.ts";
import { attempt } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { OWNER_ONLY, readStored } from "../system/stored.ts";
import { type Fields, sameValue, valueAt } from "../system/values.ts";
import { bookkeeping, type Task } from "./task.ts";
import type { Store } from "./workspace.ts";

// Secrets and trust are written through a run like everything else, so that they get the lock and undo.

export function storeTask(
  store: Store,
  path: string,
  version: number,
  entries: [key: string[], value: unknown][],
): Task[] {
  const stored = readStored(path, version);
  const seed = `{\n  "version": ${version}\n}\n`;
  const target = store.outside.disk.real(path);
  const writes = entries
    .map(([key, value]) => ({
      target,
      path,
      slot: { key },
      value,
      expected: valueAt(stored, key),
      seed,
      mode: OWNER_ONLY.file,
    }))
    .filter(({ value, expected }) => !sameValue(value, expected));
  return writes.length > 0 ? [bookkeeping(store, path, { writes })] : [];
}

export function secretsTask(store: Store, secrets: Map<string, string>): Task[] {
  if (secrets.size === 0) return [];
  const entries = [...secrets].map(([name, value]): [string[], string] => [["secrets", name], value]);
  return storeTask(store, secretsFile(store.host), SECRETS_VERSION, entries);
}

export function trustTask(store: Store, servers: { name: string; fields: Fields }[]): Task[] {
  const { root } = store.site;
  if (root === undefined || servers.length === 0) return [];
  const entries = servers.flatMap(({ name, fields }) => approvalsOf(root, name, fields));
  return storeTask(store, trustFile(store.host), TRUST_VERSION, entries);
}

/** Needs the lock. */
export function removeEmptyStores(host: Host): void {
  for (const [path, version] of [
    [secretsFile(host), SECRETS_VERSION],
    [trustFile(host), TRUST_VERSION],
    [exposedFile(host), EXPOSED_VERSION],
  ] as const) {
    if (
      sameValue(
        attempt([], path, () => readStored(path, version)),
        { version },
      )
    )
      rmSync(path);
  }
}
