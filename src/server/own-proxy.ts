import { createServer } from "node:http";
import type { Choice } from "../hub/model-choice.ts";
import { POLICY, type Policy } from "../models/calling/policy.ts";
import type { RosterOptions } from "../models/roster.ts";
import { openStore } from "../models/store.ts";
import { originAt } from "../system/daemon-address.ts";
import { OWNER } from "../system/grant.ts";
import type { Host } from "../system/host.ts";
import { holdsToken, NO_PROXY_TOKEN, notLocal, offeredTokens } from "./web/access.ts";
import { KEEPING_ALIVE, listenOnLoopback } from "./listening.ts";
import { modelAddress } from "./web/model-address.ts";
import { ModelRoutes } from "./web/model-routes.ts";

export interface OwnProxyOptions {
  host: Host;
  options: RosterOptions;
  /** Without one, the hub's choice for each tool holds. */
  choice?: Choice;
  token: string;
  /** Hears of each retry, fallback and failure. */
  log?: (line: string) => void;
  policy?: Partial<Policy>;
}

/** The model proxy inside this process, on a free port. */
export async function openProxy({ host, options, choice, token, log = () => {}, policy }: OwnProxyOptions) {
  const store = openStore(host, { log, policy: { ...POLICY, ...policy } });
  const server = createServer(KEEPING_ALIVE);
  const port = await listenOnLoopback(server, 0);
  const routes = new ModelRoutes({ ...options, host, port, choice, log, policy, store });
  server.on("request", (request, response) => {
    const address = modelAddress(request);
    if (!address) return void response.writeHead(404).end();
    const isOwner = holdsToken([...offeredTokens(request), address.key], token);
    routes.handle(address, request, response, notLocal(request) ?? (isOwner ? OWNER : NO_PROXY_TOKEN));
  });
  return {
    origin: originAt(port),
    async close(): Promise<void> {
      server.close();
      await routes.close(0);
      server.closeAllConnections();
      await store.close();
    },
  };
}
