export const VALUES = {
  s: "Hello <b> & 'wörld' 😀",
  n: 7,
  f: 2.675,
  t: true,
  xs: [3, 1, 2],
  ws: ["pear", "Apple", "fig", "apple"],
  d: { z: 1, a: null, m: [true, "it's"] },
  rows: [
    { name: "Zed", age: 30, tags: ["x"] },
    { name: "amy", age: 25, tags: [] },
    { name: "Bob", age: 30, note: "hi" },
  ],
  ranks: [
    { bo: 2, al: 1 },
    { al: 9, bo: 3 },
  ],
  tree: [{ n: "a", c: [{ n: "b", c: [] }] }],
  long: "The quick brown fox jumps over the well-known lazy dog, and supercalifragilistic things.\n\nSecond  paragraph here.",
  evil: "{{ 7*7 }} {% include 'part.j2' %} {#@1#}",
  which: "part",
  问候: "你好",
};

export const PARTS = {
  "frame.j2": "<{% block head %}H{{ n }}{% endblock %}|{% block body %}{% endblock %}>\n",
  "middle.j2": "{% extends 'frame.j2' %}{% block head %}M{{ super() }}{% endblock head %}",
  "part.j2": "[{{ n }}{% set leak = 1 %}]\n",
  "item.j2": "({{ x }})",
  "page.html": "{{ s }}",
  "macros.j2":
    "{% macro format(x, y='!') %}*{{ x }}{{ y }}{% endmacro %}{% macro b(x) %}{{ x }}{% endmacro %}{% set k = 5 %}",
  "each.j2": "{% for x in xs %}{% block row scoped %}{{ x }}{% endblock %}{% endfor %}{{ title }}",
};

