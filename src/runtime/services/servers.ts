import type { McpTool } from "../../mcp/types.ts";
import type { Run } from "../../system/run.ts";
import type { Fields } from "../../system/values.ts";
import type { Runtime } from "../runtime.ts";

/** The hubs' MCP servers, by name or by capability. Failures are `MCPError`s. */
export class Servers {
  constructor(readonly runtime: Runtime) {}
  /** The servers that a name stands for: the one of that name, else those with that capability. It starts nothing. */
  named(_name: string): string[] {
    return [];
  }
  /** The tool's own result. One with `isError` is thrown. */
  async call(_name: string, _tool: string, _input: Fields, _run: Run): Promise<Fields> {
    throw new Error("to be built");
  }
  async tools(_name: string, _run: Run): Promise<McpTool[]> {
    throw new Error("to be built");
  }
  close(): void {}
}
