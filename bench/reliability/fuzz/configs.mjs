import { parseEnv } from "node:util";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { parse as parseYaml } from "yaml";
import { dropEmptyRoot, editConfig, lineOfKey, parseConfig } from "../../../src/system/edit/config.ts";
import { editEntries } from "../../../src/system/edit/entries.ts";
import { readYaml, stringifyYaml } from "../../../src/system/edit/yaml.ts";
import { canonical, isFields, valueAt } from "../../../src/system/values.ts";
import { documentOf } from "../../../test/edit/documents.ts";
import { holds, same, surely } from "./run.mjs";

const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|\/\/[^\r\n]*|\/\*[^]*?\*\//g;
const STRING_OR_LAST_COMMA = /"(?:[^"\\]|\\.)*"|,(?=\s*[\]}])/g;
const keepStrings = (token) => (token.startsWith('"') ? token : " ");

/** Not the parser with which an editor checks its own result. For YAML it is the same library, but none of our code. */
const OTHER_PARSERS = {
  json: (text) =>
    JSON.parse(text.replace(STRING_OR_COMMENT, keepStrings).replace(STRING_OR_LAST_COMMA, keepStrings).trim() || "{}"),
  toml: (text) => getStaticTOMLValue(parseTOML(text, { tomlVersion: "1.1" })),
  yaml: (text) => parseYaml(text, { stringKeys: true, logLevel: "error", resolveKnownTags: false }) ?? {},
};

const otherReading = (format, text) => OTHER_PARSERS[format](text.replace(/^\ufeff/, ""));

/** What only we can read, such as YAML that needs a repair, is judged by our own parser. */
function judgeFor(format, text, data) {
  try {
    if (canonical(otherReading(format, text)) === canonical(data)) return (edited) => otherReading(format, edited);
  } catch {
    // As when it reads other data.
  }
  return (edited) => parseConfig(format, edited);
}

export function valueOf(pick, depth = 0) {
  const kind = pick.below(depth < 2 ? 6 : 4);
  if (kind === 4) return pick.some(2, () => valueOf(pick, depth + 1));
  if (kind === 5) return Object.fromEntries(pick.some(2, (at) => [`${pick.noise(2)}${at}k`, valueOf(pick, depth + 1)]));
  return kind === 0 ? pick(1, -2.5, true, 1e21) : pick.noise(5);
}

const pathsIn = (value, path = []) =>
  isFields(value) ? [path, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))] : [path];

/** An emptied map may be left out in TOML, and null in YAML. */
function pruned(value) {
  if (!isFields(value)) return value ?? undefined;
  const kept = Object.entries(value).map(([key, inner]) => [key, pruned(inner)]);
  return kept.some(([, inner]) => inner !== undefined) ? Object.fromEntries(kept) : undefined;
}

const changed = (data, [key, ...rest], value) =>
  key === undefined ? value : { ...data, [key]: changed(valueAt(data, [key]), rest, value) };

function isKeptIn(edited, text) {
  let at = 0;
  return text.split("").every((unit) => (at = edited.indexOf(unit, at) + 1) > 0);
}

function checkKeys(format, text, pick, data) {
  const judge = judgeFor(format, text, data);
  const edit = (from, path, value) => editConfig(format, from, [{ path, value }]);
  const expect = (edited, path, value) => {
    const found = surely("an edited file can be read", () => judge(edited), edited);
    same(canonical(pruned(found)), canonical(pruned(changed(data, path, value))), "an edit gives its value", edited);
  };
  const [, ...paths] = pathsIn(data);
  if (paths.length > 0) {
    const [path, value] = [pick(...paths), pick(valueOf(pick), undefined)];
    holds(lineOfKey(format, text, path) !== 0, "lines count from 1");
    expect(edit(text, path, value), path, value);
  }
  const path = [...pick([], ...paths.filter((one) => isFields(valueAt(data, one)))), `new${pick.noise(2)}`];
  const value = valueOf(pick);
  const added = edit(text, path, value);
  expect(added, path, value);
  holds(isKeptIn(added, text), "adding a key keeps every byte", added);
  const removed = surely("an added key can be removed", () => edit(added, path, undefined), added);
  holds(
    [removed, format === "json" && dropEmptyRoot(removed)].includes(text),
    "removing it restores the bytes",
    added,
    removed,
  );
}

