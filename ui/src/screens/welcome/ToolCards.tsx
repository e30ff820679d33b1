import { Badge, Card, Group, Skeleton, Stack, Text, Title, VisuallyHidden } from "@mantine/core";
import type { Reply } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { useToolName } from "../../api/machine.ts";
import { KINDS } from "../../parts/names.tsx";
import { COMMON } from "../../words/common.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { type Bill, useCost, useTotal } from "../cost/bill.ts";
import { WELCOME } from "./words.ts";

type Tools = Reply<"GET /api/holdings">["tools"];

const ORDER = Object.keys(KINDS);

/** The cards fill their row, unless one or two would each be as wide as a page. */
const gridFor = (cards: number) => ({
  display: "grid",
  gridTemplateColumns: cards > 2 ? "repeat(auto-fit, minmax(11.5rem, 1fr))" : "repeat(3, 1fr)",
  gap: "1rem",
});

function Tokens({ bill, isCounting }: { bill?: Bill; isCounting: boolean }) {
  const [t, totalOf] = [useWords(WELCOME), useTotal()];
  if (!bill && isCounting)
    return (
      <Stack gap={4} aria-busy>
        <Skeleton h={30} w="55%" />
        <Text size="xs" c="dimmed">
          {t.counting}
        </Text>
      </Stack>
    );
  const caveat =
    bill && (bill.unknown.length > 0 ? t.unknownServers(bill.unknown.length) : !bill.measured && t.roughly);
  return (
    <div>
      <Text fz="1.5rem" fw={600} lh={1.4} lts="-0.02em" title={caveat || undefined}>
        {bill ? totalOf(bill) : "–"}
      </Text>
      <Text size="xs" c="dimmed">
        {bill ? t.perRequest : t.notBilled}
      </Text>
      {bill?.unknown.length ? (
        <Text size="xs" c="var(--mantine-color-yellow-text)">
          {caveat}
        </Text>
      ) : (
        <VisuallyHidden>{caveat}</VisuallyHidden>
      )}
    </div>
  );
}

export function ToolCards({ tools }: { tools: Tools }) {
  const [t, common, format, nameOf] = [useWords(WELCOME), useWords(COMMON), useFormat(), useToolName()];
  // The bill is the slowest, and would hold up the preview.
  const cost = useCost(!useRead("GET /api/adopt", {}).isPending);
  return (
    <section aria-label={t.found} style={gridFor(tools.length)}>
      {tools.map(({ id, kinds, unmanaged }) => (
        <Card key={id} component="article" aria-label={nameOf(id)} padding="md">
          <Stack gap="xs" flex={1}>
            <Title order={2}>{nameOf(id)}</Title>
            <Tokens bill={cost.data?.targets.find((bill) => bill.id === id)} isCounting={cost.isPending} />
            <Stack gap={3} pt="xs" style={{ borderTop: "1px solid var(--line)" }}>
              {kinds
                .toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind))
                .map(({ kind, count }) => {
                  const { icon: Icon, color } = KINDS[kind];
                  return (
                    <Group key={kind} gap={8} wrap="nowrap">
                      <Icon size={14} color={`var(--mantine-color-${color}-text)`} />
                      <Text size="sm" flex={1}>
                        {common.kinds[kind]}
                      </Text>
                      <Text size="sm" fw={500}>
                        {format.count(count)}
                      </Text>
                    </Group>
                  );
                })}
              {kinds.length === 0 && (
                <Text size="sm" c="dimmed">
                  {t.holdsNothing}
                </Text>
              )}
            </Stack>
            {unmanaged > 0 && (
              <Badge color="gray" mt="auto">
                {t.unmanaged(unmanaged)}
              </Badge>
            )}
          </Stack>
        </Card>
      ))}
    </section>
  );
}
