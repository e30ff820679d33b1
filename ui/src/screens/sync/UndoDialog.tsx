import { Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Reply } from "../../api/client.ts";
import { useAct } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { Path } from "../../parts/names.tsx";
import { tellDone } from "../../parts/notices.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Failure } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { ACTIONS } from "./action-words.ts";
import { Subject } from "./marks.tsx";
import { type Run, RunHeading } from "./RunHeading.tsx";
import { SYNC } from "./words.ts";

type Progress = Pick<Reply<"POST /api/undo">, "conflicts" | "errors" | "warnings"> & { runs: number; changes: number };

export function UndoDialog({ runs, onClose }: { runs: readonly Run[]; onClose: () => void }) {
  const [t, said] = [useWords(SYNC), useWords(ACTIONS)];
  const [done, setDone] = useState<Progress>({ runs: 0, changes: 0, conflicts: [], errors: [], warnings: [] });
  const left = runs.slice(done.runs);
  const undo = useAct("POST /api/undo", {
    showsFailure: true,
    onDone({ undone, changes, conflicts, errors, warnings }) {
      const now = { runs: done.runs + undone.length, changes: done.changes + changes.length };
      setDone({ ...now, conflicts, errors, warnings: [...done.warnings, ...warnings] });
      if (now.runs < runs.length) return;
      tellDone(said.undone(now.changes));
      // A warning says where the copy of an overwritten file is.
      if (warnings.length + done.warnings.length === 0) onClose();
    },
  });
  const [shownRuns, moreRuns] = useSome(left, 5);
  const [shownFiles, moreFiles] = useSome(done.conflicts, 8);
  const isStopped = done.conflicts.length > 0;

  /** A choice is for the files that were listed, so it goes no further than their run. */
  const button = (label: string, edited?: "keep" | "overwrite") => (
    <Button
      variant={edited === "keep" ? "default" : "filled"}
      color="red"
      disabled={undo.isPending}
      loading={undo.isPending && undo.variables.body.edited === edited}
      onClick={() => undo.mutate({ body: { runs: left.slice(0, edited && 1).map(({ id }) => id), edited } })}
    >
      {label}
    </Button>
  );
  const actions = isStopped ? (
    <>
      {button(t.keepEdits, "keep")}
      {button(t.overwrite, "overwrite")}
    </>
  ) : (
    left.length > 0 && button(t.undoRuns(left.length))
  );
  const title = isStopped ? t.changedSince : left.length > 0 ? t.confirm(left.length) : said.undone(done.changes);
  return (
    <Dialog title={title} size="lg" onClose={onClose} actions={actions}>
      {left.length > 0 && <Text size="sm">{isStopped ? t.changedSinceAbout : t.confirmAbout}</Text>}
      {left.length > 0 && (
        <Stack gap="xs" p="sm" bg="var(--sunken)" bdrs="md">
          {isStopped
            ? shownFiles.map(({ item, path }, at) => (
                <Group key={at} gap="sm">
                  <Subject item={item} />
                  <Path path={path} />
                </Group>
              ))
            : shownRuns.map((run) => (
                <Group key={run.id} wrap="nowrap">
                  <RunHeading run={run} />
                </Group>
              ))}
          {isStopped ? moreFiles : moreRuns}
        </Stack>
      )}
      <Problems of={done} />
      {undo.error && <Failure error={undo.error} />}
    </Dialog>
  );
}
