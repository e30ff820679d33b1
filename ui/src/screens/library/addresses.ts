import type { Reply, Scope } from "../../api/client.ts";

export type Item = Reply<"GET /api/items">["items"][number];

/** What the editor is opened on: an item or, with the kind `file`, a file of the hub by its path. */
export interface Subject {
  scope: Scope;
  kind: string;
  name: string;
}

export const idOf = ({ kind, name }: Subject) => `${kind}/${name}`;
export const keyOf = (subject: Subject) => `${subject.scope}/${idOf(subject)}`;

export const editorAt = ({ scope, kind, name }: Subject) => `/library/${scope}/${kind}/${encodeURIComponent(name)}`;

export function subjectAt(path: string): Subject | undefined {
  const [, scope, kind, name] = /^\/library\/(user|project)\/(\w+)\/(.+)$/.exec(path) ?? [];
  // Unlike `decodeURIComponent`, this takes an address that was typed wrongly.
  return name ? { scope: scope as Scope, kind: kind!, name: new URLSearchParams(`=${name}`).get("")! } : undefined;
}
