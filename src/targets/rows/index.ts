import type { Tool } from "../tool.ts";
import { APPS } from "./apps.ts";
import { EDITORS } from "./editors.ts";
import { EXTENSIONS } from "./extensions.ts";
import { MAIN_TOOLS } from "./main.ts";
import { toolsOf } from "./row.ts";
import { SKILLS_ONLY } from "./skills-only.ts";
import { TERMINALS_A_TO_J } from "./terminals-a-j.ts";
import { TERMINALS_K_TO_Z } from "./terminals-k-z.ts";

const others = toolsOf({
  ...EDITORS,
  ...EXTENSIONS,
  ...TERMINALS_A_TO_J,
  ...TERMINALS_K_TO_Z,
  ...APPS,
  ...SKILLS_ONLY,
});

/** The main tools come first, since a file that several tools read takes the dialect of the first. */
export const TOOLS: Tool[] = [...MAIN_TOOLS, ...others];
