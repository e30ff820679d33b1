import type { Disk } from "../../system/disk.ts";

export const DECLARATION_FILE = "skill.yaml";
export const DECLARATION_FILES = /^skill\.ya?ml$/i;

/** Folders that running a skill, or installing what it needs, leaves in a hub. */
export const isByproduct = (name: string) => name === "node_modules" || name === "__pycache__" || name === ".venv";

export const isDeclared = (disk: Disk, folder: string) =>
  disk.list(folder).some(({ name }) => DECLARATION_FILES.test(name));
