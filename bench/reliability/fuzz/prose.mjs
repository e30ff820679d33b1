import { translate } from "../../../src/context/prompts/jinja/translate.ts";
import { skillClassesIn } from "../../../src/hub/callables/python-text.ts";
import { summaryOf } from "../../../src/hub/prose.ts";
import { parseReferences, writeReferences } from "../../../src/hub/references.ts";
import { maskText } from "../../../src/hub/tokens.ts";
import { editPage, readPage, renamePage, writePage } from "../../../src/system/edit/frontmatter.ts";
import { asStored, readMarkdown } from "../../../src/system/edit/markdown.ts";
import { editParts, Parts } from "../../../src/system/edit/parts.ts";
import { hiddenCharacters } from "../../../src/system/hidden-text.ts";
import { tidy } from "../../../src/system/text.ts";
import { canonical } from "../../../src/system/values.ts";
import { documentOf } from "../../../test/edit/documents.ts";
import { valueOf } from "./configs.mjs";
import { holds, same, surely } from "./run.mjs";

const LINES = ["Words.", "", "# Title", "```", "@AGENTS.md", "  indented", "---", "<!-- loadout\\:end rule/a -->"];
const prose = (pick) => pick.some(4, () => pick(...LINES)).join("\n");
const block = (id, pick) => `<!-- loadout:begin ${id} -->\n${prose(pick)}\n<!-- loadout:end ${id} -->`;
const bodyOf = (pick) => pick.some(3, () => pick(...LINES, block("rule/x", pick)) + pick("", pick.noise(2))).join("\n");
const withBlock = (text, id, value) => editParts(new Parts("A.md", text), [{ slot: { block: id }, value }], []).text;

function checkBlocks(text, pick, { parts }) {
  const [id, body] = [pick("rule/z", "rule/0", "rule/m1x"), bodyOf(pick)];
  if (parts.has(id)) return;
  const added = withBlock(text, id, body);
  same(readMarkdown(added).parts.get(id), asStored(id, body), "a block reads back", added);
  const removed = surely("an added block can be removed", () => withBlock(added, id, undefined), added);
  same(removed, text, "removing it restores the bytes", added);
}

function checkPage(text, pick, { fields, body }) {
  const page = { fields: { added: valueOf(pick) }, body: tidy(bodyOf(pick).replace(/[\r\ufeff]/g, "")) };
  const reading = (from) => {
    const read = surely("a written page can be read", () => readPage(from), from);
    return canonical([read.fields, read.body]);
  };
  same(reading(writePage(page)), canonical([page.fields, page.body]), "a new page reads back");
  const edited = editPage(text, [{ path: ["added"], value: page.fields.added }]);
  same(
    reading(edited),
    canonical([{ ...fields, ...page.fields }, body]),
    "an edit of the header gives its value",
    edited,
  );
  same(reading(editPage(text, [], page.body)), canonical([fields, page.body]), "a new body leaves the header");
  same(editPage(text, []), text, "no edit changes no byte");
}

const REFERENCES = ["${A}", "${env:B}", "${A:-x y}", "${secret:k}", "${file://~/k}", "$${A}", "${input:x}", "$", "a"];
const KEY = "sk-ant-api03-Zq8vT2mXw4LpR7nB1cYd6HsK9fGj3UeA";
const AROUND_KEYS = ["API_KEY=", "Bearer ", '"token": "', "https://u:p4ssw0rdXyz@h/", "--key ", "?sig=", "a", " "];
const JINJA = [
  ..."{{ a.b[0] | default('x') ~ -1 }}¦{% if a is not none and b in [1, 2] %}x{% else %}y{% endif %}¦text\n".split("¦"),
  ..."{% for k, v in d.items() if k %}{{ loop.index }}{% endfor %}¦{# c #}¦{% raw %}{{{% endraw %}".split("¦"),
  ..."{% macro m(a, b=1) %}{{ a if b else (c, {'d': e[1:2]}) }}{% endmacro %}¦{%- set x = f(a, k=2) ** 2 -%}".split(
    "¦",
  ),
  ...'{% extends "base" %}¦{% block b %}{{ super() }}{% endblock %}¦{% from "m" import a as b %}'.split("¦"),
];
const PYTHON = [
  '    """Sums up."""\n',
  "    dependencies = [\"api://a\", 'b']  # c\n",
  '    input: dict = {"type": "object", "n": (1, -2.5, None, True)}\n',
  "    def execute(self, text: list[str], top: int = 5, *rest, **more) -> str:\n        return f'{text}'\n",
  "@wrapped\nclass Other(Base):\n    pass\n",
];

export const PROSE = [
  {
    name: "Markdown blocks",
    cases: 15_000,
    make: (pick) =>
      (
        pick.some(4, (at) => pick(prose(pick), block(`rule/m${at}`, pick))).join(pick("\n\n", "\n")) +
        pick("\n", "", "\n\n")
      ).replaceAll("\n", pick("\n", "\r\n")),
    read: (text) => (withBlock(text, "rule/a", "A"), summaryOf(text, "a"), readMarkdown(text)),
    check: checkBlocks,
  },
  {
    name: "frontmatter",
    cases: 4000,
    make: (pick) =>
      pick(`---\nname: a\n${documentOf("yaml", pick).replace(/^\ufeff?(?:---)?/, "")}\n---\n`, "---\n---\n", "") +
      prose(pick),
    read: (text) => (renamePage(text, "a", "b"), readPage(text)),
    check: checkPage,
  },
  {
    name: "references",
    cases: 15_000,
    make: (pick) => pick.some(5, () => pick(...REFERENCES)).join(""),
    read: parseReferences,
    check: (_, __, pieces) => same(parseReferences(writeReferences(pieces)), pieces, "references read back"),
  },
  {
    name: "masking of keys",
    cases: 8000,
    make: (pick) => pick.some(5, () => pick(...AROUND_KEYS, KEY)).join(""),
    read: (text) => (hiddenCharacters(text), maskText(text)),
    check: (text) => holds(!maskText(`${text} ${KEY}`).endsWith(KEY), "a key is masked"),
  },
  {
    name: "Jinja translation",
    cases: 10_000,
    make: (pick) => pick.some(4, () => pick(...JINJA)).join(""),
    read: translate,
  },
  {
    name: "Python skill headers",
    cases: 10_000,
    make: (pick) => `class A(Skill):\n${pick.some(5, () => pick(...PYTHON)).join("")}`,
    read: skillClassesIn,
  },
];
