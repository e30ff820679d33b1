import { execServer } from "../../mcp/exec.ts";
import type { Context } from "./context.ts";

export const execCommand = ({ host, flags, args: [name = ""] }: Context) =>
  execServer(host, name.replace(/^mcp\//, ""), flags);
