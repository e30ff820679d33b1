import { Button, Group, Table, Text, TextInput } from "@mantine/core";
import { Search, SearchX } from "lucide-react";
import { useState } from "react";
import type { Reply } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { ItemName, Path } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import type { Wish } from "./Add.tsx";
import { DISCOVER } from "./words.ts";

type OnPick = { onPick: (wish: Wish) => void };

function Hits({ hits, onPick }: Pick<Reply<"GET /api/sources/search">, "hits"> & OnPick) {
  const t = useWords(DISCOVER);
  const [shown, more] = useSome(hits, 10);
  if (hits.length === 0) return <Empty icon={SearchX} title={t.noHits} about={t.noHitsHint} />;
  return (
    <>
      <Table layout="fixed">
        <Table.Tbody>
          {shown.map(({ kind, name, description, source, address, item }) => (
            <Table.Tr key={`${address} ${item}`}>
              <Table.Td pl={0}>
                <Group gap="sm">
                  <ItemName item={`${kind}/${name}`} />
                  <Path path={source} />
                </Group>
                <Text size="sm" c="dimmed" lineClamp={2} pl={30}>
                  {description}
                </Text>
              </Table.Td>
              <Table.Td w={100} ta="right" pr={0}>
                <Button
                  size="xs"
                  variant="default"
                  aria-label={t.reviewOne(name)}
                  onClick={() => onPick({ source: address, item })}
                >
                  {t.review}
                </Button>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {more}
    </>
  );
}

/** Nothing is asked before the user searches. */
export function Marketplaces({ onPick }: OnPick) {
  const t = useWords(DISCOVER);
  const [typed, setTyped] = useState("");
  const [text, setText] = useState("");
  const found = useRead(
    "GET /api/sources/search",
    { query: { text } },
    { topics: [], enabled: text !== "", isFleeting: true },
  );
  return (
    <Section title={t.searchTitle} about={t.searchAbout}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (typed.trim() === text) void found.refetch();
          setText(typed.trim());
        }}
      >
        <Group gap="xs">
          <TextInput
            flex={1}
            type="search"
            aria-label={t.searchTitle}
            placeholder={t.searchHint}
            leftSection={<Search size={16} />}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Button type="submit" miw={92} variant="default" disabled={!typed.trim()} loading={found.isFetching}>
            {t.search}
          </Button>
        </Group>
      </form>
      {text !== "" && (
        <Loaded from={found} rows={3} note={t.searching}>
          {({ hits, warnings }) => (
            <>
              <Hits hits={hits} onPick={onPick} />
              <Problems of={{ warnings }} />
            </>
          )}
        </Loaded>
      )}
    </Section>
  );
}
