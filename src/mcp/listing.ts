import { toProblem } from "../system/errors.ts";
import type { Host } from "../system/host.ts";
import { DAY_MS } from "../system/units.ts";
import type { Fields } from "../system/values.ts";
import { launchOf, requireTrust } from "./launch.ts";
import { listingFile, readListing, pruneListings, writeListing } from "./listing-cache.ts";
import type { Listed, Source } from "./types.ts";

const FRESH_MS = DAY_MS;
const START_MS = 30_000;

export interface ListOptions {
  /** Ask the server, and let npx look for a newer version of it. */
  refresh?: boolean;
  timeout?: number;
  /** What to declare as a client. Some servers offer more tools to one that has more. By default, the gateway's. */
  capabilities?: Fields;
}

/** From the cache, or else from the server, which is started in this process and stopped again. */
export async function listTools(host: Host, source: Source, options: ListOptions = {}): Promise<Listed> {
  const { refresh, capabilities } = options;
  try {
    requireTrust(source);
    const file = listingFile(host, source, capabilities);
    const cached = refresh ? undefined : readListing(file);
    if (cached && Date.now() - cached.listedAt < FRESH_MS) return { listing: cached.listing };

    const launch = launchOf(host, source);
    const { connect } = await import("./upstream/connect.ts");
    const { refusal, ROOTS, rootsOf } = await import("./upstream/questions.ts");
    const { connection, listing } = await connect(launch, {
      era: "legacy",
      timeout: options.timeout ?? START_MS,
      capabilities,
      wantsNewest: refresh,
      onRequest: async ({ method }) => {
        if (method === ROOTS) return rootsOf(launch.project ?? launch.cwd);
        throw refusal("nobody is there to ask");
      },
      onNotification: () => {},
      log: () => {},
    });
    await connection.close();
    writeListing(file, listing);
    pruneListings(host);
    return { listing };
  } catch (error) {
    return { problem: toProblem(error, source.file) };
  }
}
