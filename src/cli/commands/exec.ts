import { execServer } from "../../mcp/exec.ts";
import { BUILT_IN } from "../../targets/catalogue.ts";
import type { Context } from "./context.ts";

export const execCommand = ({ host, flags, args: [name = ""] }: Context) =>
  execServer(host, name.replace(/^mcp\//, ""), flags, BUILT_IN);
