import { navigate } from "wouter/use-hash-location";
import { project } from "../../api/access.ts";
import { ApiError, type Body, type Reply, request } from "../../api/client.ts";
import { outdate, useAct } from "../../api/hooks.ts";
import { tellAttention, tellDone, tellFailure, tellOutcome } from "../../parts/notices.tsx";
import { COMMON } from "../../words/common.ts";
import { language } from "../../words/language.ts";
import { ACTIONS } from "./action-words.ts";

const said = () => ACTIONS[language.get()];
const toHistory = () => ({ label: said().openHistory, run: () => navigate("/sync/history") });

/** It is no hook, since the notice that offers it outlives its screen. */
async function takeBack(run: string, folder: string | undefined): Promise<void> {
  try {
    const { changes, conflicts, errors } = await request("POST /api/undo", { body: { runs: [run] }, project: folder });
    if (conflicts.length > 0) tellAttention(said().partlyUndone, toHistory());
    else tellOutcome({ errors }, said().undone(changes.length));
  } catch (error) {
    if (error instanceof ApiError && error.status === 409) tellAttention(said().notLatest, toHistory());
    else tellFailure(error as Error);
  }
  void outdate(["hub", "tools"]);
}

/** The Undo for a notice, given a reply's `run` (see `withRun`). It takes back that run, or nothing. */
export function undoOffer(run: string | undefined) {
  const folder = project.get();
  return run ? { label: COMMON[language.get()].undo, run: () => void takeBack(run, folder) } : undefined;
}

function tellSynced({ run, changes, conflicts, errors }: Reply<"POST /api/sync">): void {
  const t = said();
  const isWell = tellOutcome({ errors }) && conflicts.length === 0;
  if (changes.length > 0) tellDone(t.synced(changes.length), undoOffer(run));
  else if (isWell) tellDone(t.inSync);
  if (conflicts.length > 0)
    tellAttention(t.conflictsLeft(conflicts.length), { label: t.review, run: () => navigate("/sync") });
}

/** `run()` syncs everything and `run({ items })` those items. The outcome comes as a notice. */
export function useSyncNow() {
  const { mutate, isPending } = useAct("POST /api/sync", { onDone: tellSynced });
  const run = ({ items, plan, rewrite }: Body<"POST /api/sync"> = {}) => mutate({ body: { items, plan, rewrite } });
  /** The same, as the next step of a notice. */
  const offer = (items?: string[]) => ({ label: COMMON[language.get()].syncNow, run: () => run({ items }) });
  return { isPending, run, offer };
}

/** Shows the last run and asks before it is taken back, since an undo cannot be undone. */
export const askToUndoLast = () => navigate("/sync/history/undo");
