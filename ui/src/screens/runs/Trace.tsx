import { ActionIcon, Group, SegmentedControl } from "@mantine/core";
import { ArrowLeft } from "lucide-react";
import { useMemo, useState } from "react";
import { Link } from "wouter";
import { useRead } from "../../api/hooks.ts";
import { Page } from "../../parts/Page.tsx";
import { Loaded } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { subjectOf, useAgentRunOf } from "./agent-runs.ts";
import { Conversation } from "./Conversation.tsx";
import { extentOf, rowsOf } from "./spans.ts";
import { Waterfall } from "./Waterfall.tsx";
import { RUNS } from "./words.ts";

const VIEWS = ["waterfall", "conversation"] as const;

export function Trace({ id }: { id: string }) {
  const [t, format] = [useWords(RUNS), useFormat()];
  // A run that has ended does not change.
  const read = useRead("GET /api/traces/{id}", { name: id }, { topics: [] });
  const { roots, trace_id = id } = read.data ?? {};
  const rows = useMemo(() => rowsOf(roots ?? []), [roots]);
  const saved = useAgentRunOf()(trace_id);
  const [view, setView] = useState<(typeof VIEWS)[number]>("waterfall");
  const ended = roots?.find(({ component, unfinished }) => component === "runtime" && !unfinished);
  const hasFailed = roots?.some(({ error }) => error);
  const { start, length } = extentOf(rows);
  return (
    <Page
      fills
      title={saved?.task || (ended ? subjectOf(ended.name) : t.trace)}
      lead={
        <ActionIcon component={Link} to="/" variant="subtle" color="gray" size="lg" aria-label={t.back}>
          <ArrowLeft size={18} />
        </ActionIcon>
      }
      about={
        rows.length > 0 && (
          <Group gap="xs">
            <Status tone={!ended ? "unknown" : hasFailed ? "bad" : "good"}>
              {!ended ? t.unfinished : hasFailed ? t.failed : t.succeeded}
            </Status>
            {[format.duration(length), format.moment(start), saved?.model, trace_id.slice(0, 8)]
              .filter(Boolean)
              .join(" · ")}
          </Group>
        )
      }
      actions={
        saved && (
          <SegmentedControl
            aria-label={t.view}
            value={view}
            onChange={setView}
            data={VIEWS.map((value) => ({ value, label: t.tabs[value] }))}
          />
        )
      }
    >
      <Loaded from={read}>
        {() =>
          saved && view === "conversation" ? (
            <Conversation id={saved.id} />
          ) : (
            rows.length > 0 && <Waterfall key={read.dataUpdatedAt} rows={rows} />
          )
        }
      </Loaded>
    </Page>
  );
}
