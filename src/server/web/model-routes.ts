import type { IncomingMessage, ServerResponse } from "node:http";
import { choiceIn } from "../../hub/model-choice.ts";
import type { ModelProxy, ProxyOptions } from "../../models/proxy/proxy.ts";
import { modelRoster } from "../../models/roster.ts";
import { attempt } from "../../system/errors.ts";
import type { Grant } from "../../system/grant.ts";
import type { Host } from "../../system/host.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";
import type { Refusal } from "./access.ts";
import { MODEL_ROUTES, type ModelAddress } from "./model-address.ts";
import { headersOf } from "./replies.ts";

export interface ModelRoutesOptions extends ProxyOptions {
  host: Host;
}

/** The model proxy's routes. The proxy itself is loaded by the first request for one. */
export class ModelRoutes {
  readonly #options: ModelRoutesOptions;
  #proxy: ModelProxy | undefined;
  #hasServed = false;

  constructor(options: ModelRoutesOptions) {
    this.#options = options;
  }

  /** Whether it has served, or the hub has a choice of model for which a tool may come to it. */
  get isWanted(): boolean {
    if (this.#hasServed) return true;
    const options = this.#options;
    const layers = attempt([], "", () => modelRoster(options.host, options).layers) ?? [];
    return layers.some((layer) => [undefined, ...Object.keys(layer.for)].some((tool) => choiceIn(layers, tool)));
  }

  /** `verdict` is whose request it is, or why it is not served. */
  handle(address: ModelAddress, request: IncomingMessage, response: ServerResponse, verdict: Grant | Refusal): void {
    const route = (proxy: ModelProxy) => this.#route(proxy, address, request, response, verdict);
    if (this.#proxy) return route(this.#proxy);
    this.#load()
      .then(route)
      .catch((error: unknown) => {
        this.#options.log(`the model proxy cannot start: ${String(error)}`);
        response.destroy();
      });
  }

  async #load(): Promise<ModelProxy> {
    const { ModelProxy } = await import("../../models/proxy/proxy.ts");
    return (this.#proxy ??= new ModelProxy(this.#options.host, { names: BUILT_IN, ...this.#options }));
  }

  #route(
    proxy: ModelProxy,
    address: ModelAddress,
    request: IncomingMessage,
    response: ServerResponse,
    verdict: Grant | Refusal,
  ): void {
    const { route } = address;
    // Before the token, for which a provider's key would only give a misleading 401.
    if (proxy.isOwn(request)) return proxy.refuseLoop(address, response);
    if ("status" in verdict) {
      if (verdict.status === 503) return proxy.refuseForStopping(address, response);
      for (const [name, value] of Object.entries(headersOf(verdict))) response.setHeader(name, value);
      return proxy.refuse(address, response, { kind: "auth", ...verdict });
    }
    if (!route) {
      const message = `Loadout's proxy has no route for ${request.method} at this address. ${MODEL_ROUTES}`;
      return proxy.refuse(address, response, { kind: "unknown-model", status: 404, message });
    }
    this.#hasServed = true;
    proxy.handle({ ...route, grant: verdict }, request, response);
  }

  async close(graceMs: number): Promise<void> {
    await this.#proxy?.close(graceMs);
  }
}
