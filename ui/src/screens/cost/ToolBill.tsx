import { Group, Select, SimpleGrid, Title } from "@mantine/core";
import { useState } from "react";
import { useToolName } from "../../api/machine.ts";
import { Figure } from "../../parts/Page.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { type Bill, useTotal } from "./bill.ts";
import { Rows } from "./Rows.tsx";
import { UseChart } from "./UseChart.tsx";
import { COST } from "./words.ts";

export function ToolBill({ bills }: { bills: readonly Bill[] }) {
  const [t, format, nameOf, totalOf] = [useWords(COST), useFormat(), useToolName(), useTotal()];
  // There is most to see where use is known.
  const [first] = bills.toSorted((a, b) => Number(!a.usage) - Number(!b.usage) || b.total - a.total);
  const [chosen, setChosen] = useState<string | null>(first!.id);
  const bill = bills.find(({ id }) => id === chosen) ?? first!;
  const { model, share, dollarsPer1000Turns: money, deferred } = bill;
  const accuracy = !bill.measured ? t.generic : bill.estimated ? t.estimate : t.exact;
  return (
    <>
      <Group justify="space-between" mt="xs">
        <Title order={2} fz="lg">
          {t.byTool}
        </Title>
        <Select
          aria-label={t.tool}
          allowDeselect={false}
          data={bills.map(({ id }) => ({ value: id, label: nameOf(id) }))}
          value={bill.id}
          onChange={setChosen}
        />
      </Group>
      <SimpleGrid cols={3}>
        <Figure
          label={t.chart}
          value={totalOf(bill)}
          note={deferred > 0 ? `${accuracy} · ${t.deferred(format.count(deferred))}` : accuracy}
        />
        <Figure
          label={t.window}
          value={
            share === null ? t.notKnown : share > 0 && share < 0.01 ? `<${format.percent(0.01)}` : format.percent(share)
          }
          note={t.model(model.id, t.modelSources[model.source])}
        />
        <Figure
          label={t.money}
          value={money ? format.money(money.uncached) : t.notKnown}
          note={money && money.cached !== null && t.cached(format.money(money.cached))}
        />
      </SimpleGrid>
      <UseChart bill={bill} />
      <Rows key={bill.id} bill={bill} />
    </>
  );
}
