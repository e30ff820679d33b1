import { FieldError, type KeyPath } from "./schema.ts";

export type DependencyKind = "api" | "mcp" | "skill";

/** For `mcp`, the name is a server's or else a capability's. */
export interface Dependency {
  kind: DependencyKind;
  name: string;
}

export const dependencyId = ({ kind, name }: Dependency) => `${kind}/${name}`;

/** `mcp://NAME`, or the item's id. */
export function readDependency(typed: string, at: KeyPath): Dependency {
  const [, kind, name] = /^(api|mcp|skill)s?(?::\/\/|\/)(.+)$/i.exec(typed.trim()) ?? [];
  if (kind && name) return { kind: kind.toLowerCase() as DependencyKind, name };
  throw new FieldError(at, `"${typed}" is not a dependency`, "Write api://NAME, mcp://NAME or skill://NAME.");
}
