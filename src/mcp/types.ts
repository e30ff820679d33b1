import type { Exposure, ToolFilter } from "../hub/exposure.ts";
import type { Server, Serving } from "../hub/servers.ts";
import type { Problem } from "../system/errors.ts";
import type { Fields } from "../system/values.ts";

/** A tool as its server defines it. Keys that Loadout does not know are kept. */
export interface McpTool extends Fields {
  name: string;
  description?: string;
  inputSchema?: unknown;
}

/** What a server says about itself. It is cached, so that showing it starts nothing. */
export interface Listing {
  info?: { name?: string; title?: string; version?: string; description?: string };
  instructions?: string;
  capabilities: Fields;
  tools: McpTool[];
  /** Its other lists, by their key in a result. Resources depend on the folder, so only the lack of any is kept. */
  prompts?: Fields[];
  resources?: Fields[];
  resourceTemplates?: Fields[];
}

/** A server's definition, and what its references and relative paths are read against. */
export interface Source {
  name: string;
  server: Server;
  serving?: Serving;
  /** The file that defines it. */
  file: string;
  /** The folder that `${file://PATH}` starts from. */
  hubDir: string;
  /** The real root of the project that supplies it. None for the user's own. */
  root?: string;
  /** False for a project's server that has not been approved as it stands. Nothing is then started or read for it. */
  isTrusted: boolean;
}

/** A hub's server, as one caller may use it. */
export interface Served extends Source {
  description: string;
  exposure: Exposure;
  /** A tool has to pass every one. */
  filters: ToolFilter[];
}

/** Exactly one of the two. */
export type Listed = { listing: Listing; problem?: undefined } | { listing?: undefined; problem: Problem };
