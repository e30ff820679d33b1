import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect, test, vi } from "vitest";
import { LIMITS } from "../../src/system/limits.ts";
import { failureOf } from "../support/failures.ts";
import { describeWith } from "../support/programs.ts";
import { rig, SANDBOXED } from "./support.ts";

const { m, host, skill } = rig();
const small = rig({}, { processes: 2, waiting: 2 });
const brief = rig({}, { idleMs: 50 });
const closing = rig();

const shell = (script: string, more = {}, on = skill) =>
  on({ "run.sh": script }, { command: ["sh", "run.sh"], ...more });
const ID = `id=\${line#*'"id":'}; id=\${id%%,*}`;
const answer = (result: string) => `printf '{"jsonrpc":"2.0","id":%s,"result":%s}\\n' "$id" "${result}"`;
const looping = (body: string) => `while read -r line; do ${ID}; ${body}; done`;
/** Each call waits for the answer to one callback, and gives its process's id. */
const HELD = looping(`echo '{"jsonrpc":"2.0","id":"a","method":"cache.get","params":{}}'; read -r _; ${answer("$$")}`);

function gate() {
  const held: (() => void)[] = [];
  const callback = () => new Promise<void>((open) => held.push(open));
  return {
    held,
    callback,
    reaches: (count: number) => expect.poll(() => held.length, { timeout: 20_000 }).toBe(count),
  };
}

/** The processes whose command line holds the text. */
const running = (text: string) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });

test("a subprocess gets its input, its config and the trace", async () => {
  const it = shell(looping(answer("$line")));
  const run = it.begin();
  const { method, params } = await it.call({ a: "é\n" }, { config: { b: 2 }, run });
  expect(method).toBe("execute");
  expect(params).toEqual({ input: { a: "é\n" }, config: { b: 2 }, _meta: { traceparent: run.span.traceparent } });
});

test.each([
  ["exits after its answer", `read -r line; ${ID}; ${answer("7")}`],
  ["lingers after its answer", `read -r line; ${ID}; ${answer("7")}; sleep 0.05`],
  ["ends its answer with no line end", `read -r _; printf '{"id":1,"result":7}'`],
  ["prints with no line end", looping(`echo '{"a":1}'; printf 'working {"id"... '; ${answer("7")}`)],
  ["writes a BOM and CRLF", looping(`printf '\\357\\273\\277{"jsonrpc":"2.0","id":%s,"result":7}\\r\\n\\n' "$id"`)],
])("a script that %s works call after call", async (_, script) => {
  const it = shell(script);
  expect([await it.call(), await it.call(), await it.call()]).toEqual([7, 7, 7]);
});

test.each([
  [
    `read -r _; echo '{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"no"}}'; exit 1`,
    { name: "SkillError", message: "no" },
  ],
  [
    looping(`echo '{"id":'$id',"error":{"message":"busy","data":{"type":"APIError","transient":true}}}'`),
    { name: "APIError", message: "busy", transient: true },
  ],
  [`read -r _; echo '{"id":9,"result":1}'; read -r _`, { message: expect.stringContaining("another id") }],
  [`printf oops >&2; exit 4`, { message: expect.stringMatching(/code 4.*oops/), data: { ended: true } }],
  [`not-a-program`, { name: "MissingDependencyError", data: { program: "not-a-program" } }],
])("a script's failure is told, each time: %#", async (script, expected) => {
  const it = shell(script);
  expect([await it.failure(), await it.failure()]).toMatchObject([expected, expected]);
});

test("a call that crashes a warm process is not repeated", async () => {
  const it = shell(`read -r line; ${ID}; ${answer("1")}; read -r _; exit 1`);
  await it.call();
  expect(await it.failure()).toMatchObject({ data: { exit_code: 1 } });
});

test("a missing command is a missing dependency", async () => {
  const error = await failureOf(skill({}, { command: ["not-a-program"] }).load());
  expect(error).toMatchObject({ name: "MissingDependencyError", data: { program: "not-a-program" } });
});

test("a message past the limit is refused, in both directions", async () => {
  const it = shell(`read -r _; head -c ${LIMITS.skillMessageBytes + 1} /dev/zero; read -r _`);
  expect(await it.failure({ text: "x".repeat(LIMITS.skillMessageBytes) })).toMatchObject({ name: "LimitError" });
  expect(await it.failure()).toMatchObject({ name: "LimitError", message: expect.stringContaining("sent a message") });
});

