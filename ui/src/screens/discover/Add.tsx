import { Alert, Button, SegmentedControl, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Reply, Scope } from "../../api/client.ts";
import { useAct, useRead } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { ItemName, Path } from "../../parts/names.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Loaded } from "../../parts/states.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { ScopeChoice, useScopes } from "../library/ScopeChoice.tsx";
import { useSyncNow } from "../sync/actions.ts";
import { Arrivals } from "./Arrivals.tsx";
import { Offers } from "./Offers.tsx";
import { DISCOVER } from "./words.ts";

/** With `item` there is nothing left to choose. */
export interface Wish {
  source: string;
  item?: string;
}

type Choice = "keep" | "replace" | "both";
const WIDTH = "52rem";
const ONCE = { topics: [], isFleeting: true };

function Clash({
  clash: { id, held, alias },
  value,
  onChange,
}: {
  clash: Reply<"POST /api/sources/review">["clashes"][number];
  value?: Choice;
  onChange: (choice: Choice) => void;
}) {
  const t = useWords(DISCOVER);
  const labels = { keep: t.keep, replace: t.replace, both: t.both(alias) };
  return (
    <Alert color="orange" role="note" p="sm">
      <Stack gap={6} align="start">
        <ItemName item={id} />
        {held.source === "own" ? t.ownClash : t.clash(held.source)}
        <SegmentedControl
          size="xs"
          aria-label={id}
          value={value ?? ""}
          onChange={(choice) => onChange(choice as Choice)}
          data={Object.entries(labels).map(([key, label]) => ({ value: key, label }))}
        />
      </Stack>
    </Alert>
  );
}

function Review({
  source,
  items,
  onBack,
  onClose,
}: {
  source: string;
  items: string[];
  onBack?: () => void;
  onClose: () => void;
}) {
  const [t, format, scopes, sync] = [useWords(DISCOVER), useFormat(), useScopes(), useSyncNow()];
  const [scope, setScope] = useState<Scope>(scopes[0]!);
  const [choices, setChoices] = useState<Record<string, Choice>>({});
  const body = { source, items, on_clash: choices };
  const review = useRead("POST /api/sources/review", { scope, body }, { ...ONCE, keepsLast: true });
  const add = useAct("POST /api/sources", {
    onDone({ done, errors }) {
      tellOutcome({ errors }, t.added(done.length), sync.offer());
      onClose();
    },
  });
  const { id = "", pending = [], clashes = [] } = review.data ?? {};
  const actions = (
    <>
      {onBack && (
        <Button variant="default" onClick={onBack}>
          {t.back}
        </Button>
      )}
      <Button
        disabled={pending.length === 0 || clashes.some((clash) => !choices[clash.id])}
        loading={add.isPending || (review.isFetching && !review.isPending)}
        onClick={() => add.mutate({ scope, body: { ...body, review: id } }, { onError: () => void review.refetch() })}
      >
        {t.add(review.data ? pending.length : items.length)}
      </Button>
    </>
  );
  return (
    <Dialog title={t.reviewTitle} size={WIDTH} onClose={onClose} actions={actions}>
      <ScopeChoice among={scopes} value={scope} onChange={setScope} />
      <Loaded from={review} rows={3} note={t.reading}>
        {(found) => (
          <>
            {clashes.map((clash) => (
              <Clash
                key={clash.id}
                clash={clash}
                value={choices[clash.id]}
                onChange={(choice) => setChoices({ ...choices, [clash.id]: choice })}
              />
            ))}
            <Arrivals of={found} />
            {found.unchanged.length > 0 && (
              <Text size="sm" c="dimmed" lineClamp={3}>
                {t.already(format.list(found.unchanged))}
              </Text>
            )}
            <Problems
              of={{
                errors: found.errors,
                warnings: [
                  ...found.conflicts.flatMap(({ item, path, reason }) =>
                    clashes.some((clash) => clash.id === item) ? [] : { path, message: reason },
                  ),
                  ...found.warnings,
                ],
              }}
            />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

export function Add({ wish: { source, item }, onClose }: { wish: Wish; onClose: () => void }) {
  const t = useWords(DISCOVER);
  const offers = useRead("POST /api/sources/offers", { body: { source } }, { ...ONCE, enabled: item === undefined });
  const [chosen, setChosen] = useState<string[]>([]);
  const [isReviewing, setReviewing] = useState(false);
  const only = item ?? (offers.data?.available.length === 1 ? offers.data.available[0]!.item : undefined);
  if (only !== undefined) return <Review source={source} items={[only]} onClose={onClose} />;
  if (isReviewing)
    return <Review source={source} items={chosen} onBack={() => setReviewing(false)} onClose={onClose} />;
  const next = (
    <Button disabled={chosen.length === 0} onClick={() => setReviewing(true)}>
      {chosen.length > 0 ? t.reviewSome(chosen.length) : t.review}
    </Button>
  );
  return (
    <Dialog title={t.choose} size={WIDTH} onClose={onClose} actions={next}>
      <Path path={source} />
      <Loaded from={offers} note={t.fetching}>
        {(found) => (
          <>
            <Offers available={found.available} chosen={chosen} onChange={setChosen} />
            <Problems of={found} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
