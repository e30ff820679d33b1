import { valueHash } from "../system/hash.ts";
import { shellWords } from "../system/shell-words.ts";
import type { Hook } from "./hooks.ts";
import type { Defined } from "./items.ts";
import { EFFECTS, type Permissions } from "./permissions.ts";
import { type Approval, scriptsHash } from "./trust.ts";

// What a project needs approved before Loadout's own agent heeds it.

/** For all three lists, since taking away an ask can widen an allow. */
export const permissionsApproval = (root: string, permissions: Permissions): Approval => [
  ["permissions", root],
  valueHash([permissions.targets, ...EFFECTS.map((effect) => permissions[effect])]),
];

/** For the hook, and for the project's scripts that its command names. */
export function hookApproval(root: string, { name, fields }: Defined): Approval {
  const { words } = shellWords((fields as Hook).command.replace(/\$\{?CLAUDE_PROJECT_DIR\}?/g, "."));
  return [["hooks", root, name], valueHash([fields, scriptsHash({ command: words[0], args: words.slice(1) }, root)])];
}
