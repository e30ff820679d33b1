const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*(?:'([^']+)'|"([^"]+)"|\\?([\w.-]+))/g;
const QUOTED_OR_COMMENT = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<=^|[\s;&|(])#[^\n]*/gs;

/** Parts a script from its here-documents, where a lone quote would seem to enclose the commands after it. */
export function splitHereDocuments(script: string): { code: string; documents: string[] } {
  const lines = script.split("\n");
  const lastAt = new Map(lines.map((line, at) => [line.trim(), at]));
  const code: string[] = [];
  const documents: string[] = [];
  for (let at = 0; at < lines.length; at += 1) {
    const line = lines[at]!;
    code.push(line);
    for (const [, single, double, bare] of line.matchAll(HERE_DOCUMENT)) {
      const ending = single ?? double ?? bare ?? "";
      // With no line to end it, this is something else, such as a shift.
      if ((lastAt.get(ending) ?? 0) <= at) continue;
      const first = at + 1;
      at = first;
      while (lines[at]!.trim() !== ending) at += 1;
      documents.push(lines.slice(first, at).join("\n"));
    }
  }
  return { code: code.join("\n"), documents };
}

/** In a comment, a quote opens nothing and a backslash joins no lines. */
export function withPlainComments(code: string): string {
  return code.replace(QUOTED_OR_COMMENT, (part) => (part.startsWith("#") ? part.replace(/['"\\]/g, "") : part));
}
