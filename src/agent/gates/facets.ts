import type { Host } from "../../system/host.ts";
import { readShell } from "../../targets/guards/adapter/shell.ts";
import type { Tool } from "../types.ts";
import { shellParts } from "./shell-parts.ts";
import { pathSubject, type PathSubject, type Subject } from "./subject.ts";

/** One thing that a call does, which the rules judge by itself. */
export interface Facet {
  tool: string;
  /** By which a rule can name the tool. */
  names: string[];
  subject?: Subject;
  /** `guessed` is what a shell line may do, which a rule can forbid and need not allow. `unclear` is a whole line that cannot be parted. */
  certainty?: "guessed" | "unclear";
  /** It is a file that a shell line uses. */
  isInShell?: boolean;
  isFree?: boolean;
}

/** As much of a call as the rules look at. */
export interface Judged {
  tool: Pick<Tool, "name" | "aliases" | "isFree">;
  subject?: Subject;
}

const LONGEST_PATH = 4096;

export function facetsOf(host: Host, { tool, subject }: Judged): Facet[] {
  const own = { tool: tool.name, names: [tool.name, ...(tool.aliases ?? [])], isFree: tool.isFree };
  if (subject?.kind !== "command") return [{ ...own, subject }];
  const command = (text: string, certainty?: Facet["certainty"]): Facet => ({
    ...own,
    subject: { kind: "command", text },
    certainty,
  });
  const file = (access: PathSubject["access"], path: string, certainty?: Facet["certainty"]): Facet => ({
    tool: `${access}_file`,
    names: [access === "read" ? "Read" : "Write"],
    subject: pathSubject(host, access, path.replace(/^\$(?:HOME|\{HOME\})/, "~")),
    certainty,
    isInShell: true,
  });
  const line = subject.text.trim();
  const parts = shellParts(line);
  const guessed = readShell(line, "");
  const guessedFiles = (access: PathSubject["access"], paths: Set<string>) =>
    [...paths].filter((path) => path.length < LONGEST_PATH).map((path) => file(access, path, "guessed"));
  return [
    ...(parts?.commands.length ? parts.commands.map((text) => command(text)) : [command(line, "unclear")]),
    ...(parts?.files.map(({ access, path }) => file(access, path)) ?? []),
    ...[...new Set([line, ...guessed.commands])].map((text) => command(text, "guessed")),
    ...guessedFiles("read", guessed.Read),
    ...guessedFiles("write", guessed.Write),
  ];
}
