import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { parseReferences } from "../../hub/references.ts";
import { fileReference, PASS_FILE } from "../../hub/secret-files.ts";
import { CC_SWITCH_FILE, SETTINGS_FILE } from "../../hub/settings-file.ts";
import { isEnvFile } from "../../hub/skills.ts";
import type { Host } from "../../system/host.ts";
import { LIMITS } from "../../system/limits.ts";
import { statsOf } from "../../system/looking.ts";

export const SOURCE_FILE = /\.(?:py|[cm]?[jt]s|sh|rb|pl|php|lua)$/;
/** These can hold a key as it is, or in their history. */
export const DECLARATIONS = ["api", "mcp", "secrets", ".secrets", ".git", SETTINGS_FILE, CC_SWITCH_FILE];
const LIBRARIES = new Set(["node_modules", "site-packages", "__pycache__", ".venv", ".git"]);
/** These are read even if they are links. */
const ITEM_FOLDERS = new Set(["api", "mcp", "skills"]);
const DEEPEST = 5;

export interface HubContents {
  /** The entries at its top that are source files, or hold some. */
  code: string[];
  /** Whatever a `${file://…}` names, wherever that is, and the declarations. */
  secrets: string[];
  /** Files that are called like secrets. */
  likelySecrets: string[];
}

async function referredFiles(host: Host, hubDir: string, file: string): Promise<string[]> {
  if ((statsOf(file)?.size ?? 0) > LIMITS.textBytes) return [];
  const pieces = parseReferences(await readFile(file, "utf8").catch(() => ""));
  return pieces.flatMap((piece) => {
    if (piece.kind !== "file") return [];
    const { path, passFile } = fileReference(host, hubDir, piece.path);
    return passFile ? [path, passFile] : [path];
  });
}

export async function hubContents(host: Host, hubDir: string): Promise<HubContents> {
  const code = new Set<string>();
  const secrets = DECLARATIONS.map((name) => join(hubDir, name));
  const likelySecrets: string[] = [];
  async function visit(folder: string, top: string | undefined, depth: number): Promise<void> {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const { name } = entry;
      const path = join(folder, name);
      if (entry.isDirectory() || (!top && ITEM_FOLDERS.has(name))) {
        if (depth < DEEPEST && !LIBRARIES.has(name)) await visit(path, top ?? path, depth + 1);
      } else if (isEnvFile(name) || name === PASS_FILE || name.endsWith(".enc")) likelySecrets.push(path);
      else if (/\.ya?ml$/i.test(name)) secrets.push(...(await referredFiles(host, hubDir, path)));
      else if (SOURCE_FILE.test(name) && entry.isFile()) code.add(top ?? path);
    }
  }
  await visit(hubDir, undefined, 0);
  return { code: [...code].filter((path) => !basename(path).startsWith(".")), secrets, likelySecrets };
}
