import { cutPieces, EDITOR_VARIABLE, parseReferences, type Piece, writeReferences } from "../../hub/references.ts";

/** How one tool refers to an environment variable. */
export interface ReferenceForm {
  /** Matches a reference; the first group that took part is the name, and the one named `fallback` the default. */
  pattern?: RegExp;
  write?(name: string, fallback?: string): string;
  /** Variables that only this tool fills in. */
  variables?: RegExp;
}

const BRACES = String.raw`\$\{([A-Za-z_]\w*)(?::-(?<fallback>[^{}]*))?\}`;
const BARE = String.raw`\$([A-Za-z_]\w*)`;
/** Not the hub's own `${file://…}`. */
const OPENCODE_FILE = /(?<!\$(?=\{file:\/\/))\{file:[^{}]+\}/;
const shellStyle = (name: string, fallback?: string) => writeReferences([{ kind: "env", name, fallback }]);
const editorStyle = { pattern: /\$\{env:([A-Za-z_]\w*)\}/g, write: (name: string) => `\${env:${name}}` };

export const REFERENCES = {
  none: {},
  claude: { pattern: new RegExp(BRACES, "g"), write: shellStyle },
  shell: { pattern: new RegExp(`${BRACES}|${BARE}`, "g"), write: shellStyle },
  qwen: { pattern: new RegExp(String.raw`\$\{([A-Za-z_]\w*)\}|${BARE}`, "g"), write: shellStyle },
  braces: { pattern: /\$\{([A-Za-z_]\w*)\}/g, write: shellStyle },
  editor: editorStyle,
  opencode: { pattern: /\{env:([A-Za-z_]\w*)\}/g, write: (name: string) => `{env:${name}}`, variables: OPENCODE_FILE },
  cursor: { ...editorStyle, variables: /\$\{(?:workspaceFolder(?:Basename)?|userHome|pathSeparator|\/)\}/ },
  vscode: { ...editorStyle, variables: EDITOR_VARIABLE },
} satisfies Record<string, ReferenceForm>;

const TOOL_VARIABLE = new RegExp(`${EDITOR_VARIABLE.source}|${OPENCODE_FILE.source}`, "g");

/** A variable in `text` that only some other tool can fill in. */
export function foreignVariable(text: string, form: ReferenceForm): string | undefined {
  return text.match(TOOL_VARIABLE)?.find((variable) => !form.variables?.test(variable));
}

export function fromTool(text: string, { pattern }: ReferenceForm): string {
  const toPiece = (match: RegExpExecArray): Piece => {
    const name = match.slice(1).find((group) => group !== undefined) ?? "";
    const isEditors = EDITOR_VARIABLE.exec(match[0])?.index === 0;
    return isEditors ? { kind: "text", text: match[0] } : { kind: "env", name, fallback: match.groups?.fallback };
  };
  return writeReferences(pattern ? cutPieces(text, pattern, toPiece) : [{ kind: "text", text }]);
}

/** Undefined where the tool would read something else: a secret, a default it lacks, or plain text that it expands. */
export function toTool(text: string, form: ReferenceForm): string | undefined {
  const pieces = parseReferences(text);
  const spell = (piece: Piece) =>
    piece.kind === "text" ? piece.text : piece.kind === "env" ? (form.write?.(piece.name, piece.fallback) ?? "") : "";
  const native = pieces.map(spell).join("");
  return fromTool(native, form) === writeReferences(pieces) ? native : undefined;
}
