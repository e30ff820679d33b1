import type { Host } from "../../system/host.ts";
import { readShell } from "../../targets/guards/adapter/shell.ts";
import type { Tool } from "../types.ts";
import type { Places } from "./places.ts";
import { folderOf, shellParts } from "./shell-parts.ts";
import { LONGEST_PATH, pathSubject, type PathSubject, type Subject, withTilde } from "./subject.ts";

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

/** These take a here-document as text, and run none of it. */
const TAKES_TEXT = /^(?:cat|tee|git commit)(?: |$)/;

export function facetsOf(host: Host, places: Places, { tool, subject }: Judged): Facet[] {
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
    subject: pathSubject(host, access, withTilde(path)),
    certainty,
    isInShell: true,
  });
  const line = subject.text.trim();
  const parts = shellParts(line);
  const isProse = parts?.commands.every((text) => TAKES_TEXT.test(text) || /^(?:cd|mkdir|git add) /.test(text));
  const code = parts && isProse ? parts.code : line;
  const guessed = readShell(code, "");
  // Entering a folder of the project, and passing text on, do nothing by themselves.
  const isHarmless = (text: string) => {
    const folder = folderOf(text);
    return (
      text === "cat" ||
      (folder !== undefined && folder.length < LONGEST_PATH && places.isInside(pathSubject(host, "read", folder).real))
    );
  };
  const hasWork = parts?.commands.some((text) => !isHarmless(text));
  const guessedFiles = (access: PathSubject["access"], paths: Set<string>) =>
    [...paths].filter((path) => path.length < LONGEST_PATH).map((path) => file(access, path, "guessed"));
  return [
    ...(parts?.commands.length
      ? parts.commands.map((text) => ({ ...command(text), isFree: hasWork && isHarmless(text) }))
      : [command(line, "unclear")]),
    ...(parts?.files.map(({ access, path }) => file(access, path)) ?? []),
    ...[...new Set([code, ...guessed.commands])].map((text) => command(text, "guessed")),
    ...guessedFiles("read", guessed.Read),
    ...guessedFiles("write", guessed.Write),
  ];
}
