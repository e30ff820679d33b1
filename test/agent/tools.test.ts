import { expect, test } from "vitest";
import { bash, call, read, resultsOf, scene, signal, toolsOf, words, write } from "./support.ts";

const edit = (path: string, old_string: string, new_string: string, more?: object) =>
  call("edit_file", { path, old_string, new_string, ...more });
const WRITES = { allow: ["write_file", "edit_file"] };

test("files are written, edited and read, and keep their BOM, line ends, mode and links", async () => {
  const s = await scene(
    [
      [
        write("new/deep.txt", "one\n"),
        read("link.txt"),
        edit("link.txt", "a\nb", "$&\nB"),
        edit("mixed", "x", "y", { replace_all: true }),
      ],
      write("dos.txt", "p\nq\n"),
    ],
    {
      "real.txt": { text: "\uFEFFa\r\nb\r\nc\r\n", mode: 0o755 },
      "link.txt": { link: "real.txt" },
      mixed: "x\nx\r\nz\rx",
      "dos.txt": "\uFEFFold\r\n",
    },
  );
  await s.run(WRITES);
  expect(s.results()[1]).toBe("a\nb\nc");
  expect(["new/deep.txt", "real.txt", "mixed", "dos.txt"].map(s.m.read)).toEqual([
    "one\n",
    "\uFEFF$&\r\nB\r\nc\r\n",
    "y\ny\r\nz\ry",
    "\uFEFFp\r\nq\r\n",
  ]);
  expect([s.m.mode("real.txt"), s.m.snapshot(".")["link.txt"]]).toEqual([0o755, "-> real.txt"]);
});

test("each failure goes back to the model as a result, and changes nothing", async () => {
  const cases = [
    [read("missing"), "there is no file"],
    [read("."), "is a folder"],
    [read("blob"), "is binary"],
    [read("a.txt", { offset: 9 }), "only 1 line"],
    [edit("a.txt", "zzz", "y"), "is not in"],
    [edit("a.txt", "a", "y"), "occurs 2 times"],
    [edit("a.txt", "", "y"), "is empty"],
    [edit("latin", "a", "y"), "not UTF-8"],
    [write("locked"), "is read-only"],
    [write("a.txt/below"), "a file stands where a folder is needed"],
    [call("write_file", { path: "b" }), '"content" is missing'],
    [call("read_file", { path: 7 }), '"path" should be string'],
    [call("read_fiel", { path: "a.txt" }), "Did you mean read_file"],
    [call("grep", { pattern: "(" }), "Invalid regular expression"],
    [call("grep", { pattern: "(x+)+y", path: "slow" }), "takes too long"],
    [bash("a\0b"), "NUL"],
  ] as const;
  const s = await scene([cases.map(([one]) => one)], {
    "a.txt": "a a\n",
    blob: Buffer.from([0, 1]),
    latin: Buffer.from([97, 0xe9]),
    locked: { text: "", mode: 0o444 },
    slow: "x".repeat(60),
  });
  const before = s.m.snapshot(".");
  expect(await s.run(WRITES)).toMatchObject({ stop_reason: "done" });
  expect(s.results()).toEqual(cases.map(([, text]) => expect.stringContaining(text)));
  expect(s.results().every((text) => text.startsWith("Error"))).toBe(true);
  expect(s.m.snapshot(".")).toEqual(before);
});

test("write_file does not overwrite what somebody has changed since it was read", async () => {
  const s = await scene([read("a", { limit: null }), () => (s.m.write({ a: "theirs" }), write("a", "mine"))], {
    a: "old",
  });
  await s.run(WRITES);
  expect(s.results()).toEqual(["old", expect.stringContaining("has changed since you read it")]);
  expect(s.m.read("a")).toBe("theirs");
});

test("a long file, and a long line in it, can be read whole in pages", async () => {
  const text = [...Array.from({ length: 300 }, (_, at) => `line ${at} 字`), words(1500), "the end"].join("\n");
  let got = "";
  const s = await scene(
    {
      lead({ body }) {
        const [page] = resultsOf(body);
        if (page === undefined) return read("big");
        const [note = "", offset, column] = /\n\[Lines? .* offset (\d+)(?: and column (\d+))?\.\]$/.exec(page) ?? [];
        got += page.slice(0, page.length - note.length) + (note && !column ? "\n" : "");
        return note ? read("big", { offset: Number(offset), column: Number(column ?? 1) }) : "done";
      },
    },
    { big: text },
  );
  await s.run({ window: 6000 });
  expect(got).toBe(text);
  expect(s.requests().length).toBeGreaterThan(4);
});

test("an image reaches the model as what its bytes say that it is", async () => {
  const s = await scene([read("dot.jpg")], { "dot.jpg": Buffer.from("\x89PNG\0", "latin1") });
  await s.run();
  expect(JSON.stringify(s.requests()[1].messages)).toContain("data:image/png;base64,iVBORwA=");
});