test("calls past `concurrency` wait, past the queue they are refused, and a waiting one can be aborted", async () => {
  const it = shell(HELD, { concurrency: 2 }, small.skill);
  const { held, callback, reaches } = gate();
  const stop = new AbortController();
  const calls = [1, 2, 3].map(() => it.call({}, { callback }));
  const aborted = it.failure({}, { run: it.begin(stop.signal) });
  expect(await it.failure()).toMatchObject({ name: "LimitError" });
  stop.abort();
  expect(await aborted).toBe(stop.signal.reason);
  await reaches(2);
  held[0]!();
  await reaches(3);
  for (const open of held) open();
  expect(new Set(await Promise.all(calls)).size).toBe(2);
});

test("at the cap an idle process makes room, and skills that call skills do not wait for each other", async () => {
  const [outer, inner] = [shell(HELD, { concurrency: 2 }, small.skill), shell(HELD, {}, small.skill)];
  const { held, callback, reaches } = gate();
  const calls = [outer.begin(), outer.begin()].map((run) =>
    outer.call({}, { run, callback: () => callback().then(() => inner.call({}, { run })) }),
  );
  await reaches(2);
  expect(small.hosts.size).toBe(2);
  for (const open of held) open();
  expect(await Promise.all(calls)).toHaveLength(2);
  await shell(HELD, {}, small.skill).call();
  expect(small.hosts.size).toBe(2);
});

test("an idle process ends by itself", async () => {
  await shell(HELD, {}, brief.skill).call();
  await expect.poll(() => brief.hosts.size, { timeout: 20_000 }).toBe(0);
});

test("retiring and closing let a running call finish, and closing ends one that does not", async () => {
  const [old, quick, stuck] = [1, 2, 3].map(() => shell(HELD, {}, closing.skill));
  const { held, callback, reaches } = gate();
  const first = old.call({}, { callback });
  await reaches(1);
  closing.hosts.retire({ ...old.spec });
  held[0]!();
  expect(await first).toBeGreaterThan(0);
  expect(closing.hosts.size).toBe(0);

  const second = quick.call({}, { callback });
  await reaches(2);
  const third = stuck.failure({}, { callback });
  await reaches(3);
  const closed = closing.hosts.close(1000);
  held[1]!();
  expect(await second).toBeGreaterThan(0);
  await closed;
  expect([(await third).message, (await quick.failure()).message]).toEqual(Array(2).fill("Loadout is stopping"));
});

describeWith([...SANDBOXED, "setsid"], "nothing is left", () => {
  let count = 0;
  function stubborn(sandbox: string) {
    const seconds = `999.${process.pid}${++count}`;
    const it = shell(`trap '' TERM; setsid sleep ${seconds} & sleep ${seconds}`, { sandbox });
    const expectRunning = (left: number) =>
      vi.waitFor(() => expect(running(`sleep\0${seconds}\0`)).toHaveLength(left), 20_000);
    return { it, expectRunning };
  }
  const MODES = ["off", "required"];

  test.concurrent.each(MODES)("after an abort or a timeout, with the sandbox %s", async (sandbox) => {
    const { it, expectRunning } = stubborn(sandbox);
    const stop = new AbortController();
    const aborted = it.failure({}, { run: it.begin(stop.signal) });
    await expectRunning(2);
    stop.abort();
    expect(await aborted).toBe(stop.signal.reason);
    expect(await it.failure({}, { timeout: 200 })).toMatchObject({ name: "SkillTimeoutError" });
    await expectRunning(0);
  });

  test.concurrent.each(MODES)("when Loadout is killed, with the sandbox %s", async (sandbox) => {
    const { it, expectRunning } = stubborn(sandbox);
    const outfile = m.path(`${sandbox}.cjs`);
    const contents = `import { Hosts } from "../../src/runtime/hosts/hosts.ts";
      new Hosts().load(${JSON.stringify(host)}, ${JSON.stringify(it.spec)}, { span: {}, signal: new AbortController().signal })`;
    const resolveDir = fileURLToPath(new URL(".", import.meta.url));
    buildSync({
      stdin: { contents, resolveDir },
      bundle: true,
      platform: "node",
      mainFields: ["module", "main"],
      outfile,
    });
    const loadout = spawn(process.execPath, [outfile], { env: m.env, stdio: "inherit" });
    await expectRunning(2).finally(() => loadout.kill("SIGKILL"));
    await expectRunning(0);
  });
});
