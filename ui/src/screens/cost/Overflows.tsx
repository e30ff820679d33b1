import { Alert, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useToolName } from "../../api/machine.ts";
import { grouped } from "../../lists.ts";
import { Sentence } from "../../parts/Sentence.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { type Bill, nameIn } from "./bill.ts";
import { COST } from "./words.ts";

const MOST_NAMES = 12;

/** The servers that could not be asked, each once. */
export function unknownIn(bills: readonly Bill[], leftOut: (item: string) => string) {
  const rows = bills.flatMap(({ items }) => items.filter(({ tokens }) => tokens === null));
  return grouped(rows, ({ item }) => item).map(([item, [row]]) => ({ message: leftOut(item), hint: row!.reason }));
}

export function Overflows({ bills }: { bills: readonly Bill[] }) {
  const [t, format, nameOf] = [useWords(COST), useFormat(), useToolName()];
  return bills.map(
    ({ id, overflow }) =>
      overflow && (
        <Alert key={id} color="yellow" icon={<TriangleAlert size={18} />} title={t.overflow(nameOf(id))} flex="none">
          <Text size="sm">{t.overflowAbout(format.count(overflow.needed), format.count(overflow.budget))}</Text>
          {grouped(overflow.items, ({ loses }) => t.loses[loses]).map(([what, some]) => {
            const names = some.slice(0, MOST_NAMES).map(({ item }) => nameIn(item));
            return (
              <Text key={what} size="sm" my={4}>
                <b>{what}</b>{" "}
                {some.length > MOST_NAMES ? t.andMore(names, some.length - MOST_NAMES) : format.list(names)}
              </Text>
            );
          })}
          <Sentence text={overflow.hint} dimmed />
        </Alert>
      ),
  );
}
