import { execServer, findServer } from "../../mcp/exec.ts";
import { LoadoutError } from "../../system/errors.ts";
import type { Context } from "./context.ts";

export function execCommand({ host, flags, args: [name = ""] }: Context): Promise<number> {
  const source = findServer(host, name.replace(/^mcp\//, ""), flags);
  if (source.server.command === undefined)
    throw new LoadoutError("invalid", `mcp/${source.name} is remote, so there is nothing to start`, {
      path: source.file,
    });
  return execServer(host, source);
}
