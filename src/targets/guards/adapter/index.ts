import { posix } from "node:path";
import type { Scope } from "../../../hub/items.ts";
import { GENERATED } from "../hook-forms.ts";
import { CHECKS_FILE, type Guarded } from "../tools.ts";
import { CALLS } from "./calls.ts";
import { HOOKS } from "./hooks.ts";
import { AS_COMMAND, AS_OPENCODE_PLUGIN, AS_PI_EXTENSION } from "./hosts.ts";
import { PERMISSION_CHECKS } from "./permissions.ts";

/** A module that needs only Node, and holds nothing of a hub or a machine. */
export function adapterText(tool: Guarded, scope: Scope): string {
  const up = posix.relative(posix.join("/", tool.folder, tool.adapter ?? ""), "/");
  // Only these set the variable themselves. In the others it may be left over from an outer Claude Code.
  const isTold = tool.form !== "plugin" && tool.id !== "codex";
  const project =
    scope === "project"
      ? `() => resolve(HERE, "${up}")`
      : `({ cwd }) => ${isTold ? "process.env.CLAUDE_PROJECT_DIR || " : ""}cwd`;
  const host = tool.form !== "plugin" ? AS_COMMAND : tool.id === "pi" ? AS_PI_EXTENSION : AS_OPENCODE_PLUGIN;
  return `// ${GENERATED}
// It lets this tool run hooks that were written for Claude Code, and tests the hub's permission rules.
import { spawn } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const TOOL = "${tool.id}";
const CAN_ASK = ${tool.canAsk === true};
const CHECKS_FILE = "${CHECKS_FILE}";
const HERE = dirname(fileURLToPath(import.meta.url));
const projectOf = ${project};
const judge = (job, payload) => (job === "permissions" ? checkPermissions(payload) : runHook(job, payload));
${CALLS}${HOOKS}${PERMISSION_CHECKS}${host}`;
}
