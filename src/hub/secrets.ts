import { join } from "node:path";
import { attempt } from "../system/errors.ts";
import { type Host, stateFolder } from "../system/host.ts";
import { type KeychainEntry, readFromKeychain } from "../system/keychain.ts";
import { readStored } from "../system/stored.ts";

export const SECRETS_VERSION = 1;

/** It holds each secret itself, under `secrets`, or its place in the system keychain, under `keychain`. */
export const secretsFile = (host: Host) => join(stateFolder(host), "secrets.json");

interface Stored {
  secrets?: Record<string, string>;
  keychain?: Record<string, KeychainEntry>;
}

/** Loadout's secret store. The keychain is asked only for a value that is wanted. */
export class Secrets {
  readonly #host: Host;
  readonly #held: Map<string, string | KeychainEntry>;

  constructor(host: Host) {
    const { secrets = {}, keychain = {} } = readStored<Stored>(secretsFile(host), SECRETS_VERSION) ?? {};
    this.#host = host;
    this.#held = new Map<string, string | KeychainEntry>([...Object.entries(keychain), ...Object.entries(secrets)]);
  }

  has = (name: string) => this.#held.has(name);

  /** The values that can be had without asking the keychain. */
  inFile = () => [...this.#held.values()].filter((held) => typeof held === "string");

  keychainEntry(name: string): KeychainEntry | undefined {
    const held = this.#held.get(name);
    return typeof held === "object" ? held : undefined;
  }

  /** Throws where the keychain does not give it. */
  reveal(name: string): string | undefined {
    const held = this.#held.get(name);
    return typeof held === "object" ? readFromKeychain(this.#host, name, held) : held;
  }

  /** For comparing. One that the keychain does not give is the empty text, which no secret equals. */
  get(name: string): string | undefined {
    return this.has(name) ? (attempt([], "", () => this.reveal(name)) ?? "") : undefined;
  }

  /** Notes a value that is about to be stored. */
  set(name: string, value: string): void {
    this.#held.set(name, value);
  }
}

export const readSecrets = (host: Host) => new Secrets(host);