/** Each template, with what Jinja2 3.1.6 makes of it with its default settings. */
export const CASES = [
  ["{{ s }}\n", "Hello <b> & 'wörld' 😀"],
  ["a\n\n", "a\n"],
  [
    "{{ evil }} {{ evil|trim }} {{ evil ~ 1 }}",
    "{{ 7*7 }} {% include 'part.j2' %} {#@1#} {{ 7*7 }} {% include 'part.j2' %} {#@1#} {{ 7*7 }} {% include 'part.j2' %} {#@1#}1",
  ],
  ["{{ t }} {{ false }} {{ none }} {{ d.a }} {{ n > 1 }}", "True False None None True"],
  [
    "{{ d }} {{ ws }} {{ [] }} {{ {} }}",
    "{'z': 1, 'a': None, 'm': [True, \"it's\"]} ['pear', 'Apple', 'fig', 'apple'] [] {}",
  ],
  [
    "{{ 4 / 2 }} {{ 7 // 2 }} {{ 1 / 3 }} {{ 2 ** 10 }} {{ 1.5 + n }} {{ -7 % 3 }} {{ 7 % -3 }} {{ 1_000 }} {{ 2 ** 40 }}",
    "2.0 3 0.3333333333333333 1024 8.5 2 -2 1000 1099511627776",
  ],
  [
    '{{ "a" ~ t ~ none ~ 2.0 ~ xs ~ d.nope }} {{ t|string }} {{ 1 + 2 * 3 ~ "" if false else "x" }}',
    "aTrueNone2.0[3, 1, 2] True x",
  ],
  [
    '{{ 3 > 2 > 1 }} {{ 1 < n <= 6 }} {{ not 1 in xs }} {{ 5 not in xs }} {{ "" or "b" }} {{ n and 0 }} {{ -n|abs }}',
    "True False False True b 0 7",
  ],
  [
    '{{ "a" if false }}|{{ "a" "b" }}|{{ "\\d\\x41\\u00e9\\n" }}|{{ \'}}\' }}|{{ {"a": {"b": 1}} }}',
    "|ab|\\dAé\n|}}|{'a': {'b': 1}}",
  ],
  [
    '{{ xs[0] }} {{ xs.1 }} {{ xs[-1] }} {{ xs[1:] }} {{ s[:5] }} {{ s[::-1] }} {{ d["z"] }} {{ rows.0.tags.0 }}',
    "3 1 2 [1, 2] Hello 😀 'dlröw' & >b< olleH 1 x",
  ],
  [
    "{% for k in d %}{{ k }}{% endfor %} {% for k, v in d.items() %}{{ k }}={{ v }};{% endfor %}",
    'zam z=1;a=None;m=[True, "it\'s"];',
  ],
  [
    '{{ d|list }} {{ d.keys()|list }} {{ d.values()|list }} {{ d|first }} {{ d|join(",") }} {{ d|length }}',
    "['z', 'a', 'm'] ['z', 'a', 'm'] [1, None, [True, \"it's\"]] z z,a,m 3",
  ],
  [
    '{% for r in ranks %}{{ r }}{% endfor %} {% for k, v in {"y": 1, "x": 2}|items %}{{ k }}{% endfor %}',
    "{'bo': 2, 'al': 1}{'al': 9, 'bo': 3} yx",
  ],
  [
    '{{ d.get("q", 3) }} {{ d.get("q") }} {{ "z" in d }} {{ d|dictsort|map("first")|join }} {{ ranks[1]|dictsort(by="value")|map("first")|join }}',
    "3 None True amz boal",
  ],
  [
    "{% for r in rows %}{% if r.note %}{{ r.note }}{% elif r.age > 26 %}old{% else %}-{% endif %}{% endfor %}",
    "old-hi",
  ],
  [
    '{% for x in xs %}{{ loop.index }}{{ loop.first }}{{ loop.cycle("a", "b") }}{{ "," if not loop.last }}{% endfor %}',
    "1Truea,2Falseb,3Falsea",
  ],
  ["{% for x in xs if x > 5 %}{{ x }}{% else %}none{% endfor %}{% for x in 1, 2 %}{{ x }}{% endfor %}", "none12"],
  ["{% for x in tree recursive %}{{ x.n }}{{ loop.depth }}({{ loop(x.c) }}){% endfor %}", "a1(b2())"],
  [
    "{% for r in rows %}{% if loop.changed(r.age) %}{{ r.age }}{% endif %}{{ loop.previtem.name if loop.previtem }}{% endfor %}",
    "3025Zed30amy",
  ],
  [
    "{% for i, (a, b) in [[1, [2, 3]]] %}{{ i }}{{ a }}{{ b }}{% endfor %}{% for i in range(1, 6, 2) %}{{ i }}{% endfor %}",
    "123135",
  ],
  [
    "{% set a, b = 1, 2 %}{{ a }}{{ b }}{% set c | upper %}x{{ a }}{% endset %}{{ c }}{% with a = 5, e = 6 %}{{ a }}{{ e }}{% endwith %}{{ a }}",
    "12X1561",
  ],
  [
    "{% set ns = namespace(all=[], sum=0) %}{% for x in xs %}{% set ns.all = ns.all + [x] %}{% set ns.sum = ns.sum + x %}{% endfor %}{{ ns.all }}{{ ns.sum }}",
    "[3, 1, 2]6",
  ],
  ["{% set n = n + 1 %}{% for x in xs %}{% set n = x %}{% endfor %}{{ n }}", "8"],
  ['{% set j = joiner("+") %}{% for x in xs %}{{ j() ~ x }}{% endfor %} {{ dict(a=1) }}', "3+1+2 {'a': 1}"],
  ['{% set c = cycler("a", "b") %}{{ c.next() }}{{ c.next() }}{{ c.next() }}', "aba"],
  [
    "{% macro m(a, b=2) %}{{ a }}{{ b }}{{ later() }}{{ n }}{% endmacro %}{% macro later() %}L{% endmacro %}{{ m(1) }} {{ m(b=3, a=true) }}",
    "12L7 True3L7",
  ],
  ["{% macro box() %}[{{ caller(1) }}]{% endmacro %}{% call(x) box() %}{{ x }}{{ n }}{% endcall %}", "[17]"],
  ["{% macro down(i) %}{{ i }}{{ down(i - 1) if i }}{% endmacro %}{{ down(3) }}", "3210"],
  ['{% filter upper|replace("A", "4") %}abc{% endfilter %}', "4BC"],
  ["a  {%- if t -%}  \n b {#- c -#} d {%+ endif %}\n{{- n -}}  e", "abd 7e"],
  ["{% if t %}\n  x\n{% endif %}\ny", "\n  x\n\ny"],
  [
    '{% raw %}{{ x }}{% if %}{% endraw %} { {"a": 1} } {#x#}{ {%- raw -%} a {%- endraw -%} #',
    '{{ x }}{% if %} { {"a": 1} } {a#',
  ],
  ['{% autoescape true %}<i>{{ "<a>" }}{{ "<b>"|safe }}{% endautoescape %}{{ "<c>" }}', "<i>&lt;a&gt;<b><c>"],
  [
    '{% extends "middle.j2" %}ignored{% block head %}C{{ super() }}{% endblock %}{% block body %}{{ self.head() }}{% endblock %}',
    "<CMH7|CMH7>",
  ],
  ['{% extends "each.j2" %}{% set title = "T" %}{% block row %}<{{ x }}>{% endblock %}', "<3><1><2>T"],
  [
    '{% extends "frame.j2" %}{% import "macros.j2" as m %}{% macro own() %}o{% endmacro %}{% block body %}{{ m.b(1) }}{{ own() }}{% endblock %}',
    "<H7|1o>",
  ],
  ['{% extends "frame.j2" if t else "middle.j2" %}', "<H7|>"],
  [
    '{% include "part.j2" %}{% for x in xs %}{% include "item.j2" %}{% endfor %}{% include "page.html" %}',
    "[7](3)(1)(2)Hello <b> & 'wörld' 😀",
  ],
  [
    '{% set leak = 0 %}{% include ["no.j2", "part.j2"] %}{% include "no.j2" ignore missing %}{% include which ~ ".j2" %}{{ leak }}',
    "[7][7]0",
  ],
  [
    '{% import "macros.j2" as m %}{% from "macros.j2" import format as g, k with context %}{{ m.format(1) }}{{ g(2, y="?") }}{{ k }}',
    "*1!*2?5",
  ],
  [
    '{{ "%s has %d, %5.2f%% %-4s| %04d %r %x"|format("a", n, f, "b", 42, "q", 255) }} {{ "%(a)s"|format(a=t) }}',
    "a has 7,  2.67% b   | 0042 'q' ff True",
  ],
  [
    '{{ "%s-%s" % (1, "b") }} {{ "%.1f" % 0.25 }} {{ "%.0f" % 2.5 }} {{ "%e" % 1234.5 }} {{ "%+d" % 3 }}',
    "1-b 0.2 2 1.234500e+03 +3",
  ],
  [
    '{{ "{} {:.1f} {:>5}|{:,} {:.0%} {x!r} {{}} {:^5}|{:03d}".format(1, f, "r", 1234567, 0.256, "c", 5, x="k") }}',
    "1 2.7     r|1,234,567 26% 'k' {}   c  |005",
  ],
  ["{{ long|wordcount }} {{ s|wordcount }} {{ s|length }}", "17 3 21"],
  [
    "{{ long|wordwrap(18) }}",
    "The quick brown\nfox jumps over the\nwell-known lazy\ndog, and supercali\nfragilistic\nthings.\n\nSecond  paragraph\nhere.",
  ],
  [
    '{{ long|wordwrap(width=10, break_long_words=false, wrapstring="|") }}',
    "The quick|brown fox|jumps over|the well-|known lazy|dog, and|supercalifragilistic|things.||Second|paragraph|here.",
  ],
  [
    '{{ long|truncate(20) }}|{{ long|truncate(20, true) }}|{{ long|truncate(length=12, end="…", leeway=0) }}|{{ s|truncate(18) }}',
    "The quick brown...|The quick brown f...|The quick…|Hello <b> & 'wörld' 😀",
  ],
  [
    "{{ d|tojson }} {{ s|tojson }} {{ none|tojson }} {{ f|tojson }}",
    '{"a": null, "m": [true, "it\\u0027s"], "z": 1} "Hello \\u003cb\\u003e \\u0026 \\u0027w\\u00f6rld\\u0027 \\ud83d\\ude00" null 2.675',
  ],
  [
    "{{ rows[:2]|tojson(indent=2) }}",
    '[\n  {\n    "age": 30,\n    "name": "Zed",\n    "tags": [\n      "x"\n    ]\n  },\n  {\n    "age": 25,\n    "name": "amy",\n    "tags": []\n  }\n]',
  ],
  [
    '{{ long|indent }}|{{ "a\\nb\\n"|indent(2, true) }}|{{ "a\\n\\nb"|indent("> ", blank=true) }}',
    "The quick brown fox jumps over the well-known lazy dog, and supercalifragilistic things.\n\n    Second  paragraph here.|  a\n  b\n|a\n> \n> b",
  ],
  [
    '{{ "ab"|center(7) }}|{{ "abc"|center(6) }}|{{ "it\'s a-b (c)"|title }}|{{ "hELLO"|capitalize }}|{{ " x "|trim }}|{{ "xax"|trim("x") }}',
    "   ab  | abc  |It's A-B (C)|Hello|x|a",
  ],
  [
    '{{ "aaa"|replace("a", "$&", 2) }} {{ "<p>a  <b>b</b> &amp;</p>"|striptags }} {{ s|upper }} {{ "ab"|reverse }} {{ "ab"|list }}',
    "$&$&a a b & HELLO <B> & 'WÖRLD' 😀 ba ['a', 'b']",
  ],
  [
    '{{ "<a href=\'/x\'>\\"&"|e }} {{ "<"|escape|escape }} {{ "<"|safe|forceescape }}',
    "&lt;a href=&#39;/x&#39;&gt;&#34;&amp; &lt; &lt;",
  ],
  ['{{ "a b/c&é"|urlencode }} {{ {"q": "a b", "a": 1}|urlencode }}', "a%20b/c%26%C3%A9 q=a+b&a=1"],
  [
    '{{ "42"|int + 1 }} {{ "x"|int }} {{ "x"|int(5) }} {{ "3.9"|int }} {{ "ff"|int(base=16) }} {{ "2"|float }} {{ "x"|float }} {{ n|float }}',
    "43 0 5 3 255 2.0 0.0 7.0",
  ],
  [
    '{{ f|round(2) }} {{ 2.5|round }} {{ f|round(1, "floor") }} {{ n|round }} {{ 3.7|round|int }} {{ (n / 7)|round(1) ~ "%" }}',
    "2.67 2.0 2.6 7 4 1.0%",
  ],
  ["{{ 1|filesizeformat }} {{ 123456|filesizeformat }} {{ 3000000|filesizeformat(true) }}", "1 Byte 123.5 kB 2.9 MiB"],
  [
    '{{ d.nope|default("x") }} {{ ""|default("x", true) }} {{ ""|d("y", boolean=true) }} {{ d.a|default("x") }} {{ d.nope|default }}|{{ d.nope|default(none) }}',
    "x x y None |None",
  ],
  [
    '{{ [1, true, none]|join(", ") }} {{ rows|join("/", attribute="name") }} {{ rows|map(attribute="name")|map("truncate", 5)|join }}',
    "1, True, None Zed/amy/Bob ZedamyBob",
  ],
  [
    '{{ ws|sort }} {{ ws|sort(true, true) }} {{ rows|sort(attribute="age,name")|map(attribute="name")|list }} {{ ws|unique|list }}',
    "['Apple', 'apple', 'fig', 'pear'] ['pear', 'fig', 'apple', 'Apple'] ['amy', 'Bob', 'Zed'] ['pear', 'Apple', 'fig']",
  ],
  [
    '{{ xs|sum }} {{ rows|sum(attribute="age") }} {{ xs|min }} {{ (rows|max(attribute="age")).name }} {{ xs|last }} {{ xs|reverse|list }} {{ xs|count }}',
    "6 85 1 Zed 2 [2, 1, 3] 3",
  ],
  [
    '{{ xs|select("odd")|list }} {{ xs|reject("gt", 1)|list }} {{ rows|selectattr("age", "==", 30)|rejectattr("note")|map(attribute="name")|list }} {{ rows|map(attribute="note", default="-")|join }}',
    "[3, 1] [1] ['Zed'] --hi",
  ],
  [
    '{% for age, group in rows|groupby("age") %}{{ age }}:{{ group|map(attribute="name")|join("+") }} {% endfor %}{% for g in rows|groupby("age") %}{{ g.grouper }}{{ g.list|length }}{% endfor %}',
    "25:amy 30:Zed+Bob 251302",
  ],
  [
    "{{ xs|batch(2)|list }} {{ xs|batch(2, 0)|list }} {{ xs|slice(2)|list }}",
    "[[3, 1], [2]] [[3, 1], [2, 0]] [[3, 1], [2]]",
  ],
  [
    "{{ n is odd }} {{ n is divisibleby 7 }} {{ n is not divisibleby(2) }} {{ d is mapping }} {{ s is string }} {{ d.a is none }} {{ d.q is defined }} {{ n is in xs }} {{ xs is iterable and t is true }} {{ f is float }} {{ n is integer }} {{ xs is sequence }}",
    "True True True True True True False False True True True True",
  ],
  [
    '{{ " a b ".strip().split(" ") }} {{ "a b".split() }} {{ s.startswith("He") }} {{ s.endswith(("x", "😀")) }} {{ "-".join(ws) }} {{ "a\\nb".splitlines() }} {{ "ab".upper().replace("A", "c") }} {{ "aba".count("a") }} {{ "ab".find("b") }} {{ "12".isdigit() }} {{ "a b".title() }}',
    "['a', 'b'] ['a', 'b'] True True pear-Apple-fig-apple ['a', 'b'] cB 2 1 True A B",
  ],
  [
    '{{ "5".zfill(3) }} {{ "a".ljust(3, ".") }} {{ "a".rjust(3) }} {{ "a.b.c".rsplit(".", 1) }} {{ "a=b".partition("=")[2] }} {{ "xa".removeprefix("x") }} {{ "ax".removesuffix("x") }} {{ xs.index(2) }} {{ "-" * 3 }}',
    "005 a..   a ['a.b', 'c'] b a a 2 ---",
  ],
  [
    "{{ xs[-10:] }} {{ xs[:-1] }} {{ xs[::-1] }} {{ xs[n - 6:] }} {{ s[-3:] }} {{ s[4:0:-2] }}",
    "[3, 1, 2] [3, 1] [2, 1, 3] [1, 2] ' 😀 ol",
  ],
  [
    '{{ d.nope|length }} {{ []|max is defined }} {{ s is sequence }} {{ n is not sequence }} {{ "1_000"|int }} {{ d|pprint }}',
    "0 False True True 1000 {'a': None, 'm': [True, \"it's\"], 'z': 1}",
  ],
  [
    '{{ "😀é-a".find("-") }} {{ "a-b-c".rfind("-") }} {{ "a b  c ".split(None, 1) }} {{ "ß".casefold() }} {{ dict(z=1, a=2) }}',
    "2 3 ['a', 'b  c '] ss {'z': 1, 'a': 2}",
  ],
  ["{% if t: %}{% print n %}{% else: %}no{% endif %}", "7"],
  [
    '{% macro 框(内容, größe=1) %}[{{ 内容 }}{{ größe }}]{% endmacro %}{% set 空间 = namespace(数=1) %}{% set 空间.数 = 2 %}{% for 行 in [{"名": 问候}] %}{{ 框(行.名, größe=空间.数) }}{% endfor %}',
    "[你好2]",
  ],
];
