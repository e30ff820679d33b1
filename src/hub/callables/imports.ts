import { dirname, resolve } from "node:path";
import { NODE_ENDINGS, typeOfFile } from "./modules.ts";

const PYTHON_IMPORT = /\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|(?:[\w., \t*]|\\\r?\n)+)/g;
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*(?:\(\s*)?["'`](\.\.?(?:\/[^"'`\n]*)?)["'`]/g;

/** Importing `a.b` runs `a` too. */
export function pythonFiles(roots: string[], dotted: string): string[] {
  const parts = dotted.split(".").filter(Boolean);
  const stems = parts.map((_, at) => parts.slice(0, at + 1).join("/"));
  return roots.flatMap((root) =>
    stems.flatMap((stem) => [resolve(root, `${stem}.py`), resolve(root, stem, "__init__.py")]),
  );
}

function pythonImports(file: string, source: string, roots: string[]): string[] {
  return [...source.matchAll(PYTHON_IMPORT)].flatMap(([, from = "", names = ""]) => {
    const dots = /^\.*/.exec(from)![0].length;
    const bases = dots > 0 ? [resolve(dirname(file), "../".repeat(dots - 1))] : [dirname(file), ...roots];
    const imported = names.replace(/#.*/g, "").match(/[\w.]+/g) ?? [""];
    const own = dots > 0 ? [resolve(bases[0]!, "__init__.py")] : [];
    return [...own, ...imported.flatMap((name) => pythonFiles(bases, `${from}.${name}`))];
  });
}

/** The files that a source file may import, as far as its text says. Most of them do not exist. */
export function importsOf(file: string, source: string, roots: string[]): string[] {
  const type = typeOfFile(file);
  if (type === "python") return pythonImports(file, source, roots);
  return [...(type ? source.matchAll(RELATIVE_IMPORT) : [])].flatMap(([, name = ""]) => {
    const path = resolve(dirname(file), name);
    // TypeScript's imports name the file that it would be compiled to.
    return [path, path.replace(/js$/, "ts"), ...NODE_ENDINGS.map((ending) => resolve(path + ending))];
  });
}
