import type { Run } from "../../system/run.ts";
import type { Runtime } from "../runtime.ts";
import type { HttpReply, HttpRequest } from "../types.ts";

/** Plain requests to the hubs' providers, with the key added here. Failures are `APIError`s. */
export class Apis {
  constructor(readonly runtime: Runtime) {}
  async request(_api: string, _request: HttpRequest, _run: Run): Promise<HttpReply> {
    throw new Error("to be built");
  }
}
