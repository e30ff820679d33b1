import { stripVTControlCharacters } from "node:util";
import { LoadoutError } from "../../system/errors.ts";
import { warn } from "../../system/run.ts";
import { finish } from "../process.ts";
import { builtIn, flag, object, oneOf, text, whole } from "./define.ts";
import { endingOf } from "./jobs.ts";
import { repositoryOf, watchControls } from "./repository.ts";
import { startShell } from "./shell-sandbox.ts";

const TIMEOUT_MS = { usual: 120_000, most: 3_600_000 };
/** Linux takes no longer argument than 128 KB. */
const LONGEST_COMMAND_BYTES = 100_000;

export const bash = builtIn<{ command: string; timeout?: number; background?: boolean }>({
  name: "bash",
  description:
    "Run a command in a new, sandboxed shell. It can write only the project and $TMPDIR, and has no network unless the user allows it.",
  schema: object({
    command: text(),
    "timeout?": whole("Milliseconds; default 120000"),
    "background?": flag("You are told when it ends"),
  }),
  subject({ command }) {
    if (command.includes("\0")) throw new LoadoutError("invalid", "the command holds a NUL character");
    if (Buffer.byteLength(command) > LONGEST_COMMAND_BYTES)
      throw new LoadoutError("limit", `a command has at most ${LONGEST_COMMAND_BYTES} bytes`, {
        hint: "Write a script.",
      });
    return { kind: "command", text: command };
  },
  async run({ command, timeout: asked, background }, { agent, run }) {
    const { session } = agent;
    if (background) session.jobs.requireRoom();
    const changedControls = watchControls(repositoryOf(session.places.project, session.places.home));
    const { tree, warnings, proxy, hintsFor } = await startShell(agent, command, run.signal);
    for (const warning of warnings) warn(run, warning);
    const timeout = Math.min(TIMEOUT_MS.most, asked ?? (background ? TIMEOUT_MS.most : TIMEOUT_MS.usual));
    tree.child.once("exit", () => {
      for (const path of changedControls())
        warn(run, `a command has made or replaced ${path}, which decides what git runs: look at it before you use git`);
    });
    if (background) return session.jobs.start(agent, command, tree, timeout);
    const refused = new Set<string>();
    if (proxy) proxy.onRefusal = (address) => refused.add(`[No rule allows the network address ${address}.]`);
    const ended = await finish(tree, { timeout, signal: run.signal });
    const output = stripVTControlCharacters(ended.stdout + ended.stderr).trimEnd();
    const lines = [
      output,
      ...refused,
      ...hintsFor(output).map((hint) => `[${hint}]`),
      ended.code !== 0 && `[The command ${endingOf(ended)}.]`,
    ];
    return { text: lines.filter(Boolean).join("\n"), isError: ended.code !== 0 };
  },
});

export const job = builtIn<{ id: number; action: "wait" | "stop" }>({
  name: "job",
  description: "Wait for a background command, or stop it.",
  schema: object({ id: whole(), action: oneOf("wait", "stop") }),
  isFree: true,
  run: ({ id, action }, { agent, run }) => agent.session.jobs.act(agent, id, action, run.signal),
});
