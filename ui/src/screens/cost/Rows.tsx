import { ActionIcon, Box, Group, Table, Text } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useToolName } from "../../api/machine.ts";
import { ItemName } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { useSome } from "../../parts/Some.tsx";
import { SERIES } from "../../theme.ts";
import { useCoreWords } from "../../words/core.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import type { Bill, Row } from "./bill.ts";
import { COST } from "./words.ts";

const INDENT = 60;

interface LineProps {
  tokens: number | null;
  /** The tokens of the longest bar. */
  most: number;
  uses?: number | null;
  lastUsed?: string;
  children: ReactNode;
}

function Line({ tokens, most, uses, lastUsed, children }: LineProps) {
  const [t, format] = [useWords(COST), useFormat()];
  return (
    <Table.Tr>
      <Table.Td pl={0}>{children}</Table.Td>
      <Table.Td ta="right">
        <Group gap="sm" wrap="nowrap">
          <Box flex={1}>
            {tokens !== null && tokens > 0 && (
              <Box h={6} miw={2} ml="auto" w={`${(100 * tokens) / most}%`} bdrs="xl" bg={SERIES[0]} />
            )}
          </Box>
          <Box w="3.75rem">{tokens === null ? t.notKnown : format.count(tokens)}</Box>
        </Group>
      </Table.Td>
      <Table.Td ta="right">{typeof uses === "number" ? format.count(uses) : "–"}</Table.Td>
      <Table.Td ta="right" c="dimmed" pr={0}>
        {lastUsed ? format.ago(lastUsed) : "–"}
      </Table.Td>
    </Table.Tr>
  );
}

function ItemLines({ row, most }: { row: Row; most: number }) {
  const [t, format, say] = [useWords(COST), useFormat(), useCoreWords()];
  const [isOpen, setOpen] = useState(false);
  const { item, tools = [], expose, deferred, copies, plugin, pending, note } = row;
  const later = (tokens?: number) => tokens && t.deferred(format.count(tokens));
  const notes = [
    tools.length > 0 && t.toolCount(tools.length),
    expose && t.exposed[expose],
    later(deferred),
    copies && t.copies(copies),
    plugin && t.plugin(plugin),
    pending && t.pending,
    note && say(note).text,
  ];
  return (
    <>
      <Line {...row} most={most}>
        <Group gap={8} wrap="nowrap">
          <Box w={22} flex="none" display="flex">
            {tools.length > 0 && (
              <ActionIcon
                variant="subtle"
                color="gray"
                size={22}
                aria-label={t.toolsOf(item)}
                aria-expanded={isOpen}
                onClick={() => setOpen(!isOpen)}
              >
                {isOpen ? <ChevronDown size={15} /> : <ChevronRight size={15} />}
              </ActionIcon>
            )}
          </Box>
          <ItemName item={item} />
          <Text size="xs" c="dimmed" flex={1}>
            {notes.filter(Boolean).join(" · ")}
          </Text>
        </Group>
      </Line>
      {isOpen &&
        tools.map((tool) => (
          <Line key={tool.name} {...tool} most={most}>
            <Group gap={8} pl={INDENT} wrap="nowrap">
              <Text size="xs" ff="monospace" truncate>
                {tool.name}
              </Text>
              <Text size="xs" c="dimmed">
                {later(tool.deferred) || ""}
              </Text>
            </Group>
          </Line>
        ))}
    </>
  );
}

export function Rows({ bill: { id, items, shared } }: { bill: Bill }) {
  const [t, nameOf, say] = [useWords(COST), useToolName(), useCoreWords()];
  const sorted = items.toSorted(
    (a, b) => (b.tokens ?? Number.MAX_SAFE_INTEGER) - (a.tokens ?? Number.MAX_SAFE_INTEGER),
  );
  const [shown, more] = useSome(sorted, 15);
  const common = shared.reduce((all, { tokens }) => all + tokens, 0);
  const most = items.reduce((largest, { tokens }) => Math.max(largest, tokens ?? 0), Math.max(common, 1));
  const title = t.rowsOf(nameOf(id));
  if (items.length === 0) return <Section title={title} about={t.holdsNothing} />;
  return (
    <Section title={title}>
      <Table layout="fixed" verticalSpacing={7}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th pl={30}>{t.item}</Table.Th>
            <Table.Th ta="right" w="26%">
              {t.tokens}
            </Table.Th>
            <Table.Th ta="right" w="5rem">
              {t.uses}
            </Table.Th>
            <Table.Th ta="right" w="7.5rem" pr={0}>
              {t.lastUsed}
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {shown.map((row) => (
            <ItemLines key={row.item} row={row} most={most} />
          ))}
          {common !== 0 && (
            <Line tokens={common} most={most}>
              <Text size="sm" c="dimmed" pl={INDENT} title={shared.map(({ name }) => say(name).text).join("\n")}>
                {t.shared}
              </Text>
            </Line>
          )}
        </Table.Tbody>
      </Table>
      {more}
    </Section>
  );
}
