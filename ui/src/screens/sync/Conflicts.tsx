import { Button, Divider, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { Fragment, useId } from "react";
import { Link } from "wouter";
import type { Reply } from "../../api/client.ts";
import { useAct, useRead } from "../../api/hooks.ts";
import { useShortened, useToolName } from "../../api/machine.ts";
import { distinct } from "../../lists.ts";
import { Path } from "../../parts/names.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { Section } from "../../parts/Page.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Loaded } from "../../parts/states.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { undoOffer } from "./actions.ts";
import { Diffs } from "./Diffs.tsx";
import { isGone } from "./gone.ts";
import { Subject } from "./marks.tsx";
import { SYNC } from "./words.ts";

type Conflict = Reply<"GET /api/sync">["conflicts"][number];
type Detail = Reply<"GET /api/sync/conflict">;

/** Each side's button stands under that side. */
const WAYS = ["mine", "both", "theirs"] as const;

interface SidesProps {
  conflict: Conflict;
  detail: Detail;
  tools: string;
}

function Choices({ conflict: { item, path, scope, cause }, detail: { id, ways, newItem = "" }, tools }: SidesProps) {
  const [t, described] = [useWords(SYNC), useId()];
  const resolve = useAct("POST /api/sync/conflict", {
    // What is left of the item's conflicts stays on this page.
    onDone: ({ errors, run, newItem: made }, { body }) =>
      tellOutcome({ errors }, t.kept[body.keep](made ?? item), undoOffer(run)),
  });
  const effects = {
    mine: (item === "model" ? t.mineModel : cause === "unwanted" ? t.mineRemoves : t.mine)(tools),
    theirs: (cause === "unwanted" ? t.theirsUnwanted : t.theirs)(tools),
    both: `${t.both(tools, newItem)} ${item.startsWith("mcp/") ? t.startsOff : ""}`,
  };
  return (
    <SimpleGrid cols={3} spacing="md">
      {WAYS.map((keep) => {
        const { obstacle, reason } = ways[keep];
        return (
          <Stack key={keep} gap={6}>
            <Button
              variant="default"
              aria-describedby={described + keep}
              disabled={obstacle !== undefined || resolve.isPending}
              loading={resolve.isPending && resolve.variables.body.keep === keep}
              onClick={() => resolve.mutate({ scope, body: { item, path, id, keep } })}
            >
              {t.keep[keep]}
            </Button>
            <Text component="div" id={described + keep} size="xs" c="dimmed" px={2}>
              {obstacle ? t.obstacles[obstacle] : effects[keep]}
              {reason && keep === "theirs" && <Sentence text={reason} dimmed />}
            </Text>
          </Stack>
        );
      })}
    </SimpleGrid>
  );
}

function Sides({ conflict, tools }: Omit<SidesProps, "detail">) {
  const t = useWords(SYNC);
  const { item, path, scope } = conflict;
  const read = useRead("GET /api/sync/conflict", { scope, query: { item, path } });
  if (isGone(read)) return null;
  return (
    <Loaded from={read} rows={3}>
      {(detail) => {
        const inHub = (file: string) =>
          detail.hubPath?.concat(file.startsWith(`${path}/`) ? file.slice(path.length) : "");
        const comparisons = detail.comparisons.map((one) => ({ ...one, from: inHub(one.to) ?? "" }));
        return (
          <>
            <Diffs of={comparisons} sides={[t.mineHeading, t.theirsHeading(tools)]} />
            <Choices conflict={conflict} detail={detail} tools={tools} />
          </>
        );
      }}
    </Loaded>
  );
}

function OneConflict({ conflict, others }: { conflict: Conflict; others: Conflict[] }) {
  const [t, format, nameOf, shortened] = [useWords(SYNC), useFormat(), useToolName(), useShortened()];
  const toolsOf = (some: Conflict[]) =>
    format.list(distinct(some.flatMap(({ targets = [] }) => targets)).map(nameOf)) || t.aTool;
  const { item, path, cause, reason, isGuard } = conflict;
  const tools = toolsOf([conflict]);
  return (
    <Stack component="article" gap="sm" aria-label={t.conflictIn(item, tools)}>
      <div>
        <Group justify="space-between" gap="xs" mb={4}>
          <Subject item={item} />
          <Path path={path} />
        </Group>
        {!cause && <Sentence text={shortened(reason)} />}
        <Text size="sm">
          {cause && t.causes[cause](tools)}{" "}
          {isGuard ? t.obstacles.guard : others.length > 0 && t.alsoIn(toolsOf(others))}
        </Text>
      </div>
      {isGuard ? (
        <Button component={Link} href="~/library" variant="default" style={{ alignSelf: "start" }}>
          {t.toLibrary}
        </Button>
      ) : (
        <Sides conflict={conflict} tools={tools} />
      )}
    </Stack>
  );
}

export function Conflicts({ conflicts }: { conflicts: readonly Conflict[] }) {
  const t = useWords(SYNC);
  // Each one that is shown costs a plan for its item, so they come a few at a time.
  const [shown, more] = useSome(conflicts, 4, 5);
  const isSibling = (a: Conflict, b: Conflict) => a !== b && a.item === b.item && a.scope === b.scope && !b.isGuard;
  return (
    <Section title={t.conflicts(conflicts.length)} about={t.conflictsAbout}>
      {shown.map((conflict) => (
        <Fragment key={[conflict.item, conflict.path, conflict.isGuard].join("\n")}>
          <Divider color="var(--line)" />
          <OneConflict conflict={conflict} others={conflicts.filter((other) => isSibling(conflict, other))} />
        </Fragment>
      ))}
      {more}
    </Section>
  );
}
