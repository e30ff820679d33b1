import { Anchor, Group, SegmentedControl, Table, Text } from "@mantine/core";
import { useForceUpdate, useInterval } from "@mantine/hooks";
import { Activity } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Reply } from "../../api/client.ts";
import { useRead } from "../../api/hooks.ts";
import { KindIcon } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { Phrase } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { subjectOf, useAgentRunOf } from "./agent-runs.ts";
import { RUNS } from "./words.ts";

const FILTERS = ["all", "skill", "agent", "prompt", "failed"] as const;
const LISTED = 300;

function List({ traces }: Reply<"GET /api/traces">) {
  const [t, format, agentRunOf] = [useWords(RUNS), useFormat(), useAgentRunOf()];
  const [shown, more] = useSome(traces, 20);
  // "2 minutes ago" has to move on by itself.
  useInterval(useForceUpdate(), 30_000, { autoInvoke: true });
  return (
    <>
      <Table layout="fixed" verticalSpacing={7}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th pl={0}>{t.name}</Table.Th>
            <Table.Th w="7.5rem">{t.status}</Table.Th>
            <Table.Th w="6rem" ta="right">
              {t.duration}
            </Table.Th>
            <Table.Th w="8.5rem" ta="right" pr={0}>
              {t.when}
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {shown.map(({ trace_id, span_id, name, kind, time, duration_ms, failure }) => (
            <Table.Tr key={span_id}>
              <Table.Td pl={0}>
                <Group gap="xs" wrap="nowrap">
                  <KindIcon kind={kind} size={22} />
                  <Anchor component={Link} to={`/${trace_id}`} size="sm" fw={500} truncate flex="0 0 auto" maw="85%">
                    {agentRunOf(trace_id)?.task || subjectOf(name)}
                  </Anchor>
                  <Text size="xs" c="dimmed" truncate>
                    {failure && <Phrase text={failure.message} />}
                  </Text>
                </Group>
              </Table.Td>
              <Table.Td>
                <Status tone={failure ? "bad" : "good"}>{failure ? t.failed : t.succeeded}</Status>
              </Table.Td>
              <Table.Td ta="right">{format.duration(duration_ms)}</Table.Td>
              <Table.Td ta="right" pr={0} c="dimmed" title={format.moment(time)}>
                {format.ago(time)}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {more}
    </>
  );
}

export function Recent() {
  const t = useWords(RUNS);
  const read = useRead("GET /api/traces", { query: { limit: LISTED } }, { topics: ["activity"] });
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>("all");
  return (
    <Section
      title={t.recent}
      about={t.recentAbout}
      actions={
        <SegmentedControl
          size="xs"
          aria-label={t.show}
          value={filter}
          onChange={setFilter}
          data={FILTERS.map((value) => ({ value, label: t.filters[value] }))}
        />
      }
    >
      <Loaded from={read}>
        {({ traces }) => {
          const found = traces.filter(({ kind, failure }) => ["all", kind, failure && "failed"].includes(filter));
          if (found.length > 0) return <List traces={found} />;
          return <Empty icon={Activity} title={traces.length > 0 ? t.noMatch : t.noRuns} about={t.noRunsAbout} />;
        }}
      </Loaded>
    </Section>
  );
}
