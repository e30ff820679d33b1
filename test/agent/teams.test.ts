import { describe, expect, test, vi } from "vitest";
import { fails, silent } from "../proxy/upstream.ts";
import {
  call,
  expectSound,
  lastOf,
  MODEL,
  read,
  resultsOf,
  scene,
  signal,
  systemOf,
  textOf,
  toolsOf,
  write,
} from "./support.ts";

const TEAM = { allow: ["team"] };
const create = (subject: string, blockedBy?: number[]) => call("task_create", { subject, blockedBy });
const update = (id: number, more: object) => call("task_update", { id, ...more });
const complete = (id: number) => update(id, { status: "completed" });
const claim = (id?: number) => call("task_claim", { id });
const spawn = (name: string, more?: object) => call("spawn_teammate", { name, role: `ROLE OF ${name}`, ...more });
const send = (to: string, text: string, type?: string) => call("send_message", { to, text, type });
const respond = (id: string, approve: boolean, text?: string) => call("respond", { id, approve, text });
const containing = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

/** The task that a teammate has just been given. */
const givenIn = (body: any) => Number(/This task is now yours.*\n#(\d+)/.exec(lastOf(body))?.[1]) || undefined;
const worker =
  (log: number[] = []) =>
  ({ body }: any) =>
    givenIn(body) ? (log.push(givenIn(body)!), complete(givenIn(body)!)) : "done";

describe("tasks", () => {
  test("a task waits for its blockers, is claimed once, and is stored; a cycle is refused", async () => {
    const cases = [
      [call("task_create", { subject: "one", description: "DETAILS" }), "#1 [pending] one"],
      [create("two", [1]), "#2 [pending] two (blockedBy 1)"],
      [create("three", [2]), "#3"],
      [create("lost", [9]), "there is no task 9"],
      [create("itself", [4]), "cycle: 4 waits for 4"],
      [update(1, { blockedBy: [3] }), "cycle: 1 waits for 3 waits for 2 waits for 1"],
      [update(2, { blockedBy: [2] }), "cycle: 2 waits for 2"],
      [claim(2), "task 2 waits for 1"],
      [complete(2), "task 2 waits for 1"],
      [claim(), "#1 [in_progress, lead] one\nDETAILS"],
      [claim(1), "task 1 belongs to lead"],
      [claim(), "No task is free."],
      [complete(1), "#1 [completed, lead]"],
      [complete(1), "task 1 is completed"],
      [claim(2), "#2 [in_progress, lead]"],
    ] as const;
    const s = await scene([cases.map(([one]) => one), "done", call("task_list")]);
    const { run_id } = await s.agent(["--allow", "tasks"]);
    expect(s.results()).toEqual(containing(...cases.map(([, text]) => text)));
    await s.run({ allow: ["task_*"], resume: run_id }, "and now?");
    expect(s.results().at(-1)).toBe(
      "#1 [completed, lead] one\n#2 [in_progress, lead] two (blockedBy 1)\n#3 [pending] three (blockedBy 2)",
    );
    expect((await s.cli(["agent", "show"])).tasks[0]).toEqual({
      id: 1,
      subject: "one",
      description: "DETAILS",
      status: "completed",
      owner: "lead",
      blockedBy: [],
    });
  });

  test("claims are atomic between processes that share a list", async () => {
    const [count, processes] = [300, 3];
    const [allAsked, allClaimed] = [signal(), signal()];
    const once =
      (all: ReturnType<typeof signal>, line: unknown, seen = 0) =>
      () => (++seen === processes && all.give(), all.given.then(() => line));
    const [race, finish] = [once(allAsked, Array(count).fill(claim())), once(allClaimed, "done")];
    const s = await scene({
      lead: ({ body }) =>
        body.messages[1].content === "fill"
          ? resultsOf(body).length > 0
            ? "done"
            : Array(count).fill(create("t"))
          : resultsOf(body).length > 0
            ? finish
            : race,
    });
    await s.run({ allow: ["tasks"], tasks: "shared" }, "fill");
    await Promise.all(Array.from({ length: processes }, () => s.agent(["--allow", "tasks", "--tasks", "shared"])));
    const won = s.results().flatMap((text) => /^#(\d+) \[in_progress/.exec(text)?.[1] ?? []);
    expect([won.length, new Set(won).size]).toEqual([count, count]);
  });
});

describe("teams", () => {
  test("four teammates finish a graph in its order, with no task done twice", async () => {
    const blockers = Array.from({ length: 40 }, (_, at) => [at - 4, Math.floor(at / 3)].filter((id) => id > 0));
    const log: number[] = [];
    const names = ["ada", "bo", "cy", "di"];
    const s = await scene({
      lead: [[...blockers.map((ids) => create("t", ids)), ...names.map((name) => spawn(name))], "waiting", "all done"],
      others: worker(log),
    });
    expect(await s.agent(["--allow", "team"])).toMatchObject({ result: "all done", turns: 3, warnings: [] });
    expect(log.toSorted((a, b) => a - b)).toEqual(blockers.map((_, at) => at + 1));
    expect(log.every((id, at) => blockers[id - 1].every((blocker) => log.indexOf(blocker) < at))).toBe(true);
    expect(lastOf(s.requests()[2])).toContain("40 of 40 tasks are completed");
    expect(names.filter((name) => s.requests(name).length > 0).length).toBeGreaterThan(1);
    const [first] = s.requests("ada");
    expect(systemOf(first)).toContain("ROLE OF ada");
    expect(textOf(first)).not.toContain("THE TASK");
    expect(toolsOf(first).filter((name) => /subagent|spawn/.test(name))).toEqual([]);
    for (const { body } of s.model.heard) expectSound(body);
  });

  test("an idle teammate reads its inbox before it claims a task, and letters go between teammates too", async () => {
    const s = await scene({
      lead: [
        [spawn("bo"), spawn("bo"), spawn("lead"), send("nobody", "x")],
        [spawn("ada", { prompt: "READ THIS FIRST" })],
      ],
      ada: [[send("bo", "HELLO BO"), create("t")], "ADA'S REPORT"],
      bo: (heard) => (lastOf(heard.body).includes("HELLO BO") ? "BO'S REPORT" : worker()(heard)),
    });
    await s.run(TEAM);
    expect(s.results().slice(0, 4)).toEqual(containing("bo has joined", "already", 'is not "lead"', "The team has bo"));
    expect(lastOf(s.requests("ada")[0])).toBe("From lead: READ THIS FIRST");
    expect(lastOf(s.requests("bo")[0])).toBe("From ada: HELLO BO");
    expect(textOf(s.requests().at(-1))).toContain("From ada: ADA'S REPORT");
    expect(textOf(s.requests("ada").at(-1))).toContain("From bo: BO'S REPORT");
  });

  test("a plan is pending, then rejected, then approved, by its id, and until then nothing is changed", async () => {
    const answers = [
      ["request req-1.", send("ada", "WHICH FILES?")],
      ["From ada: THESE", [respond("req-9", true), respond("req-1", false, "TOO VAGUE"), respond("req-1", true)]],
      ["request req-2.", respond("req-2", true)],
    ] as const;
    const news = ({ messages }: any) =>
      textOf({ messages: messages.slice(messages.findLastIndex(({ role }: any) => role === "assistant")) });
    const s = await scene(
      {
        lead: ({ body }) =>
          body.messages.length === 2
            ? spawn("ada", { prompt: "go", needs_plan: true })
            : (answers.find(([text]) => news(body).includes(text))?.[1] ?? "done"),
        ada: [
          [
            read("a"),
            write("early"),
            send("lead", "PLAN ONE", "plan_approval"),
            write("pending"),
            respond("req-1", true),
          ],
          "THESE",
          [write("rejected"), send("lead", "PLAN TWO", "plan_approval")],
          write("late"),
        ],
      },
      { a: "A" },
    );
    await s.run({ allow: ["team", "write_file"] });
    expect(s.results("ada")).toEqual(
      containing(
        "A",
        "not approved",
        "req-1 is pending",
        "not approved",
        "you have no request req-1",
        "not approved",
        "req-2 is pending",
        "Created",
      ),
    );
    expect(s.requests("ada").slice(1, 4).map(lastOf)).toEqual(
      containing("WHICH FILES?", "req-1 is rejected: TOO VAGUE", "req-2 is approved"),
    );
    expect(s.results()).toEqual(
      containing("joined", "Sent", "no request req-9", "is rejected", "rejected already", "is approved"),
    );
    expect(["early", "pending", "rejected", "late"].map(s.m.has)).toEqual([false, false, false, true]);
    expect(s.m.json("agent show").requests).toMatchObject([
      { id: "req-1", status: "rejected" },
      { id: "req-2", status: "approved" },
    ]);
  });

  test("a plan that the lead never answers does not hold the run", async () => {
    const s = await scene({
      lead: [spawn("ada", { prompt: "go", needs_plan: true })],
      ada: [[send("lead", "PLAN", "plan_approval"), write("x")]],
    });
    const warnings = containing("ada was dismissed before it had finished");
    expect(await s.run({ allow: ["team", "write_file"] })).toMatchObject({ stop_reason: "done", warnings });
    expect(lastOf(s.requests().at(-1))).toContain("ada still waits for you to respond to req-1");
    expect([s.m.has("x"), s.m.json("agent show").requests[0].status]).toEqual([false, "rejected"]);
  });

  test("a shutdown can be rejected, and one that is approved ends the teammate", async () => {
    const s = await scene({
      lead: ({ body }) =>
        body.messages.length === 2
          ? [spawn("ada"), send("ada", "stop", "shutdown")]
          : lastOf(body).includes("req-1 is rejected")
            ? send("ada", "now", "shutdown")
            : "done",
      ada: ({ body }) =>
        lastOf(body).includes("request req-2.")
          ? [respond("req-2", true), write("x")]
          : lastOf(body).includes("request req-1.")
            ? respond("req-1", false, "BUSY")
            : "ok",
    });
    await s.run({ allow: ["team", "write_file"] });
    expect(s.results()[1]).toBe("shutdown request req-1 is pending.");
    expect(textOf(s.requests().at(-1))).toMatch(
      /req-1 is rejected: BUSY.*req-2 is approved.*ada has left: it was shut down/s,
    );
    expect(lastOf(s.requests("ada").at(-1))).toContain("req-2");
    expect(s.m.has("x")).toBe(false);
  });

  test("an idle teammate leaves after its timeout", async () => {
    const s = await scene({
      lead: ({ body }) =>
        body.messages.length === 2 ? spawn("ada") : textOf(body).includes("ada has left") ? "done" : call("task_list"),
    });
    expect(await s.run({ ...TEAM, idleTimeout: 50 })).toMatchObject({ stop_reason: "done" });
    expect(lastOf(s.requests().at(-1))).toContain("idle for too long");
    expect(s.requests("ada")).toEqual([]);
  });

  test("a dead teammate's task is released, and another takes it", async () => {
    const log: number[] = [];
    const s = await scene({
      lead: ({ body }) =>
        body.messages.length === 2
          ? [create("t"), spawn("ada")]
          : lastOf(body).includes("Free again: #1")
            ? spawn("bo")
            : "done",
      ada: [fails(400, "broken")],
      bo: worker(log),
    });
    expect((await s.run(TEAM)).warnings).toEqual(containing("the teammate ada has stopped"));
    expect([log, s.m.json("agent show").tasks[0]]).toMatchObject([[1], { status: "completed", owner: "bo" }]);
  });

  test("one that stops short is reminded, keeps its task, and the lead is told; nobody else can complete it", async () => {
    const s = await scene({
      lead: ({ body }) =>
        body.messages.length === 2
          ? [create("t"), spawn("ada")]
          : lastOf(body).includes("without completing #1")
            ? spawn("bo", { prompt: "try" })
            : "done",
      bo: [complete(1)],
    });
    await s.run(TEAM);
    expect(s.requests("ada").map(lastOf)).toEqual(containing("now yours", "You still hold #1"));
    expect(s.results("bo")).toEqual(["Error: task 1 belongs to ada"]);
  });

  test.each(["resumed", "shared"])(
    "after kill -9 its teammates' tasks are free, for the run that is %s",
    async (how) => {
      const s = await scene({ lead: [[create("t"), spawn("ada")], silent, call("task_list")], ada: [silent] });
      const { child, done } = s.start(["agent", "run", "x", "--model", MODEL, "--allow", "team", "--tasks", "list"]);
      await vi.waitFor(() => expect(s.model.heard).toHaveLength(3), 60_000);
      child.kill("SIGKILL");
      await done;
      await s.run({ ...TEAM, ...(how === "resumed" ? { resume: "last" } : { tasks: "list" }) });
      expect(s.results().at(-1)).toBe("#1 [pending] t");
      expect(textOf(s.requests().at(-1)).includes("ada has left: the run was interrupted")).toBe(how === "resumed");
    },
  );

  test("an abort ends the teammates too", async () => {
    const stop = new AbortController();
    const s = await scene({
      lead: [[create("t"), spawn("ada")]],
      ada: [() => void setTimeout(() => stop.abort(), 20)],
    });
    expect(await s.run({ ...TEAM, signal: stop.signal })).toMatchObject({ stop_reason: "aborted" });
    expect(s.m.json("agent show").tasks).toMatchObject([{ status: "pending", owner: null }]);
  });

  test("a task that the lead opens again is taken again", async () => {
    const log: number[] = [];
    const s = await scene({
      lead: [[create("t"), spawn("ada")], "waiting", update(1, { status: "pending" })],
      ada: worker(log),
    });
    await s.run(TEAM);
    expect(log).toEqual([1, 1]);
  });

  test("a finished task is not what compaction keeps for a teammate", async () => {
    const s = await scene({
      lead: [[...Array(20).fill(create("t")), spawn("ada", { prompt: "USE TABS" })]],
      ada: worker(),
    });
    await s.run({ ...TEAM, window: 16_000 });
    expect(textOf(s.requests("ada").at(-1))).toMatch(/USE TABS.*left out.*#20 \[in_progress/s);
    expect(textOf(s.requests("ada").at(-1))).not.toContain("#1 [in_progress");
  });

  test("one that has had its turns leaves its letters for when it is brought back", async () => {
    const again = spawn("ada", { agent: "brief" });
    const s = await scene(
      {
        lead: [
          spawn("ada", { agent: "brief", prompt: "one" }),
          () => asked.given.then(() => send("ada", "TWO")),
          "waiting",
          again,
        ],
        ada: [() => (asked.give(), sent.given.then(() => "first"))],
      },
      { "~/.loadout/agents/brief.md": "---\nmaxTurns: 1\n---\nx" },
    );
    const [asked, sent] = [signal(), signal()];
    await s.run({ ...TEAM, onEvent: (event: any) => event.text === "waiting" && sent.give() });
    expect(textOf(s.requests().at(-1))).toContain("it has had its 1 turns");
    expect(textOf(s.requests("ada").at(-1))).toContain("From lead: TWO");
  });
});
