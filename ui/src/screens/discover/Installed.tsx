import { Badge, Button, Group, Table } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { PackagePlus, RefreshCw } from "lucide-react";
import { useState } from "react";
import type { Reply } from "../../api/client.ts";
import { ItemName, Path } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { COMMON } from "../../words/common.ts";
import { useWords } from "../../words/language.ts";
import { Updates } from "./Updates.tsx";
import { DISCOVER } from "./words.ts";

type Sources = Reply<"GET /api/sources">;

function Pinned({ items }: Pick<Sources, "items">) {
  const [t, common] = [useWords(DISCOVER), useWords(COMMON)];
  const [shown, more] = useSome(items, 20);
  if (items.length === 0) return <Empty icon={PackagePlus} title={t.nothingInstalled} about={t.nothingInstalledHint} />;
  return (
    <>
      <Table layout="fixed">
        <Table.Thead>
          <Table.Tr>
            <Table.Th pl={0}>{t.item}</Table.Th>
            <Table.Th>{t.source}</Table.Th>
            <Table.Th w={140} ta="right" pr={0}>
              {t.version}
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {shown.map(({ item, scope, source, version, commit }) => (
            <Table.Tr key={scope + item}>
              <Table.Td pl={0}>
                <Group gap="xs" wrap="nowrap">
                  <ItemName item={item} />
                  {scope === "project" && <Badge color="gray">{common.scopes.project}</Badge>}
                </Group>
              </Table.Td>
              <Table.Td>
                <Path path={source} />
              </Table.Td>
              <Table.Td ta="right" pr={0} c="dimmed">
                {version ?? commit?.slice(0, 7) ?? "–"}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {more}
    </>
  );
}

export function Installed({ from }: { from: UseQueryResult<Sources> }) {
  const t = useWords(DISCOVER);
  const [isUpdating, setUpdating] = useState(false);
  const check = (
    <Button variant="default" leftSection={<RefreshCw size={16} />} onClick={() => setUpdating(true)}>
      {t.checkUpdates}
    </Button>
  );
  return (
    <Section title={t.installed} about={t.installedAbout} actions={Boolean(from.data?.items.length) && check}>
      <Loaded from={from} rows={2}>
        {({ items, errors }) => (
          <>
            <Problems of={{ errors }} />
            <Pinned items={items} />
          </>
        )}
      </Loaded>
      {isUpdating && <Updates onClose={() => setUpdating(false)} />}
    </Section>
  );
}
