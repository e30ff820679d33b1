import { type Brought, cloneHub, initHub, pullHub } from "../../library/share/join.ts";
import { push, type PushOptions } from "../../library/share/push.ts";
import { resolveConflicts } from "../../library/share/resolve.ts";
import { type FileChange, hubStatus } from "../../library/share/standing.ts";
import { LoadoutError, type Problem } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { problemJson } from "../show-failure.ts";
import { exitCodeOf, problemsJson, showProblems } from "../show-problems.ts";
import { reportJson, showPreview } from "../show-sources.ts";
import { hasTerminal, oneLine, type Terminal } from "../terminal.ts";
import type { Context } from "./context.ts";

const MOST_FILES = 30;
const VERBS = { create: "add", update: "update", delete: "remove" };

const optionsOf = <Flags>({ flags }: Context<Flags>) => ({ ...flags, hasTerminal: hasTerminal() });

const fileLines = (terminal: Terminal, changes: FileChange[]) =>
  terminal.some(changes, MOST_FILES, ({ action, file }) => `  ${VERBS[action].padEnd(6)}  ${oneLine(file)}`);

const leftLines = (terminal: Terminal, left: Problem[]) => [
  ...(left.length > 0 ? ["These stay on this machine:"] : []),
  ...terminal.some(left, MOST_FILES, ({ path, message }) => `  ${terminal.path(path)}: ${message}`),
];

export async function hubInitCommand(context: Context): Promise<number> {
  const { host, terminal, args } = context;
  const { path, remote, branch, isBehind, ...problems } = await initHub(host, args[0], optionsOf(context));
  terminal.json({ path, remote: remote ?? null, branch: branch ?? null, ...problemsJson(problems) });
  showProblems(terminal, problems);
  if (exitCodeOf(problems) !== 0) return 1;
  terminal.print(
    remote === undefined
      ? [
          `The hub is ${terminal.path(path)}, and has no remote yet.`,
          "Next: make an empty, private git repository, and run `loadout hub init REMOTE`.",
        ]
      : [
          `The remote of ${terminal.path(path)} is ${terminal.path(remote)}, branch ${oneLine(branch)}.`,
          isBehind
            ? "It has files already. Next: `loadout hub pull`, then `loadout hub push`."
            : "Next: `loadout hub push`.",
        ],
  );
  return 0;
}

function showBrought({ terminal, flags }: Context<{ dryRun?: boolean }>, report: Brought): number {
  const { remote, branch, commit, needs, done, pending } = report;
  terminal.json({ remote, branch, commit: commit ?? null, ...reportJson("pulled", report), needs });
  showPreview(terminal, { ...report, pending: [...done, ...pending] });
  showProblems(terminal, report, true);
  if (needs.length > 0)
    terminal.print([
      "This machine still lacks:",
      ...needs.flatMap(({ message, hint = "" }) => [`  ${terminal.text(message)}`, `    ${terminal.text(hint)}`]),
    ]);
  if (done.length > 0)
    terminal.print([
      `Took ${plural(done.length, "change")} from ${terminal.path(remote)}. Next: \`loadout sync\`. \`loadout undo\` takes it back.`,
    ]);
  else if (flags.dryRun && pending.length > 0) terminal.print(["This was a dry run; nothing was changed."]);
  else if (exitCodeOf(report) === 0) terminal.print(["The hub has all that the remote has."]);
  return exitCodeOf(report);
}

export const hubCloneCommand = async (context: Context) =>
  showBrought(context, await cloneHub(context.host, context.args[0]!, optionsOf(context)));

export const hubPullCommand = async (context: Context) =>
  showBrought(context, await pullHub(context.host, optionsOf(context)));

export async function hubPushCommand(context: Context<PushOptions>): Promise<number> {
  const { host, terminal, flags } = context;
  const report = await push(host, optionsOf(context));
  const { remote, branch = null, commit = null, pushed, left } = report;
  terminal.json({ remote, branch, commit, pushed, left: left.map(problemJson), ...problemsJson(report) });
  showProblems(terminal, report);
  if (exitCodeOf(report) !== 0) return 1;
  const done = flags.dryRun
    ? "This was a dry run; nothing was pushed."
    : `Pushed ${plural(pushed.length, "file")} to ${terminal.path(remote)}.`;
  terminal.print(
    pushed.length > 0
      ? [...fileLines(terminal, pushed), ...leftLines(terminal, left), done]
      : [...leftLines(terminal, left), "Nothing to push."],
  );
  return 0;
}

export async function hubStatusCommand(context: Context): Promise<number> {
  const { host, terminal } = context;
  const report = await hubStatus(host, optionsOf(context));
  const { remote, branch, incoming, outgoing, left } = report;
  terminal.json({
    remote,
    branch,
    incoming,
    outgoing,
    left: left.map(problemJson),
    ...problemsJson({ ...report, errors: [] }, true),
  });
  const section = (title: string, changes: FileChange[]) =>
    changes.length > 0 ? [title, ...fileLines(terminal, changes)] : [];
  terminal.print([
    `Remote: ${terminal.path(remote)}, branch ${oneLine(branch)}`,
    ...section("`loadout hub pull` would bring:", incoming),
    ...section("`loadout hub push` would send:", outgoing),
    ...leftLines(terminal, left),
    ...(incoming.length + outgoing.length === 0 ? ["Nothing to pull or push."] : []),
  ]);
  showProblems(terminal, report, true);
  return exitCodeOf(report);
}

export async function hubResolveCommand(context: Context<{ mine?: boolean; theirs?: boolean }>): Promise<number> {
  const { host, terminal, flags, args } = context;
  if (!flags.mine && !flags.theirs)
    throw new LoadoutError("usage", "say --mine or --theirs", { hint: "`loadout hub status` compares the two." });
  const report = await resolveConflicts(host, args, flags.mine ? "mine" : "theirs", optionsOf(context));
  const { resolved, review } = report;
  terminal.json({ resolved, review, ...problemsJson(report) });
  terminal.print(review.map(({ item, detail }) => oneLine(`${item}: ${detail}`)));
  showProblems(terminal, report);
  if (resolved.length > 0)
    terminal.print([
      `Settled ${plural(resolved.length, "conflict")}. Next: \`loadout hub push\` and \`loadout sync\`. \`loadout undo\` takes it back.`,
    ]);
  else if (exitCodeOf(report) === 0) terminal.print(["There is no conflict."]);
  return exitCodeOf(report);
}