test("glob and grep skip what git ignores, binaries and .git, unless a folder is named", async () => {
  const s = await scene(
    [
      [
        call("glob", { pattern: "**/*.ts" }),
        call("glob", { pattern: "*.ts" }),
        call("glob", { pattern: "src/*.{md,ts}" }),
        call("glob", { pattern: "out/**" }),
        call("glob", { pattern: "*.rs" }),
        call("grep", { pattern: "needle$" }),
        call("grep", { pattern: "NEEDLE", glob: "*.md", ignore_case: true }),
        call("grep", { pattern: "needle", path: "top.ts" }),
      ],
    ],
    {
      ".gitignore": "\uFEFFout/\r\n*.gen.ts\r\n",
      ".git/x.ts": "needle",
      "top.ts": "hay\r\na needle\r\n",
      "src/.gitignore": "!kept.gen.ts",
      "src/kept.gen.ts": "",
      "src/lost.gen.ts": "needle",
      "src/n.md": "Needle",
      "out/o.ts": "needle",
      blob: "needle\0",
    },
  );
  await s.run();
  expect(s.results()).toEqual([
    "top.ts\nsrc/kept.gen.ts",
    "top.ts",
    "src/kept.gen.ts\nsrc/n.md",
    "out/o.ts",
    "Nothing matches.",
    "top.ts:2:a needle",
    "src/n.md:1:Needle",
    "top.ts:2:a needle",
  ]);
});

test("calls that only read run side by side, any other runs alone, and results keep the calls' order", async () => {
  const log: string[] = [];
  const both = signal();
  const look = async ({ n }: any) => {
    log.push(`start ${n}`);
    if (n === 1) await both.given;
    if (n === 2) setTimeout(both.give);
    log.push(`end ${n}`);
    return `saw ${n}`;
  };
  const tools = [
    { name: "look", description: "", readOnly: true, run: look },
    { name: "touch", description: "", run: () => void log.push("touch") },
  ];
  const s = await scene([[call("look", { n: 1 }), call("look", { n: 2 }), call("touch"), call("look", { n: 3 })]]);
  await s.run({ tools, allow: ["look", "touch"] });
  expect(log).toEqual(["start 1", "start 2", "end 2", "end 1", "touch", "start 3", "end 3"]);
  expect(s.results()).toEqual(["saw 1", "saw 2", "(no output)", "saw 3"]);
  expect(toolsOf(s.requests()[0]).slice(-2)).toEqual(["look", "touch"]);
});

test("write_file loses no edit made between two prompts, and no letter that could not be read", async () => {
  const s = await scene(
    [[read("a"), read("latin")], "done", [write("a", "mine"), write("latin", "caf\uFFFD"), write("folder/")]],
    { a: "old", latin: Buffer.from("café", "latin1") },
  );
  const { run_id: resume } = await s.run();
  s.m.write({ a: "theirs" });
  const before = s.m.snapshot(".");
  await s.run({ ...WRITES, resume }, "go on");
  expect(s.results().slice(2)).toEqual(
    ["has changed since", "not UTF-8", "names a folder"].map((text) => expect.stringContaining(text)),
  );
  expect(s.m.snapshot(".")).toEqual(before);
});

test("globs as models write them", async () => {
  const find = (glob: string, path?: string) => call("grep", { pattern: "x", glob, path });
  const page = "app/(auth)/[id]/page.tsx";
  const s = await scene(
    [
      [
        call("glob", { pattern: "app/(auth)/**/*.tsx" }),
        call("glob", { pattern: "**/(auth)/[id]/*" }),
        call("glob", { pattern: "./a.js" }),
        find("app/(auth)/**"),
        find("app/**/*.tsx", "app"),
        find("!*.js"),
        find("*.css, *.js"),
      ],
    ],
    { [page]: "x", "a.js": "x" },
  );
  await s.run();
  expect(s.results()).toEqual([page, page, "a.js", ...Array(3).fill(`${page}:1:x`), "a.js:1:x"]);
});

test("grep heeds a larger checkout's .gitignore, searches a binary that is named, and says what was too large", async () => {
  const s = await scene([[call("grep", { pattern: "x" }), call("grep", { pattern: "x", path: "blob" })]], {
    ".gitignore": "node_modules",
    "pkg/.loadout/loadout.yaml": "",
    "pkg/node_modules/a": "x",
    "pkg/blob": "\0\nx",
    "pkg/huge": Buffer.alloc(33 * 2 ** 20, "x"),
  });
  s.m.git("init -q");
  s.m.project = s.m.path("pkg");
  await s.run();
  expect(s.results()).toEqual(["Nothing matches.\n[huge was not searched, since it has over 32 MB.]", "blob:2:x"]);
});
