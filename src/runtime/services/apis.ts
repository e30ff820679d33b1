import { providerNames } from "../../hub/load-providers.ts";
import type { Line } from "../../models/calling/line.ts";
import { LiveLines } from "../../models/calling/live-lines.ts";
import { liveRoster } from "../../models/live-roster.ts";
import { findProvider, type Listed, type ModelRoster } from "../../models/roster.ts";
import type { Run } from "../../system/run.ts";
import type { Runtime } from "../runtime.ts";
import type { HttpReply, HttpRequest } from "../types.ts";

/** Plain requests to the hubs' providers, with the key added here. Failures are `APIError`s. */
export class Apis {
  readonly roster: () => ModelRoster;
  readonly #lines: LiveLines;

  constructor({ host, narrowing, names }: Runtime) {
    this.roster = liveRoster(host, { ...narrowing, names });
    this.#lines = new LiveLines(host, {});
  }

  names(): string[] {
    return providerNames(this.roster());
  }

  find(name: string): Listed {
    return findProvider(this.roster(), name);
  }

  /** Throws if it is not trusted, or its key cannot be had. It sends nothing. */
  lineTo(provider: Listed): Line {
    return this.#lines.lineTo({ provider, model: "" });
  }

  async request(_api: string, _request: HttpRequest, _run: Run): Promise<HttpReply> {
    throw new Error("to be built");
  }
}
