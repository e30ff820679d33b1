import { ScatterChart } from "@mantine/charts";
import { Box, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { useToolName } from "../../api/machine.ts";
import { ItemName } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { SERIES } from "../../theme.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { type Bill, nameIn } from "./bill.ts";
import { COST } from "./words.ts";

const MOST_POINTS = 200;
const MOST_MARKED = 5;
/** What stands out was idle in most sessions, and is at least this share of the bill. */
const MARKED = { idle: 0.5, share: 0.05 };
/** Labels closer than this share of the height would run into each other. */
const LABEL_GAP = 0.07;
const ORANGE = SERIES[2]!;

interface Point {
  item: string;
  tokens: number;
  used: number;
  isMarked: boolean;
  isLabelled: boolean;
}

function pointsOf({ items, total }: Bill): Point[] {
  const known = items.flatMap(({ item, tokens, idle }) => (tokens && idle !== null ? { item, tokens, idle } : []));
  const largest = known.sort((a, b) => b.tokens - a.tokens).slice(0, MOST_POINTS);
  const marked = largest.filter(({ tokens, idle }) => idle >= MARKED.idle && tokens >= MARKED.share * total);
  return largest.map((row) => {
    const at = marked.indexOf(row);
    const isMarked = at >= 0 && at < MOST_MARKED;
    const isLarge = largest.slice(0, MOST_MARKED).includes(row) && row.tokens >= MARKED.share * total;
    const isNear = (other: typeof row) =>
      other.tokens - row.tokens <= LABEL_GAP * largest[0]!.tokens && Math.abs(other.idle - row.idle) < 0.25;
    const isLabelled = (isMarked || isLarge) && !largest.slice(0, largest.indexOf(row)).some(isNear);
    return { item: row.item, tokens: row.tokens, used: 1 - row.idle, isMarked, isLabelled };
  });
}

function Dot({ cx = 0, cy = 0, payload }: { cx?: number; cy?: number; payload?: Point }) {
  const isAtTheRight = (payload?.used ?? 0) > 0.7;
  return (
    <g transform={`translate(${cx} ${cy})`}>
      {payload?.isMarked ? (
        <rect x={-6} y={-6} width={12} height={12} rx={2} transform="rotate(45)" fill={ORANGE} />
      ) : (
        <circle r={4.5} fill={SERIES[0]} fillOpacity={0.7} />
      )}
      {payload?.isLabelled && (
        <text
          x={isAtTheRight ? -12 : 14}
          y={4}
          textAnchor={isAtTheRight ? "end" : "start"}
          fontSize={12}
          fontWeight={500}
          fill="var(--mantine-color-text)"
        >
          {nameIn(payload.item)}
        </text>
      )}
    </g>
  );
}

function Standing({ point: { item, tokens, used } }: { point: Point }) {
  const [t, format] = [useWords(COST), useFormat()];
  return (
    <div>
      <Group justify="space-between" wrap="nowrap">
        <ItemName item={item} />
        <Text size="sm" fw={600}>
          {format.count(tokens)}
        </Text>
      </Group>
      <Text size="xs" c="dimmed" pl={30}>
        {used > 0 ? t.usedIn(format.percent(used)) : t.neverUsed}
      </Text>
    </div>
  );
}

function Tip({ payload }: { payload?: readonly { payload?: Point }[] }) {
  const point = payload?.[0]?.payload;
  return (
    point && (
      <Paper withBorder shadow="md" p="xs">
        <Standing point={point} />
      </Paper>
    )
  );
}

/** The list beside it and the bill's rows say the same in text. */
export function UseChart({ bill }: { bill: Bill }) {
  const [t, format, nameOf] = [useWords(COST), useFormat(), useToolName()];
  const points = pointsOf(bill);
  if (!bill.usage || points.length === 0)
    return <Section title={t.againstUse} about={t.noTranscripts(nameOf(bill.id))} />;
  const marked = points.filter(({ isMarked }) => isMarked);
  return (
    <Section title={t.againstUse} about={t.basis(bill.usage.sessions, bill.usage.days)}>
      <Group align="start" gap="xl" wrap="nowrap">
        <Box flex={1} miw={0} aria-hidden>
          <ScatterChart
            h={260}
            data={[{ name: t.againstUse, color: SERIES[0]!, data: points as never }]}
            dataKey={{ x: "used", y: "tokens" }}
            xAxisLabel={t.usedShare}
            yAxisLabel={t.tokens}
            gridColor="var(--line)"
            tickLine="none"
            styles={{ axisLabel: { fill: "var(--mantine-color-dimmed)" } }}
            accessibilityLayer={false}
            valueFormatter={{ x: format.percent, y: format.count }}
            xAxisProps={{ domain: [0, 1], padding: { left: 16, right: 16 } }}
            yAxisProps={{ niceTicks: "snap125" }}
            scatterChartProps={{ margin: { top: 12, right: 8, bottom: 30, left: 10 } }}
            scatterProps={{ shape: <Dot /> }}
            tooltipProps={{ content: <Tip /> }}
          />
        </Box>
        <Stack w="15rem" gap="xs" flex="none">
          <Group gap={10}>
            <Box w={10} h={10} ml={6} bdrs={2} bg={ORANGE} style={{ rotate: "45deg" }} />
            <Title order={3}>{t.idle}</Title>
          </Group>
          {marked.map((point) => (
            <Standing key={point.item} point={point} />
          ))}
          {marked.length === 0 && (
            <Text size="sm" c="dimmed">
              {t.noIdle}
            </Text>
          )}
        </Stack>
      </Group>
    </Section>
  );
}
