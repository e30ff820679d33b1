// This folder is bundled with the source that it imports, since Node 20 reads no TypeScript.
import { COMMANDS } from "./commands.mjs";
import { CONFIGS } from "./configs.mjs";
import { DIALECT_TARGETS } from "./dialects.mjs";
import { PROSE } from "./prose.mjs";
import { PROTOCOLS } from "./protocols.mjs";
import { STORES } from "./stores.mjs";

export { fuzz } from "./run.mjs";
export const TARGETS = [...CONFIGS, ...PROSE, ...STORES, ...DIALECT_TARGETS, ...COMMANDS, ...PROTOCOLS];
