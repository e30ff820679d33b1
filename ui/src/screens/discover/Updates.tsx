import { Button, Input, SegmentedControl, Stack } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { useAct, useRead } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { Diff } from "../../parts/Diff.tsx";
import { ItemName } from "../../parts/names.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { useSyncNow } from "../sync/actions.ts";
import { Arrivals } from "./Arrivals.tsx";
import { DISCOVER } from "./words.ts";

export function Updates({ onClose }: { onClose: () => void }) {
  const [t, sync] = [useWords(DISCOVER), useSyncNow()];
  const [settling, setSettling] = useState<keyof typeof t.settlings>("leave");
  const body = { keep: settling === "keep", force: settling === "force" };
  const review = useRead("POST /api/updates/review", { body }, { topics: [], isFleeting: true });
  const update = useAct("POST /api/updates", {
    onDone({ done, errors }) {
      tellOutcome({ errors }, t.updated(done.length), sync.offer());
      onClose();
    },
  });
  const { id = "", pending = [], conflicts = [] } = review.data ?? {};
  const take = pending.length > 0 && (
    <Button
      loading={update.isPending || review.isFetching}
      onClick={() => update.mutate({ body: { ...body, review: id } }, { onError: () => void review.refetch() })}
    >
      {t.update(pending.length)}
    </Button>
  );
  return (
    <Dialog title={t.updates} size="56rem" onClose={onClose} actions={take}>
      {(conflicts.length > 0 || settling !== "leave") && (
        <Input.Wrapper label={t.localEdits} labelElement="div">
          <SegmentedControl
            fullWidth
            mt={6}
            aria-label={t.localEdits}
            value={settling}
            onChange={(value) => setSettling(value as typeof settling)}
            data={Object.entries(t.settlings).map(([value, label]) => ({ value, label }))}
          />
        </Input.Wrapper>
      )}
      <Loaded from={review} rows={3} note={t.checking}>
        {(found) => (
          <>
            {conflicts.map(({ item, reason, texts = [] }) => (
              <Stack key={item} gap={6}>
                <ItemName item={item} />
                <Sentence text={reason} dimmed />
                {texts.map((one) => (
                  <Diff key={one.from} of={one} sides={[t.yours, t.theirs]} />
                ))}
              </Stack>
            ))}
            <Arrivals of={found} />
            {pending.length + conflicts.length + found.errors.length === 0 && (
              <Empty icon={CircleCheck} color="green" title={t.upToDate} />
            )}
            <Problems of={found} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
