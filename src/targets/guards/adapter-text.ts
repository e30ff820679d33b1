import { readFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Scope } from "../../hub/items.ts";
import type { Host } from "../../system/host.ts";
import { GENERATED } from "./hook-forms.ts";
import { CHECKS_FILE, CODEX, type Guarded } from "./tools.ts";

/**
 * A module that needs only Node, and holds nothing of a hub or a machine: the constants that `adapter/header.ts`
 * declares, and then what the build made of the tool's entry in `adapter/hosts`.
 */
export function adapterText({ program }: Pick<Host, "program">, tool: Guarded, scope: Scope): string {
  const isPlugin = tool.form === "plugin";
  const up = posix.relative(posix.join("/", tool.folder, tool.adapter ?? ""), "/");
  const constants = {
    TOOL: tool.id,
    CAN_ASK: tool.canAsk === true,
    CHECKS_FILE,
    PROJECT_FROM_HERE: scope === "project" ? up : null,
    SETS_PROJECT_DIR: !isPlugin && tool.id !== CODEX.id,
  };
  return [
    `// ${GENERATED}`,
    "// It lets this tool run hooks that were written for Claude Code, and tests the hub's permission rules.",
    ...Object.entries(constants).map(([name, value]) => `const ${name} = ${JSON.stringify(value)};`),
    "",
    readFileSync(join(dirname(program[1]), "adapters", `${isPlugin ? tool.id : "command"}.mjs`), "utf8"),
  ].join("\n");
}
