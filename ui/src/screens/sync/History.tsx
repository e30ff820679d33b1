import { Box, Button, Group } from "@mantine/core";
import { History as HistoryIcon, Undo2 } from "lucide-react";
import { useState } from "react";
import { Redirect, useLocation } from "wouter";
import { useRead } from "../../api/hooks.ts";
import { Fold } from "../../parts/Fold.tsx";
import { Path } from "../../parts/names.tsx";
import { Section } from "../../parts/Page.tsx";
import { useSome } from "../../parts/Some.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { isGone } from "./gone.ts";
import { ActionMark, Subject } from "./marks.tsx";
import { type Run, RunHeading } from "./RunHeading.tsx";
import { UndoDialog } from "./UndoDialog.tsx";
import { SYNC } from "./words.ts";

const PAGE = 30;

function RunChanges({ id }: { id: string }) {
  const read = useRead("GET /api/history/{id}", { name: id });
  const [shown, more] = useSome(read.data?.changes ?? [], 20);
  if (isGone(read)) return null;
  return (
    <Loaded from={read} rows={1}>
      {() => (
        <>
          {shown.map(({ action, item, path }, at) => (
            <Group key={at} gap="sm" wrap="nowrap">
              <ActionMark action={action} />
              <Box w="14rem" flex="none" display="flex">
                <Subject item={item} />
              </Box>
              <Path path={path} />
            </Group>
          ))}
          {more}
        </>
      )}
    </Loaded>
  );
}

/** Asks about the run that is the last when the history has first been read. */
function UndoLast({ runs, onClose }: { runs?: readonly Run[]; onClose: () => void }) {
  const [last, setLast] = useState<readonly Run[]>();
  if (!last && runs) setLast(runs.slice(0, 1));
  if (!last) return null;
  return last.length > 0 ? <UndoDialog runs={last} onClose={onClose} /> : <Redirect to="/history" replace />;
}

export function History() {
  const t = useWords(SYNC);
  const [limit, setLimit] = useState(PAGE);
  const history = useRead("GET /api/history", { query: { limit } }, { keepsLast: true });
  // These stay as they were when the question was put, whatever the history does meanwhile.
  const [asked, setAsked] = useState<readonly Run[]>([]);
  const [location, navigate] = useLocation();
  return (
    <>
      <Loaded from={history}>
        {({ runs, hasMore }) =>
          runs.length === 0 ? (
            <Empty icon={HistoryIcon} title={t.noHistory} about={t.noHistoryAbout} />
          ) : (
            <Section title={t.runs} about={t.historyAbout}>
              <div>
                {runs.map((run, at) => (
                  <Fold
                    key={run.id}
                    heading={<RunHeading run={run} />}
                    action={
                      <Button
                        variant={at === 0 ? "light" : "subtle"}
                        size="xs"
                        w={132}
                        flex="none"
                        leftSection={<Undo2 size={14} />}
                        onClick={() => setAsked(runs.slice(0, at + 1))}
                      >
                        {at === 0 ? t.undoLast : t.undoBack}
                      </Button>
                    }
                  >
                    <RunChanges id={run.id} />
                  </Fold>
                ))}
              </div>
              {hasMore && (
                <Button variant="subtle" size="compact-sm" mr="auto" onClick={() => setLimit(limit + PAGE)}>
                  {t.older}
                </Button>
              )}
            </Section>
          )
        }
      </Loaded>
      {location === "/history/undo" && (
        <UndoLast
          runs={history.isFetching ? undefined : history.data?.runs}
          onClose={() => navigate("/history", { replace: true })}
        />
      )}
      {asked.length > 0 && <UndoDialog runs={asked} onClose={() => setAsked([])} />}
    </>
  );
}
