import { Table } from "@mantine/core";
import type { Reply } from "../../api/client.ts";
import { distinct, grouped } from "../../lists.ts";
import { ToolNames } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { useWords } from "../../words/language.ts";
import { Subject } from "./marks.tsx";
import { SYNC } from "./words.ts";

export function Losses({ losses }: Pick<Reply<"GET /api/sync">, "losses">) {
  const t = useWords(SYNC);
  const rows = grouped(losses, ({ item, field, reason }) => [item, field, reason].join("\n"));
  const [shown, more] = useSome(rows, 6);
  return (
    <Section title={t.losses} about={t.lossesAbout}>
      <Table layout="fixed">
        <Table.Thead>
          <Table.Tr>
            <Table.Th w="22%">{t.item}</Table.Th>
            <Table.Th w="24%">{t.tools}</Table.Th>
            <Table.Th>{t.lost}</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {shown.map(([key, same]) => (
            <Table.Tr key={key}>
              <Table.Td>
                <Subject item={same[0]!.item} />
              </Table.Td>
              <Table.Td>
                <ToolNames ids={distinct(same.map(({ target }) => target))} most={2} />
              </Table.Td>
              <Table.Td>
                <Sentence text={`\`${same[0]!.field}\` ${same[0]!.reason}`} />
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {more}
    </Section>
  );
}
