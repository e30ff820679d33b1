import { type ClientCapabilities, ProtocolError, type Transport } from "@modelcontextprotocol/client";
import { LoadoutError } from "../../system/errors.ts";
import { type Launch, offersRoots } from "../launch.ts";
import type { Listing } from "../types.ts";
import { Connection, type Era, type Listeners } from "./connection.ts";
import { networkCodeOf, ownErrorIn, reasonOf, statusOf } from "./faults.ts";
import { listingFrom } from "./lists.ts";
import { programsFor } from "./npx.ts";
import { addressesFor, remoteTransport } from "./remote.ts";
import { ProcessTransport } from "./stdio.ts";

/** A legacy server on stdio may never answer the offer of the modern era. */
const PROBE_MS = 2500;

export interface ConnectOptions extends Listeners {
  /** The era to try first. */
  era: Era;
  /** For starting it and listing its tools. */
  timeout: number;
  signal?: AbortSignal;
  capabilities?: ClientCapabilities;
  /** Has npx look for a newer version. */
  wantsNewest?: boolean;
}

export interface Connected {
  connection: Connection;
  listing: Listing;
}

interface Route {
  open: () => Transport;
  /** How long to wait for the modern era at each try. None tries the legacy one alone. */
  probes: (number | undefined)[];
}

/** A shared server sees one set of capabilities, so it is whatever any of its callers might have. */
const declaredFor = (launch: Launch): ClientCapabilities => ({
  sampling: {},
  elicitation: { form: {}, url: {} },
  ...(offersRoots(launch) && { roots: {} }),
});

function routesOf(launch: Launch, options: ConnectOptions): Route[] {
  const { era, timeout, wantsNewest } = options;
  if (launch.server.command === undefined) {
    const probes = era === "modern" ? [timeout, undefined] : [undefined, timeout];
    return addressesFor(launch).map((address) => ({
      open: () => remoteTransport(launch, address),
      probes: address.isSse ? [undefined] : probes,
    }));
  }
  return programsFor(launch, wantsNewest).map((program) => ({
    open: () => new ProcessTransport(launch, program, (line) => options.log(line)),
    probes: era === "modern" ? [PROBE_MS, undefined, timeout] : [undefined, timeout],
  }));
}

export async function greet(connection: Connection, timeout: number, signal: AbortSignal): Promise<Listing> {
  let giveUp!: () => void;
  const aborted = new Promise<never>((_, fail) => (giveUp = () => (void connection.close(), fail(signal.reason))));
  // Node keeps a combined signal for as long as it has a listener, and with it all that the listener can reach.
  signal.addEventListener("abort", giveUp);
  const work = async () => {
    await connection.client.connect(connection.transport, { timeout });
    return listingFrom(connection.client, (message) => connection.request(message, { timeout }));
  };
  try {
    return await Promise.race([work(), aborted]);
  } finally {
    signal.removeEventListener("abort", giveUp);
  }
}

/** Whether the server is there, and may take the other era. Some die of a first message that they do not know. */
const mayTakeOtherEra = (error: unknown, wasProbed: boolean) =>
  wasProbed || error instanceof ProtocolError || statusOf(error) === 400;

/** Starts or reaches a server, in whichever era it speaks, and lists its tools. No call is made, so any try is safe. */
export async function connect(launch: Launch, options: ConnectOptions): Promise<Connected> {
  const { name, file } = launch.source;
  const { timeout, capabilities = declaredFor(launch) } = options;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeout);
  const signal = AbortSignal.any([deadline.signal, ...(options.signal ? [options.signal] : [])]);
  const failure = (reason: string, hint?: string) =>
    new LoadoutError(
      "unavailable",
      `mcp/${name} could not be ${launch.server.url ? "reached" : "started"}: ${reason}`,
      { path: file, hint },
    );
  let firstReason: string | undefined;
  try {
    for (const { open, probes } of routesOf(launch, options)) {
      for (const probeMs of probes) {
        if (signal.aborted) throw failure("it was stopped");
        const connection = new Connection(open(), capabilities, options, probeMs);
        try {
          return { connection, listing: await greet(connection, timeout, signal) };
        } catch (error) {
          const isGreeted = connection.client.getProtocolEra() !== undefined;
          await connection.close();
          if (deadline.signal.aborted) throw failure(`it did not answer in ${timeout / 1000} s${connection.lastWords}`);
          if (signal.aborted) throw failure("it was stopped");
          const own = ownErrorIn(error);
          if (own) throw own.code === "limit" ? failure(own.message) : own;
          const reason = connection.fault ?? reasonOf(error, launch.redact);
          if ([401, 403].includes(statusOf(error) ?? 0)) throw failure(reason, "Check its key or token.");
          if (isGreeted || (launch.server.url && networkCodeOf(error))) throw failure(reason);
          firstReason = launch.server.url ? (firstReason ?? reason) : reason;
          if (!mayTakeOtherEra(error, probeMs !== undefined)) break;
        }
      }
    }
  } finally {
    clearTimeout(timer);
  }
  throw failure(firstReason!);
}
