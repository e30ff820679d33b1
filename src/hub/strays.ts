import { join } from "node:path";
import type { Disk } from "../system/disk.ts";
import { attempt, type Problem } from "../system/errors.ts";
import { type AnyKind, FOLDERS } from "./items.ts";

/** A template may include any file of prompts/. */
type ReadKind = Exclude<AnyKind, "prompt">;

const READ: Record<ReadKind, { endings: RegExp; rule: string }> = {
  // YAML and Python files here declare callable skills, which are never synced. The others say what those need.
  skill: {
    endings: /\.(?:ya?ml|py)$|^(?:(?:package(?:-lock)?|tsconfig)\.json|pyproject\.toml|requirements.*\.txt)$/i,
    rule: "a skill is a folder with a SKILL.md in it",
  },
  mcp: { endings: /\.ya?ml$/i, rule: "servers are read from .yaml files, which may hold JSON" },
  rule: { endings: /\.md$/i, rule: "rules are read from .md files" },
  agent: { endings: /\.md$/i, rule: "subagents are read from .md files" },
  command: { endings: /\.md$/i, rule: "commands are read from .md files" },
  hook: { endings: /\.ya?ml$/i, rule: "hooks are read from .yaml files" },
  api: { endings: /\.ya?ml$/i, rule: "providers are read from .yaml files" },
};

/** Files that look like items, but that the hub does not read. */
export function strayFiles(disk: Disk, hubDir: string, kind: ReadKind): Problem[] {
  const folder = join(hubDir, FOLDERS[kind]);
  const { endings, rule } = READ[kind];
  const files = (attempt([], folder, () => disk.list(folder)) ?? []).filter((entry) => entry.isFile());
  return files
    .filter(
      ({ name }) => /^(?!\.|readme|licen[cs]e).*\.(?:md|mdc|jsonc?|toml|txt|ya?ml)$/i.test(name) && !endings.test(name),
    )
    .map(({ name }) => ({ path: join(folder, name), message: `not read: ${rule}` }));
}
