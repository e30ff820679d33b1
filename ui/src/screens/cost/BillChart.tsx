import { BarChart } from "@mantine/charts";
import { ColorSwatch, Group, Stack, Text, VisuallyHidden } from "@mantine/core";
import { useToolName } from "../../api/machine.ts";
import { Section } from "../../parts/Page.tsx";
import { SERIES } from "../../theme.ts";
import { COMMON } from "../../words/common.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { type Bill, useTotal } from "./bill.ts";
import { COST } from "./words.ts";

/** In the order of SERIES, which gives each the colour of its icon. */
const KINDS = ["skill", "mcp", "rule", "agent", "command"] as const;
const ROW_PX = 38;
const AXIS_PX = 30;

const sum = (parts: readonly { tokens: number | null }[]) => parts.reduce((all, { tokens }) => all + (tokens ?? 0), 0);

export function BillChart({ bills }: { bills: readonly Bill[] }) {
  const [t, common, format, nameOf, totalOf] = [
    useWords(COST),
    useWords(COMMON),
    useFormat(),
    useToolName(),
    useTotal(),
  ];
  const sorted = bills.toSorted((a, b) => b.total - a.total);
  const parts = [
    ...KINDS.map((kind, at) => ({
      name: kind,
      label: common.kinds[kind],
      color: SERIES[at]!,
      of: ({ items }: Bill) => sum(items.filter((row) => row.kind === kind)),
    })),
    { name: "shared", label: t.shared, color: SERIES.at(-1)!, of: ({ shared }: Bill) => sum(shared) },
  ].filter(({ of }) => bills.some((bill) => of(bill) > 0));
  const data = sorted.map((bill) => ({
    tool: nameOf(bill.id),
    ...Object.fromEntries(parts.map(({ name, of }) => [name, of(bill)])),
  }));
  return (
    <Section title={t.chart} about={bills.some(({ estimated }) => estimated) && t.chartAbout}>
      <Stack gap="xs" aria-hidden>
        <Group gap="xs" wrap="nowrap" align="start">
          <BarChart
            flex={1}
            miw={0}
            h={sorted.length * ROW_PX + AXIS_PX}
            type="stacked"
            orientation="vertical"
            gridAxis="y"
            gridColor="var(--line)"
            tickLine="none"
            data={data}
            dataKey="tool"
            series={parts.map(({ name, label, color }) => ({ name, label, color }))}
            maxBarWidth={20}
            valueFormatter={format.count}
            accessibilityLayer={false}
            tooltipProps={{ wrapperStyle: { zIndex: 2 } }}
            xAxisProps={{ height: AXIS_PX, niceTicks: "snap125" }}
            yAxisProps={{ width: 118, interval: 0, tick: { fontSize: 13, fill: "var(--mantine-color-text)" } }}
            barChartProps={{ margin: { top: 0, bottom: 0, left: 0, right: 20 } }}
          />
          <div>
            {sorted.map((bill) => (
              <Text key={bill.id} size="sm" fw={600} ta="right" lh={`${ROW_PX}px`}>
                {totalOf(bill)}
              </Text>
            ))}
          </div>
        </Group>
        <Group gap="md" justify="center">
          {parts.map(({ name, label, color }) => (
            <Group key={name} gap={6}>
              <ColorSwatch color={color} size={10} withShadow={false} />
              <Text size="xs">{label}</Text>
            </Group>
          ))}
        </Group>
      </Stack>
      <VisuallyHidden component="div">
        <table aria-label={t.chart}>
          <thead>
            <tr>
              {[t.tool, t.total, ...parts.map(({ label }) => label)].map((label) => (
                <th key={label}>{label}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sorted.map((bill) => (
              <tr key={bill.id}>
                <th scope="row">{nameOf(bill.id)}</th>
                <td>{totalOf(bill)}</td>
                {parts.map(({ name, of }) => (
                  <td key={name}>{format.count(of(bill))}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </VisuallyHidden>
    </Section>
  );
}
