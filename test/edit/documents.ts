import type { Format } from "../../src/system/edit/config.ts";

// Valid configs in untidy layouts, for the property tests and the fuzz run.

export type Pick = <T>(...options: T[]) => T;

const some = <T>(pick: Pick, make: (key: string) => T) => ["a", "b", "c"].slice(0, pick(0, 1, 2, 3)).map(make);

function messyJson(pick: Pick): string {
  const gap = () =>
    pick("", "", " ", "\n", "\n  ", "\n\t", "\n\n", " \n ", " // note, }\n", "/* note // */", "/*\n*/ ");
  const object = (depth: number): string => {
    const value = () => (depth < 2 && pick(true, false) ? object(depth + 1) : pick("1.0", '"x,//"', "[1,\n2]", "null"));
    const members = some(pick, (key) => `${gap()}"${key}":${pick("", " ")}${value()}${pick("", gap())}`);
    return `{${members.join(",")}${members.length > 0 ? pick("", ",") : ""}${gap()}}`;
  };
  return gap() + pick(object(0), object(0), object(0), "") + gap();
}

function messyToml(pick: Pick): string {
  const end = () => pick("\n", "\n", "  \n", " # note\n", "\n\n", "\n# note\n", "\n \n# note\n\n");
  const value = () =>
    pick(
      "1",
      "'#'",
      '"""\n[x]\n\n"""',
      "[\n1,\n]",
      "{}",
      "{ }",
      "{a=1}",
      "{ a.a = 1, b = {}, a.b = 2 }",
      "{\n a = 1,\n}",
    );
  const pairs = () =>
    some(pick, (key) => pick(`${key} = ${value()}`, `  "${key}"=${value()}`, `${key}.a = 1\n${key} . b = 2`) + end());
  const headers = ["[t]", "[t.x]", "[u.x]", "[[v]]", "[t.y.z]", "[ u . 'y' ]", "[[v]]", "[t.x.env]"];
  const tables = headers.filter(() => pick(true, false, false)).map((header) => header + end() + pairs().join(""));
  return pick("", end()) + pairs().join("") + tables.join("");
}

function messyYaml(pick: Pick): string {
  const unit = pick("  ", "    ", "\t");
  const end = () => pick("\n", "\n", "  \n", " # note\n", "\n\n", "\n# note\n");
  const map = (indent: string, depth: number): string =>
    some(pick, (key) => {
      const inner = indent + unit;
      const flow = pick(
        " {}",
        " { }",
        " {a: 1, b: {}}",
        " { bare: , bareKey }",
        ` {\n${inner}a: 1, # note\n${inner}b: 2\n${inner}}`,
      );
      const odd = pick(" Use for: x", " *.ts", " [@a, ${B}]", ` one\n${inner}two`);
      const plain = pick(
        "",
        " 1",
        " 'x'",
        `\n${indent}- 1\n${indent}- k: v`,
        `\n${inner}- x\n${inner}-`,
        `\n${inner}x`,
      );
      const nested = depth < 2 ? end() + map(inner, depth + 1) : end();
      const value = pick(flow + end(), odd + end(), plain + end(), ` |\n${inner}text\n`, nested, nested);
      return `${indent}${pick(key, `"${key}"`)}:${value}`;
    }).join("");
  return pick("", "---\n", "# note\n") + map("", 0);
}

const MESSY = { json: messyJson, toml: messyToml, yaml: messyYaml };

export function documentOf(format: Format, pick: Pick): string {
  let notes = 0;
  const text = MESSY[format](pick).replaceAll("note", () => `note${notes++}.`);
  const ended = pick(text, text.replace(/\n$/, ""));
  const mixed = ended.replaceAll("\n", () => pick("\n", "\r\n"));
  return pick("", "", "\uFEFF") + pick(ended, ended, ended.replaceAll("\n", "\r\n"), mixed);
}
