import { Anchor, Group, Radio, Stack, Text } from "@mantine/core";
import { Link } from "wouter";
import type { Reply } from "../../api/client.ts";
import { useShortened, useToolName } from "../../api/machine.ts";
import { Diff } from "../../parts/Diff.tsx";
import { Fold } from "../../parts/Fold.tsx";
import { ItemName, Path } from "../../parts/names.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { WELCOME } from "./words.ts";

type Conflict = Reply<"GET /api/adopt">["hubs"][number]["conflicts"][number];

export interface Picked {
  item: string;
  path: string;
}

export interface Picking {
  picks: Picked[];
  onPicks: (picks: Picked[]) => void;
}

const LATER = "later";
/** The usual ring cannot be seen on this ground in the dark. */
const RING = { radio: { borderColor: "var(--mantine-color-dimmed)" } };

/** Copies of one item that differ. One that differs from the hub's is the Sync screen's to settle. */
export function Versions({ conflict, picks, onPicks }: { conflict: Conflict } & Picking) {
  const [t, format, nameOf, shortened] = [useWords(WELCOME), useFormat(), useToolName(), useShortened()];
  const { item, path, reason, choices = [] } = conflict;
  const [comparisons, more] = useSome(conflict.comparisons, 5);
  const holds = (copy: { path: string }, file: string) => file === copy.path || file.startsWith(`${copy.path}/`);
  const whose = (file: string) => format.list(choices.find((copy) => holds(copy, file))?.targets.map(nameOf) ?? []);
  const isOwn = (pick: Picked) => pick.item === item && choices.some((copy) => copy.path === pick.path);
  const pick = (value: string) =>
    onPicks([...picks.filter((one) => !isOwn(one)), ...(value === LATER ? [] : [{ item, path: value }])]);
  return (
    <Stack gap="xs" p="sm" bdrs="md" bg="var(--sunken)">
      <Group gap="sm">
        <ItemName item={item} />
        {choices.length > 0 ? <Text size="sm">{t.differs}</Text> : <Path path={path} />}
      </Group>
      {choices.length === 0 ? (
        <Group gap="sm">
          <Sentence text={shortened(reason)} />
          <Anchor component={Link} href="~/sync" size="sm" underline="always">
            {t.settleInSync}
          </Anchor>
        </Group>
      ) : (
        <>
          <Radio.Group aria-label={t.whose(item)} value={picks.find(isOwn)?.path ?? LATER} onChange={pick}>
            <Group gap="xl" align="start">
              {choices.map((copy) => (
                <Radio
                  styles={RING}
                  key={copy.path}
                  value={copy.path}
                  label={whose(copy.path)}
                  description={shortened(copy.path)}
                />
              ))}
              <Radio styles={RING} value={LATER} label={t.later} />
            </Group>
          </Radio.Group>
          <Fold heading={t.compare}>
            {comparisons.map((one, at) => (
              <Diff key={at} of={one} sides={[whose(one.from), whose(one.to)]} />
            ))}
            {more}
          </Fold>
        </>
      )}
    </Stack>
  );
}
