import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { entryFor } from "../../src/runtime/sandbox/proxy.ts";
import { failureOf } from "../support/failures.ts";
import { STATE } from "../support/machine.ts";
import { describeWith } from "../support/programs.ts";
import { EVALUATING, python, rig, SANDBOXED } from "./support.ts";

const SECRETS = [
  `${STATE}/daemon/token`,
  "~/.ssh/id",
  "~/.loadout/keys.txt",
  "~/.loadout/.env",
  "~/.loadout/lib/secret.key",
  "~/.loadout/skills/other/.env",
  "~/work/app/data/named.txt",
];
const { m, host, skill } = rig({
  ...Object.fromEntries(SECRETS.map((path) => [path, "secret"])),
  "~/.loadout/api/a.yaml": "a: { api_key: '${file://keys.txt#A}', base_url: '${file://~/work/app/data/named.txt#B}' }",
  "~/.loadout/lib/shared.py": "N = 5",
  "~/notes.txt": "notes",
  "data/in.txt": "in",
  "undeclared.txt": "no",
  ".git/config": "",
});

const read = (path: string) => ({ code: `return open(${JSON.stringify(m.path(path))}).read()` });
const write = (path: string) => ({ code: `open(${JSON.stringify(m.path(path))}, "w").write("new")` });
const denied = (data = {}) => ({ name: "PermissionDeniedError", data });
const confined = (code, permissions = {}, more = {}) => skill(code, { sandbox: "required", permissions, ...more });
const script = (text: string, permissions = {}) =>
  confined({ "run.sh": `set -e; read -r _\n${text}\necho '{"id":1,"result":"'"$got"'"}'` }, permissions, {
    command: ["sh", "run.sh"],
  });

describeWith(SANDBOXED, "files", () => {
  const it = confined({ ...EVALUATING.python, ".env": "own" }, { read: [m.path("data")], write: [m.path("out/new")] });

  test("its own files, the hub's code, the declared paths and a private temporary folder are open", async () => {
    expect(await it.load()).toMatchObject({ isSandboxed: true, warnings: [] });
    expect(await it.call({ code: `from lib.shared import N\nreturn [N, open(".env").read()]` })).toEqual([5, "own"]);
    expect(await it.call(read("data/in.txt"))).toBe("in");
    await it.call(write("out/new/a"));
    expect(m.read("out/new/a")).toBe("new");
    const temp = await it.call({
      code: `import asyncio, tempfile\nasyncio.run(asyncio.sleep(0))\nreturn tempfile.mkstemp()[1]`,
    });
    expect(m.has(temp)).toBe(false);
  });

  test.each([...SECRETS, "~/.loadout/api/a.yaml", "~/notes.txt", "undeclared.txt"])(
    "%s cannot be read",
    async (path) => {
      expect(await it.failure(read(path))).toMatchObject(denied({ permission: "read", path: m.path(path) }));
    },
  );

  test.each(["~/new", "new", "data/new", "out/beside", "../../../new", "~/.ssh/new", `${it.spec.folder}/new`])(
    "%s cannot be written",
    async (path) => {
      const error = await it.failure(write(path));
      expect(error).toMatchObject(denied({ permission: "write" }));
      expect(error.details.hint).toContain("permissions.write");
      expect(m.has(path)).toBe(false);
    },
  );

  test("a file that is simply missing is no matter of permissions", async () => {
    expect(await it.failure(read("data/missing"))).toMatchObject({ name: "SkillError" });
  });

  test("a warm process follows a folder or a secret that was replaced", async () => {
    m.remove("out");
    await it.call(write("out/new/b"));
    expect(m.read("out/new/b")).toBe("new");
    m.write({ "data/next": "newer secret" });
    renameSync(m.path("data/next"), m.path("data/named.txt"));
    expect(await it.failure(read("data/named.txt"))).toMatchObject(denied());
  });

  test("with the home folder as its project, `.` opens no state, secret or hub", async () => {
    const wide = confined(EVALUATING.python, { read: [m.home, m.path(STATE)], write: [m.home] }, { project: m.home });
    expect(await wide.call(read("~/notes.txt"))).toBe("notes");
    await wide.call(write("~/made"));
    for (const path of SECRETS) expect(await wide.failure(read(path)), path).toMatchObject(denied());
    for (const path of ["~/.loadout/lib/shared.py", "~/.loadout/new", `${STATE}/new`, "~/.ssh/id"])
      expect(await wide.failure(write(path)), path).toMatchObject(denied());
  });

  test("a writable project keeps its .git, and its link opens nothing outside", async () => {
    m.write({ link: { link: "~/.ssh" } });
    const wide = confined(EVALUATING.python, { read: [m.path("link")], write: [m.project] });
    expect((await wide.load()).warnings).toEqual([expect.stringContaining("leads out of the project")]);
    expect(await wide.failure(read("link/id"))).toMatchObject(denied());
    expect(await wide.failure(write(".git/config"))).toMatchObject(denied({ permission: "write" }));
  });

  test("Node and a shell are told the same", async () => {
    const node = confined(EVALUATING.node);
    const path = m.path("~/notes.txt");
    const reading = denied({ permission: "read", path });
    expect(await node.failure({ code: `require("fs").readFileSync("${path}")` })).toMatchObject(reading);
    expect(await node.failure({ code: `require("fs").writeFileSync("a", "")` })).toMatchObject(
      denied({ permission: "write" }),
    );
    expect(await script(`cat ${path}`).failure()).toMatchObject(reading);
    expect(await script(`echo >${m.path("~/new")}`).failure()).toMatchObject(denied({ path: m.path("~/new") }));
  });

  test("the hub's .venv, one behind a shim and a required program work from below the home folder", async () => {
    execFileSync("/usr/bin/python3", ["-m", "venv", "--without-pip", m.path("~/envs/one")]);
    const packages = execFileSync(m.path("~/envs/one/bin/python"), [
      "-c",
      "import site; print(site.getsitepackages()[0])",
    ]);
    m.write({
      [`${packages.toString().trim()}/editable.pth`]: m.path("~/source"),
      "~/source/installed.py": "N = 8",
      "~/.manager/shims/python3": { text: `#!/bin/sh\nexec ${m.path("~/envs/one/bin/python")} "$@"`, mode: 0o755 },
      "~/.local/bin/tool": { text: "#!/bin/sh\nexit 9", mode: 0o755 },
    });
    const on = { ...host, env: { PATH: `${m.path("~/.manager/shims")}:${m.path("~/.local/bin")}:${m.env.PATH}` } };
    const code = {
      "main.py": python(`return [installed.N, subprocess.run("tool").returncode]`, "import installed, subprocess"),
    };
    expect(await confined(code).failure({}, { on })).toMatchObject(denied({ program: "tool" }));
    symlinkSync(m.path("~/envs/one"), m.path("~/.loadout/.venv"));
    expect(await confined(code, {}, { programs: ["tool"] }).call({}, { on })).toEqual([8, 9]);
    m.remove("~/.loadout/.venv");
  });
});

