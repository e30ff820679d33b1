import { Table } from "@mantine/core";
import { useToolName } from "../../api/machine.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { ADVICE } from "./advice-words.ts";

interface BeforeAfterProps {
  label: string;
  totals: readonly { id: string; before: number; after: number }[];
}

export function BeforeAfter({ label, totals }: BeforeAfterProps) {
  const [t, format, nameOf] = [useWords(ADVICE), useFormat(), useToolName()];
  const changed = totals
    .filter(({ before, after }) => before !== after)
    .sort((a, b) => a.after - a.before - (b.after - b.before));
  if (changed.length === 0) return null;
  return (
    <Table
      aria-label={label}
      layout="fixed"
      w="21rem"
      flex="none"
      verticalSpacing={2}
      horizontalSpacing={4}
      withRowBorders={false}
    >
      <Table.Thead>
        <Table.Tr>
          <Table.Th w="36%">{t.tool}</Table.Th>
          {[t.before, t.after, t.change].map((heading) => (
            <Table.Th key={heading} ta="right">
              {heading}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {changed.map(({ id, before, after }) => (
          <Table.Tr key={id}>
            <Table.Td>{nameOf(id)}</Table.Td>
            <Table.Td ta="right" c="dimmed">
              {format.count(before)}
            </Table.Td>
            <Table.Td ta="right">{format.count(after)}</Table.Td>
            <Table.Td ta="right" fw={600} c={`var(--mantine-color-${after < before ? "green" : "orange"}-text)`}>
              {(after < before ? "−" : "+") + format.count(Math.abs(before - after))}
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