const LISTS = {
  json: (pick) =>
    `{${pick("", "\n  ")}"list": [${pick.some(3, (at) => `${pick("", " ", "\n  ", " // c\n", "/* c */")}{"name": "n${at}"}`).join(",")}${pick("", "\n", " ")}]}\n`,
  toml: (pick) =>
    pick(
      `list = [${pick.some(3, (at) => `${pick("", " ", "\n  ", " # c\n")}{ name = "n${at}" }`).join(",")}${pick("", "\n")}]\n`,
      pick
        .some(
          3,
          (at) =>
            `[[list]]${pick("", " # c")}\nname = "n${at}"\n${pick("", "\n", "[list.env]\na = 1\n", `[t${at}]\n`)}`,
        )
        .join(""),
    ),
  yaml: (pick, lead = pick("", "  ")) =>
    pick(
      `list:\n${pick.some(3, (at) => `${lead}- name: n${at}${pick("", " # c")}\n${pick("", "\n", "# c\n", `${lead}  a: |\n${lead}    - b\n`)}`).join("")}`,
      `list: [${pick.some(3, (at) => `${pick("", " ", "\n  ")}{ name: n${at} }`).join(",")}]\n`,
    ) + pick("", "z: 1\n"),
};

function checkEntries(format, text, pick) {
  const data = parseConfig(format, text);
  if (!Array.isArray(data.list) || data.list.length === 0) return;
  const judge = judgeFor(format, text, data);
  const edit = (from, name, value) => editEntries(format, from, [{ path: ["list"], match: { name }, value }]);
  const expect = (edited, list) => {
    const { list: found, ...rest } = surely("an edited file can be read", () => judge(edited), edited);
    same(canonical({ ...rest, list: found ?? [] }), canonical({ ...data, list }), "an edit gives its list", edited);
  };
  const entry = { name: "added", value: valueOf(pick) };
  const added = edit(text, "added", entry);
  expect(added, [...data.list, entry]);
  const removed = surely("an added entry can be removed", () => edit(added, "added"), added);
  same(removed, text, "removing it restores the bytes", added);
  const at = data.list.findIndex((one) => one?.name === "n0");
  if (at < 0) return;
  expect(edit(text, "n0", entry), data.list.with(at, entry));
  expect(edit(text, "n0"), data.list.toSpliced(at, 1));
}

const envLine = (pick) =>
  pick(
    `${pick("", "export ", "  ")}${pick("A", "B", "c.d")}${pick("=", " = ")}${pick("1", "", '"a b"', "'a#b'", '"a\nZ=b"', "`x`", "a b")}${pick("", " # c")}`,
    "# c",
    "",
  );

function checkEnv(text, pick, data) {
  const value = pick.noise(5);
  const edit = (from, name, to) => editConfig("env", from, [{ path: [name], value: to }]);
  const isPlain = canonical(parseEnv(text)) === canonical(data);
  const added = edit(text, "NEW", value);
  same(canonical(parseConfig("env", added)), canonical({ ...data, NEW: value }), "an edit gives its value", added);
  if (isPlain) same(parseEnv(added.slice(added.lastIndexOf("NEW="))).NEW, value, "Node reads the value", added);
  same(
    surely("an added key can be removed", () => edit(added, "NEW")),
    text,
    "removing it restores the bytes",
    added,
  );
  for (const name of Object.keys(data))
    same(
      canonical(parseConfig("env", edit(text, name, value))),
      canonical({ ...data, [name]: value }),
      "a key is replaced",
    );
}

const withEdit = (format) => (text) => {
  editConfig(format, text, [{ path: ["added"], value: "1" }]);
  return parseConfig(format, text);
};

export const CONFIGS = [
  ...["json", "toml", "yaml"].flatMap((format) => [
    {
      name: `${format} keys`,
      cases: format === "yaml" ? 2000 : 4000,
      longCases: format === "yaml" ? 60 : 150,
      make: (pick) => documentOf(format, pick),
      read: withEdit(format),
      check: (text, pick, data) => checkKeys(format, text, pick, data),
    },
    {
      name: `${format} lists`,
      cases: 2000,
      longCases: 30,
      make: (pick) => LISTS[format](pick).replaceAll("\n", pick("\n", "\r\n")),
      read: (text) => editEntries(format, text, [{ path: ["list"], match: { name: "n1" }, value: undefined }]),
      check: (text, pick) => checkEntries(format, text, pick),
    },
  ]),
  {
    name: "yaml as people type it",
    cases: 4000,
    make: (pick) =>
      pick(
        documentOf("yaml", pick),
        pick.some(4, (at) => `k${at}: ${pick("a", "1", "[a, b]")}${pick.noise(2)}\n`).join(""),
      ),
    read: readYaml,
    check(_, pick) {
      const value = { [pick.noise()]: valueOf(pick) };
      const written = stringifyYaml(value);
      for (const read of [() => readYaml(written).value, () => otherReading("yaml", written)])
        same(
          canonical(surely("written YAML can be read", read, written)),
          canonical(value),
          "YAML reads back",
          written,
        );
    },
  },
  {
    name: "env files",
    cases: 8000,
    make: (pick) => pick.some(5, () => envLine(pick)).join(pick("\n", "\r\n")) + pick("\n", ""),
    read: withEdit("env"),
    check: checkEnv,
  },
];
