import { Box, Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { useMemo, useState } from "react";
import { useRead } from "../../api/hooks.ts";
import { distinct, grouped } from "../../lists.ts";
import { Fold } from "../../parts/Fold.tsx";
import { ItemName, Path } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { Plain } from "../../parts/Plain.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Loaded } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { useSyncNow } from "./actions.ts";
import { Diffs } from "./Diffs.tsx";
import { isGone } from "./gone.ts";
import { ActionMark, type Change, Subject, Tools } from "./marks.tsx";
import { SYNC } from "./words.ts";

const SYNC_PX = 56;
const FIRST_SHOWN = 40;
const WORTH_A_FILTER = 10;
/** These come along with the items that need them. */
const ALONG = new Set(["wiring", "launcher", "hub"]);

/** Never cut short: a sync makes the tools run these. */
export function Commands({ changes }: { changes: readonly Change[] }) {
  const t = useWords(SYNC);
  const all = changes.filter(({ command }) => command);
  return grouped(all, ({ item }) => (item === "permissions" ? t.allows : t.commands)).map(([title, some]) => (
    <Section key={title} title={title}>
      <Stack gap={6}>
        {grouped(some, ({ item }) => item).map(([item, own]) => (
          <Group key={item} gap="sm" wrap="nowrap" align="start">
            <Box w="11rem" flex="none" pt={5} c="var(--mantine-color-text)" display="flex">
              <ItemName item={item} />
            </Box>
            <Box flex={1} miw={0}>
              <Plain text={distinct(own.map(({ command }) => command)).join("\n")} />
            </Box>
          </Group>
        ))}
      </Stack>
    </Section>
  ));
}

function ChangeDiff({ item, path }: { item: string; path: string }) {
  const read = useRead("GET /api/sync/diff", { query: { item, path } });
  if (isGone(read)) return null;
  return (
    <Loaded from={read} rows={2}>
      {({ comparisons }) => <Diffs of={comparisons} />}
    </Loaded>
  );
}

function ItemChanges({ item, changes, plan }: { item: string; changes: Change[]; plan: string }) {
  const t = useWords(SYNC);
  const syncNow = useSyncNow();
  const heading = (
    <>
      <Box component="span" flex="1 1 10rem" miw={0} display="flex">
        <Subject item={item} />
      </Box>
      <Tools ids={changes.flatMap(({ targets }) => targets)} />
      {distinct(changes.map(({ action }) => action)).map((action) => (
        <ActionMark key={action} action={action} />
      ))}
    </>
  );
  const action = ALONG.has(item) ? (
    <Box w={SYNC_PX} flex="none" />
  ) : (
    <Button
      variant="subtle"
      size="compact-sm"
      w={SYNC_PX}
      flex="none"
      aria-label={t.syncItem(item)}
      loading={syncNow.isPending}
      onClick={() => syncNow.run({ items: [item], plan })}
    >
      {t.syncOne}
    </Button>
  );
  return (
    <Fold heading={heading} action={action}>
      <Box pr={SYNC_PX + 10}>
        {grouped(changes, ({ path }) => path).map(([path, [first]], at) => (
          <Fold
            key={path}
            startsOpen={at === 0}
            heading={
              <>
                <Box component="span" flex={1} miw={0}>
                  <Path path={path} />
                </Box>
                <Tools ids={first!.targets} />
                <ActionMark action={first!.action} />
              </>
            }
          >
            <ChangeDiff item={item} path={path} />
          </Fold>
        ))}
      </Box>
    </Fold>
  );
}

const removes = ([, changes]: [string, Change[]]) => Number(changes.some(({ action }) => action === "delete"));

export function Changes({ changes, plan }: { changes: readonly Change[]; plan: string }) {
  const t = useWords(SYNC);
  const [typed, setTyped] = useState("");
  // What takes something away must not be what a long list cuts off.
  const items = useMemo(() => grouped(changes, ({ item }) => item).sort((a, b) => removes(b) - removes(a)), [changes]);
  const word = typed.trim().toLowerCase();
  const matching = items.filter(([item, own]) =>
    [item, ...own.map(({ path }) => path)].some((text) => text.toLowerCase().includes(word)),
  );
  const [shown, more] = useSome(matching, FIRST_SHOWN);
  const filter = (items.length > WORTH_A_FILTER || typed) && (
    <TextInput
      aria-label={t.filter}
      placeholder={t.filter}
      leftSection={<Search size={15} />}
      value={typed}
      onChange={({ target }) => setTyped(target.value)}
    />
  );
  return (
    <Section title={t.changes} about={t.changesAbout(changes.length, items.length)} actions={filter}>
      <div>
        {shown.map(([item, own]) => (
          <ItemChanges key={item} item={item} changes={own} plan={plan} />
        ))}
        {shown.length === 0 && (
          <Text size="sm" c="dimmed">
            {t.noMatch}
          </Text>
        )}
      </div>
      {more}
    </Section>
  );
}