describeWith(SANDBOXED, "the network", () => {
  const hits: string[] = [];
  const servers = [1, 2, 3].map(() => createServer(({ url }, answer) => (hits.push(url!), answer.end("page"))));
  const socket = m.path("sockets/s");
  let [allowed, other] = ["", ""];
  beforeAll(async () => {
    mkdirSync(m.path("sockets"));
    await Promise.all(
      servers.map((server, at) => once(at < 2 ? server.listen(0, "127.0.0.1") : server.listen(socket), "listening")),
    );
    [allowed, other] = servers.map((server) => `127.0.0.1:${server.address().port}`);
  });
  afterAll(() => servers.forEach((server) => server.close()));

  const CLIENTS = {
    urllib: ["python", (url) => `import urllib.request\nreturn urllib.request.urlopen("${url}").read().decode()`],
    fetch: ["node", (url) => `return (await fetch("${url}")).text()`],
  } as const;

  test.each(Object.keys(CLIENTS))("%s reaches a declared host, and no other", async (client) => {
    const [type, code] = CLIENTS[client];
    const [closed, open] = [confined(EVALUATING[type]), confined(EVALUATING[type], { network: [allowed] })];
    expect(await open.call({ code: code(`http://${allowed}/yes`) })).toBe("page");
    for (const it of [closed, open])
      expect(await it.failure({ code: code(`http://${other}/no`) })).toMatchObject(
        denied({ permission: "network", address: other }),
      );
    expect(hits).not.toContain("/no");
  });

  test("curl does too, plainly and through a tunnel", async () => {
    const both = `got=$(curl -fsS http://${allowed}/)$(curl -fsS --proxytunnel http://${allowed}/)`;
    expect(await script(both, { network: [allowed] }).call()).toBe("pagepage");
    for (const network of [[], [allowed]])
      expect(await script(`curl -fsS http://${other}/no`, { network }).failure()).toMatchObject(
        denied({ address: other }),
      );
    expect(hits).not.toContain("/no");
  });

  test("a Unix socket is closed even in a folder that it may write", async () => {
    const permissions = { write: [m.path("sockets")], network: [allowed] };
    const code = `import socket\nsocket.socket(socket.AF_UNIX).connect("${socket}")`;
    expect(await skill(EVALUATING.python).call({ code })).toBe(null);
    const it = confined(EVALUATING.python, permissions);
    expect(await it.failure({ code })).toMatchObject({ ...denied(), message: expect.stringContaining("Unix socket") });
    expect(await it.failure({ code: `import socket\nsocket.socketpair(type=socket.SOCK_DGRAM)` })).toBeInstanceOf(
      Error,
    );
  });
});

test.each([
  ["example.com", "EXAMPLE.com.:443", true],
  ["example.com", "a.example.com:443", false],
  ["*.example.com", "a.b.example.com:80", true],
  ["*.example.com", "badexample.com:80", false],
  ["example.com:80", "example.com:81", false],
  ["localhost:80", "[::1]:80", true],
  ["*", "example.com:80", true],
  ["*", "127.1:80", false],
  ["*", "localhost:80", false],
])("%s covers %s: %s", (entry, address, isCovered) => {
  expect(entryFor([entry], address) !== undefined).toBe(isCovered);
});

test.runIf(process.platform === "linux").each([
  ["absent", "bubblewrap is not installed"],
  ["broken", "no namespaces here"],
])("with bubblewrap %s, `auto` warns, `required` refuses and `off` says nothing", async (name, reason) => {
  m.write({ "~/broken/bwrap": { text: "#!/bin/sh\necho no namespaces here >&2; exit 1", mode: 0o755 } });
  const on = { ...host, env: { PATH: m.path(`~/${name}`) } };
  const load = (sandbox: string) => skill({}, { command: ["/bin/cat"], sandbox }).load(undefined, on);
  expect(await load("auto")).toMatchObject({ isSandboxed: false, warnings: [expect.stringContaining(reason)] });
  expect((await failureOf(load("required"))).message).toContain(reason);
  expect(await load("off")).toMatchObject({ isSandboxed: false, warnings: [] });
});
