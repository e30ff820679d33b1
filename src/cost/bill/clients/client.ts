import type { McpTool } from "../../../mcp/types.ts";
import type { Fields } from "../../../system/values.ts";
import type { Plugin } from "../read/plugins.ts";
import type { Settings } from "../read/settings.ts";
import type { Behaviour, Held, HeldEntry, HeldRule, ModelChoice, Overflow } from "../types.ts";

/** A server as the client sees it. Through the gateway, its tools belong to several items. */
export interface Connected {
  item: string;
  name: string;
  plugin?: string;
  instructions?: string;
  hasResources: boolean;
  isAlwaysLoaded: boolean;
  tools: { item: string; tool: string; definition: McpTool }[];
}

/** What a client has loaded when it builds a request. */
export interface Load extends Behaviour {
  model: ModelChoice;
  /** With the commands that it holds as skills. */
  skills: HeldEntry[];
  commands: HeldEntry[];
  agents: HeldEntry[];
  rules: HeldRule[];
  servers: Connected[];
}

/** Part of a request, and whose it is. A client's own fixed words are given as their measured count. */
export type Piece = ({ item: string; tool?: string; isDeferred?: boolean } | { shared: string }) & {
  text: string | number;
};

export interface Request {
  pieces: Piece[];
  overflow?: Overflow;
}

/** How one client finds its items, and what it makes of them. */
export interface Client {
  /** Its settings files, in the catalogue's notation. A later one wins. */
  settings: string[];
  defaultModel: Pick<ModelChoice, "id" | "source">;
  configuredModel?(settings: Settings): string | undefined;
  /** The client's own name and window for a model, where they differ from the price list's. */
  knowsModel?(id: string): { id?: string; window?: number };
  behaviour?(settings: Settings, model: ModelChoice): Partial<Behaviour>;
  /** Project folders that it looks for in the working folder only, and not at the root. */
  inWorkingFolder?: string[];
  /** It looks for the others in every folder from the working folder up to the root. */
  walksUp?: true;
  /** It finds a skill that sits one folder deeper. */
  findsNestedSkills?: true;
  /** It takes a skill's `disable-model-invocation` as meant. */
  hidesManualSkills?: true;
  /** The kinds for which the user's item wins over the project's. */
  userWins?: Held["kind"][];
  /** A skill in `.agents` wins over one of the same name in its own folder. */
  sharedWins?: true;
  /** The keys of a server's entry that switch it off. */
  offKeys?: ("enabled" | "disabled")[];
  /** It follows `@path` in any rule file, and not only where the catalogue says so. */
  importsEverywhere?: true;
  /** It reads context files in the folders above the repository too. */
  readsAboveRoot?: true;
  /** It chooses between AGENTS.md and CLAUDE.md in each folder, and not once for all of them. */
  fallsBackByFolder?: true;
  /** How many entries of the working folder it shows the model. */
  listsFolder?(settings: Settings): number;
  /** Files of rules beyond the catalogue's. */
  moreRules?(settings: Settings): string[];
  /** Items that are written out in its settings. */
  inSettings?(settings: Settings): Held[];
  plugins?(settings: Settings): Plugin[];
  /** The item as its settings leave it; none if they switch it off. */
  adjust?<T extends Held>(settings: Settings, held: T): T | undefined;
  /** What it tells a server that it can do. */
  capabilities?: Fields;
  isAlwaysLoaded?(entry: Fields): boolean;
  /** Whether a rule in its settings keeps a tool from the model. */
  denies?(settings: Settings, server: Pick<Connected, "name" | "plugin">, tool: string): boolean;
  request(load: Load): Request;
}
