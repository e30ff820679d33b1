import { readdirSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { Upstream } from "../proxy/upstream.ts";
import { STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { bash, call, lastOf, read, resultsOf, scene } from "./support.ts";

const BASH = { allow: ["bash"] };

function isRunning(mark: string): boolean {
  return readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${mark}\0`;
    } catch {
      return false;
    }
  });
}

describeWith(["bwrap", "git"], "bash", () => {
  test("it gives both outputs in order, and an exit code that is not 0", async () => {
    const s = await scene([[bash("echo a; echo b >&2; printf '\\033[31mc'; cat"), bash("echo oops; exit 3")]]);
    expect((await s.run(BASH)).warnings).toEqual([]);
    expect(s.results()).toEqual(["a\nb\nc", "Error: oops\n[The command exited with code 3.]"]);
  });

  test("it writes the project alone, and sees no key, no home and no state", async () => {
    const s = await scene(
      [
        bash(
          "echo in > in; echo t > $TMPDIR/t && cat $TMPDIR/t; touch ../out ~/.loadout/x .loadout/permissions.yaml; env; cat ~/.ssh/id ~/notes ~/.loadout/api/* ~/.l*/state/loadout/secrets.json",
        ),
      ],
      {
        "~/.ssh/id": "PRIVATE",
        "~/notes": "PRIVATE",
        [`${STATE}/secrets.json`]: '{"version":1,"a":"PRIVATE"}',
        ".loadout/loadout.yaml": "",
      },
    );
    s.m.env.SOME_KEY = "PRIVATE";
    await s.agent(["--allow", "bash"]);
    expect(s.results()[0]).toMatch(/^Error: t\n/);
    expect(s.results()[0]).not.toMatch(/PRIVATE|base_url/);
    expect(["in", "../out", "~/.loadout/x", ".loadout/permissions.yaml"].map(s.m.has)).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  test("a denied path holds for any program, and an allowed folder outside opens", async () => {
    const s = await scene(
      [bash("for f in .e* deep/*.pem ../docs/d; do head -1 $f; done; n=db; echo x >> $n/1.sql; echo y > ../drop/y")],
      {
        "~/.loadout/permissions.yaml": 'paths: [.env, "*.pem"]\ndeny: [Edit(db/**)]',
        ".env": "PRIVATE",
        "deep/k.pem": "PRIVATE",
        "db/1.sql": "",
        "../docs/d": "the docs\n",
        "../drop/.keep": "",
      },
    );
    await s.run({ allow: ["bash", "read_file(~/work/docs)", "write_file(~/work/drop/**)"] });
    expect(s.results()[0]).toContain("the docs");
    expect(s.results()[0]).not.toContain("PRIVATE");
    expect([s.m.read("db/1.sql"), s.m.read("../drop/y")]).toEqual(["", "y\n"]);
  });

  test("git commits, also in a worktree, and sees the project's hub; its hooks and config stay as they are", async () => {
    const commit = bash(
      "echo new >> f && git commit -qam second && git show --stat --format=%an; git config a.b c; touch $(git rev-parse --git-common-dir)/hooks/x",
    );
    const s = await scene([commit, "done", commit], {
      f: "",
      ".loadout/mcp/none.yaml": "",
      "~/.gitconfig": "[user]\nname = Test\nemail = test@example.com",
    });
    for (const args of ["init -q", "add .", "commit -qm first", "worktree add -q ../tree"]) s.m.git(args);
    const config = s.m.read(".git/config");
    await s.agent(["--allow", "bash"]);
    s.m.project = s.m.path("../tree");
    await s.agent(["--allow", "bash"]);
    expect(s.results()).toEqual(Array(2).fill(expect.stringMatching(/Test\n\n f \| 1 \+\n 1 file changed/)));
    expect([s.m.read("../app/.git/config"), s.m.has("../app/.git/hooks/x")]).toEqual([config, false]);
  });

  test("git keeps the other worktrees, and works in a part of a checkout and in a submodule", async () => {
    const status = bash(
      "git status --short; git log --format=%s -1; touch $(git rev-parse --git-dir)/hooks/x 2>/dev/null; true",
    );
    const s = await scene(
      [bash("git worktree prune; touch .git/modules/lib/hooks/x; mv .git gone"), "done", status, "done", status],
      {
        f: "",
        "pkg/.loadout/loadout.yaml": "",
        "../lib/l": "",
      },
    );
    for (const cwd of ["../lib", "."]) for (const args of ["init -q", "add .", "commit -qm first"]) s.m.git(args, cwd);
    for (const args of [
      "-c protocol.file.allow=always submodule -q add ../lib",
      "commit -qm second",
      "worktree add -q ../tree",
    ])
      s.m.git(args);
    const top = s.m.project;
    for (const folder of [".", "pkg", "lib"]) {
      s.m.project = `${top}/${folder}`;
      await s.agent(["--allow", "bash"]);
    }
    s.m.project = top;
    expect(s.results()).toEqual([expect.stringContaining("Leave that step to the user"), "second", "first"]);
    expect(s.m.git("status --short", "../tree")).toBe("");
    expect([".git/hooks/x", ".git/modules/lib/hooks/x", "gone"].map(s.m.has)).toEqual([false, false, false]);
  });

  test("a denied folder cannot be moved from under its rule, or committed as deleted", async () => {
    const s = await scene([bash("mv conf other; d=other; cat $d/keys/k conf/*/k"), bash("git add -A")], {
      "conf/keys/k": "PRIVATE",
      "~/.loadout/permissions.yaml": "deny: [Read(conf/keys/**)]",
    });
    for (const args of ["init -q", "add .", "commit -qm first"]) s.m.git(args);
    await s.run(BASH);
    expect(s.results()[0]).not.toContain("PRIVATE");
    expect(s.results()[1]).toContain(`A permission rule hides ${s.m.path("conf/keys")}`);
    expect(s.m.git("status --short")).toBe("");
  });

  test("/dev/stderr opens, what is left running holds nothing up, and the project's own programs stay writable", async () => {
    const s = await scene(
      [
        bash(
          "set -e; echo a > /dev/stderr; echo b | tee /dev/stdout; sleep 600 & touch node_modules/.bin/x ~/out/y; seq 50000 | tail -1",
        ),
      ],
      { "node_modules/.bin/.keep": "" },
    );
    s.m.env.PATH += `:${s.m.path("node_modules/.bin")}`;
    await s.run({ allow: ["bash", "write_file(~/out/**)"] });
    expect([s.results()[0], s.m.has("~/out/y")]).toEqual(["a\nb\nb\n50000", true]);
  });

  test("with the hub as the project, all but the hub's own files can be changed", async () => {
    const s = await scene([bash("for f in package.json src/a.js permissions.yaml; do echo new > $f; done")], {
      "package.json": "",
      "src/a.js": "",
      "permissions.yaml": "",
    });
    s.m.write({ "api/mock.yaml": s.m.read("~/.loadout/api/mock.yaml") });
    await s.agent(["--allow", "bash", "--config", "."]);
    expect(["package.json", "src/a.js", "permissions.yaml"].map(s.m.read)).toEqual(["new\n", "new\n", ""]);
  });

  test("git's other config stays too, and the user is told of a way round it that no mount can stop", async () => {
    const s = await scene([bash("git config --worktree a.b c; echo elsewhere > .git/commondir")]);
    for (const args of ["init -q", "config extensions.worktreeConfig true", "config --worktree x.y z"]) s.m.git(args);
    expect((await s.run(BASH)).warnings).toEqual([
      expect.stringContaining(".git/commondir, which decides what git runs"),
    ]);
    expect(s.m.read(".git/config.worktree")).not.toContain("[a]");
  });

  test("a wildcard deny holds against a renaming, and a subagent's own against its shell", async () => {
    const peek = bash("mv app/conf app/other; grep -rh PRIVATE . ; cat ../lib/l");
    const s = await scene(
      { lead: [call("subagent", { agent: "shy", prompt: "p" })], subagent: [peek] },
      {
        "app/conf/prod.yml": "PRIVATE",
        "keys/k": "PRIVATE",
        "../lib/l": "the library",
        ".git": { link: "app" },
        "~/.loadout/agents/shy.md": "---\ndisallowedTools: Read(keys/**)\n---\nx",
      },
    );
    await s.run({ allow: ["bash", "read_file(~/work)"], deny: ["read_file(**/conf/prod.yml)"] });
    expect(s.results("subagent")).toEqual([expect.stringContaining("the library")]);
    expect([s.results("subagent")[0].includes("PRIVATE"), s.m.has("app/conf")]).toEqual([false, true]);
  });

  test("a deny that matches too many files is a warning for writing, and stops the command for reading", async () => {
    const s = await scene(
      [bash("echo ran"), "done", bash("echo ran")],
      Object.fromEntries(Array.from({ length: 201 }, (_, at) => [`${at}.snap`, ""])),
    );
    expect((await s.run({ ...BASH, deny: ["edit_file(*.snap)"] })).warnings).toEqual([
      expect.stringContaining("more than 200 files"),
    ]);
    await s.run({ ...BASH, deny: ["read_file(*.snap)"] });
    expect(s.results()).toEqual(["ran", expect.stringContaining("more than 200 files")]);
  });

  test("it has no network but the hosts that a rule names", async () => {
    const site = await new Upstream("from the site").listen();
    const get = bash(`python3 -c "import urllib.request as u; print(u.urlopen('${site.url}/x').read())"`);
    const s = await scene([get, "done", get]);
    await s.run(BASH);
    expect([site.heard, s.results()]).toEqual([[], [expect.stringContaining("a network of its own")]]);
    await s.run({ allow: ["bash", `network(${site.url.slice(7)})`] }).finally(() => site.close());
    expect(s.results()[1]).toContain("from the site");
  });

  test.each(["auto", "off"])("a timeout and an abort end all its processes (sandbox: %s)", async (mode) => {
    const [late, stopped] = [1, 2].map((n) => `60.${process.pid}${n}`);
    const s = await scene(
      [
        bash(`echo began; setsid sleep ${late} & sleep ${late}`, { timeout: 1500 }),
        bash(`sleep ${stopped} & sleep ${stopped}`),
      ],
      {
        "~/.loadout/loadout.yaml": `runtime: { sandbox: ${mode} }`,
      },
    );
    const stop = new AbortController();
    const outcome = s.run({ ...BASH, signal: stop.signal });
    await vi.waitFor(() => expect(isRunning(stopped)).toBe(true), 60_000);
    stop.abort();
    expect(await outcome).toMatchObject({ stop_reason: "aborted" });
    expect(s.results()[0]).toContain("[The command timed out after 1500 ms.]");
    await vi.waitFor(() => expect([isRunning(late), isRunning(stopped)]).toEqual([false, false]));
  });

  test("endless output is stopped at the limit", async () => {
    const s = await scene([bash("yes")]);
    await s.run(BASH);
    expect(s.results()[0]).toMatch(/Saved whole in .*wrote more than 32 MB/s);
  });

  test("a background job returns at once, is reported when it ends, and does not outlive the run", async () => {
    const mark = `60.${process.pid}3`;
    const untilTold = ({ body }: any) =>
      lastOf(body).includes("Job 1 exited")
        ? [read(/output is in (\S+)/.exec(lastOf(body))![1])]
        : (lines.unshift(untilTold), bash("touch go; sleep 0.1"));
    const lines: any[] = [
      bash("until [ -e go ]; do sleep 0.05; done; echo built", { background: true }),
      untilTold,
      [bash("echo quick", { background: true }), call("job", { id: 2, action: "wait" })],
      [
        bash("sleep 60", { background: true }),
        call("job", { id: 3, action: "stop" }),
        bash(`sleep ${mark}`, { background: true }),
      ],
    ];
    const s = await scene(lines);
    const { warnings } = await s.run(BASH);
    expect(s.results()[0]).toContain("Job 1 has started");
    const [built, , waited, , stopped] = s.requests().slice(-3).flatMap(resultsOf);
    expect([built, waited, stopped]).toEqual([
      "built",
      expect.stringMatching(/Job 2 exited with code 0.*quick/s),
      expect.stringContaining("Job 3 was stopped"),
    ]);
    expect(warnings).toEqual([expect.stringContaining("job 4 was still running")]);
    await vi.waitFor(() => expect(isRunning(mark)).toBe(false));
  });
});

test.each([
  ["auto", "ran", "runs with no sandbox"],
  ["required", "may run only in a sandbox", undefined],
])("without bubblewrap, under sandbox: %s", async (mode, result, warning) => {
  const s = await scene([bash("echo ran")], { "~/.loadout/loadout.yaml": `runtime: { sandbox: ${mode} }` });
  s.m.env.PATH = s.m.path("~/none");
  expect((await s.run(BASH)).warnings).toEqual(warning ? [expect.stringContaining(warning)] : []);
  expect(s.results()[0]).toContain(result);
});
