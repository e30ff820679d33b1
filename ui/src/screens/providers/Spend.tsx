import "@mantine/charts/styles.layer.css";
import { BarChart } from "@mantine/charts";
import { Card, ColorSwatch, Group, SegmentedControl, SimpleGrid, Stack, Switch, Table } from "@mantine/core";
import { ChartColumn } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useRead } from "../../api/hooks.ts";
import { useToolName } from "../../api/machine.ts";
import { Figure, Section } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { SERIES } from "../../theme.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import {
  daysOf,
  type Grouping,
  GROUPINGS,
  type Measure,
  MEASURES,
  seriesOf,
  type Spending,
  totalOf,
} from "./spend-series.ts";
import { PROVIDERS } from "./words.ts";

const PERIODS = [7, 30, 90];
/** It reads the tools' transcripts, which is too much work to repeat with every request. */
const REFRESH_MS = 30_000;
const LAST = SERIES.length - 1;

/** The first column names a row, and the rest are numbers. */
function Numbers({ head, rows }: { head: string[]; rows: ReactNode[][] }) {
  const align = (at: number) => (at > 0 ? "right" : undefined);
  return (
    <Table verticalSpacing={7}>
      <Table.Thead>
        <Table.Tr>
          {head.map((label, at) => (
            <Table.Th key={at} ta={align(at)} style={{ whiteSpace: "normal" }}>
              {label}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((cells, row) => (
          <Table.Tr key={row}>
            {cells.map((cell, at) => (
              <Table.Td key={at} ta={align(at)}>
                {cell}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

function Breakdown({ spending, by }: { spending: Spending; by: Grouping }) {
  const [t, format, toolName] = [useWords(PROVIDERS), useFormat(), useToolName()];
  const [measure, setMeasure] = useState<Measure>(spending.total.price ? "spent" : "tokens");
  const [isTable, setTable] = useState(false);
  const all = seriesOf(spending, by, measure).map(({ name, rows }, at) => ({
    label: name === null ? t.unnamed : by === "tool" ? toolName(name) : name,
    color: SERIES[Math.min(at, LAST)]!,
    rows,
  }));
  const rest = { label: t.others, color: SERIES[LAST]!, rows: all.slice(LAST).flatMap(({ rows }) => rows) };
  const drawn = all.length > SERIES.length ? [...all.slice(0, LAST), rest] : all;
  const days = daysOf(spending).map((day) => ({
    day,
    values: drawn.map(({ rows }) =>
      totalOf(
        rows.filter((row) => row.day === day),
        MEASURES[measure],
      ),
    ),
  }));
  const shown = measure === "spent" ? format.money : format.short;
  return (
    <>
      <Section
        title={t.byDay}
        actions={
          <>
            <Switch size="xs" mr="xs" label={t.asTable} checked={isTable} onChange={() => setTable(!isTable)} />
            <SegmentedControl
              size="xs"
              aria-label={t.measure}
              value={measure}
              onChange={setMeasure}
              data={(Object.keys(MEASURES) as Measure[]).map((value) => ({ value, label: t[value] }))}
            />
          </>
        }
      >
        {isTable ? (
          <Numbers
            head={[t.day, ...drawn.map(({ label }) => label)]}
            rows={days.flatMap(({ day, values }) =>
              values.some(Boolean) ? [[format.day(day), ...values.map(shown)]] : [],
            )}
          />
        ) : (
          <BarChart
            h={250}
            yAxisProps={{ niceTicks: "snap125" }}
            withLegend
            legendProps={{ verticalAlign: "bottom" }}
            type="stacked"
            component="figure"
            m={0}
            aria-label={t.chart(t[measure])}
            dataKey="day"
            // The library reads a dot in a series' name as a path.
            data={days.map(({ day, values }) => ({
              day: format.day(day),
              ...Object.fromEntries(values.map((value, at) => [`s${at}`, value])),
            }))}
            series={drawn.map(({ label, color }, at) => ({ name: `s${at}`, label, color }))}
            valueFormatter={shown}
            tickLine="none"
            strokeDasharray="0"
            gridColor="var(--line)"
            maxBarWidth={36}
            xAxisProps={{ minTickGap: 28 }}
            barChartProps={{ accessibilityLayer: false }}
          />
        )}
      </Section>
      <Section title={t.totals}>
        <Numbers
          head={[t.by[by], t.requests, t.tokens, t.noPrice, t.spent]}
          rows={all.map(({ label, color, rows }) => [
            <Group key="name" gap="xs" wrap="nowrap">
              <ColorSwatch color={color} size={10} withShadow={false} />
              {label}
            </Group>,
            format.count(totalOf(rows, MEASURES.requests)),
            format.short(totalOf(rows, MEASURES.tokens)),
            format.count(totalOf(rows, ({ unpriced }) => unpriced.requests)),
            rows.every(({ price }) => price === null) ? "–" : format.money(totalOf(rows, MEASURES.spent)),
          ])}
        />
      </Section>
    </>
  );
}

export default function Spend() {
  const [t, format] = [useWords(PROVIDERS), useFormat()];
  const [days, setDays] = useState(30);
  const [by, setBy] = useState<Grouping>("provider");
  const read = useRead(
    "GET /api/spend",
    { query: { by: ["day", ...GROUPINGS], days } },
    { topics: ["hub"], keepsLast: true },
  );
  const { dataUpdatedAt, refetch } = read;
  useEffect(() => {
    const timer =
      dataUpdatedAt > 0 ? setTimeout(() => void refetch(), dataUpdatedAt + REFRESH_MS - Date.now()) : undefined;
    return () => clearTimeout(timer);
  }, [dataUpdatedAt, refetch]);
  return (
    <Stack gap="md">
      <Group justify="space-between">
        <SegmentedControl
          size="xs"
          aria-label={t.groupBy}
          value={by}
          onChange={setBy}
          data={GROUPINGS.map((value) => ({ value, label: t.by[value] }))}
        />
        <SegmentedControl
          size="xs"
          aria-label={t.period}
          value={days}
          onChange={setDays}
          data={PERIODS.map((value) => ({ value, label: t.days(value) }))}
        />
      </Group>
      <Loaded from={read}>
        {(spending) => {
          const { price, requests, failed, unpriced } = spending.total;
          return (
            <>
              <Problems of={spending} />
              {requests === 0 ? (
                <Card>
                  <Empty icon={ChartColumn} title={t.noSpend} about={t.noSpendAbout} />
                </Card>
              ) : (
                <>
                  <SimpleGrid cols={3}>
                    <Figure label={t.spent} value={price === null ? "–" : format.money(price)} note={t.atListPrices} />
                    <Figure label={t.requests} value={format.count(requests)} note={t.failures(failed)} />
                    <Figure
                      label={t.noPrice}
                      value={format.count(unpriced.requests)}
                      note={unpriced.requests > 0 ? t.unpricedNote(format.short(unpriced.tokens)) : t.allPriced}
                    />
                  </SimpleGrid>
                  <Breakdown spending={spending} by={by} />
                </>
              )}
            </>
          );
        }}
      </Loaded>
    </Stack>
  );
}
