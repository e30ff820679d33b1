import { Box, Button, Card, Group, Text, VisuallyHidden } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight, CircleX } from "lucide-react";
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from "react";
import { SERIES } from "../../theme.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import classes from "./Runs.module.css";
import { SpanDetail } from "./SpanDetail.tsx";
import { extentOf, labelOf, type Row, unfolded } from "./spans.ts";
import { RUNS } from "./words.ts";

const ROW_HEIGHT = 30;
const PAGE_ROWS = 15;
/** Deeper spans stand at this depth, so that their names can still be read. */
const DEEPEST = 10;
const COLORED = ["skill", "mcp", "tool", "agent", "prompt", "hook", "api"];
const RED = "var(--mantine-color-red-text)";

const idOf = ({ span }: Row) => `span-${span.span_id}`;
const colorOf = ({ span }: Row) => (span.error ? RED : SERIES.at(COLORED.indexOf(span.component.split("/")[0]!)));

export function Waterfall({ rows }: { rows: Row[] }) {
  const [t, format] = [useWords(RUNS), useFormat()];
  const [folded, setFolded] = useState<ReadonlySet<Row>>(new Set());
  const [chosen, setChosen] = useState(rows[0]!);
  const shown = useMemo(() => unfolded(rows, folded), [rows, folded]);
  const { start, length } = useMemo(() => extentOf(rows), [rows]);
  const failures = useMemo(() => rows.filter(({ span }) => span.error), [rows]);
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- The app is not built with the React compiler.
  const list = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const at = shown.indexOf(chosen);
  useEffect(() => list.scrollToIndex(Math.max(at, 0)), [list, at]);

  const fold = (row: Row, isFolded: boolean) =>
    setFolded(new Set(isFolded ? [...folded, row] : [...folded].filter((one) => one !== row)));
  const isOpen = (row: Row) => row.span.children.length > 0 && !folded.has(row);
  const goTo = (place: number) => setChosen(shown[Math.min(Math.max(place, 0), shown.length - 1)]!);
  const keys: Record<string, () => void> = {
    ArrowDown: () => goTo(at + 1),
    ArrowUp: () => goTo(at - 1),
    PageDown: () => goTo(at + PAGE_ROWS),
    PageUp: () => goTo(at - PAGE_ROWS),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    ArrowRight: () => (isOpen(chosen) ? goTo(at + 1) : fold(chosen, false)),
    ArrowLeft: () => (isOpen(chosen) ? fold(chosen, true) : setChosen(chosen.parent ?? chosen)),
  };
  function onKeyDown(event: KeyboardEvent) {
    if (!Object.hasOwn(keys, event.key) || event.altKey) return;
    event.preventDefault();
    keys[event.key]!();
  }
  function toNextError() {
    const next = rows.slice(rows.indexOf(chosen) + 1).find(({ span }) => span.error) ?? failures[0]!;
    const stillFolded = new Set(folded);
    for (let above = next.parent; above; above = above.parent) stillFolded.delete(above);
    setFolded(stillFolded);
    setChosen(next);
  }
  function collapse() {
    setFolded(new Set(rows.filter(({ depth, span }) => depth > 0 && span.children.length > 0)));
    setChosen(rows[0]!);
  }
  const items = list.getVirtualItems();
  const small = { size: "compact-xs", variant: "subtle" };
  return (
    <div className={classes.trace}>
      <Card padding={0}>
        <Group gap={4} p={8}>
          <Button {...small} onClick={() => setFolded(new Set())}>
            {t.expand}
          </Button>
          <Button {...small} onClick={collapse}>
            {t.collapse}
          </Button>
          {failures.length > 0 && (
            <Button {...small} color="red" ml="auto" onClick={toNextError}>
              {t.nextError}
            </Button>
          )}
        </Group>
        <div className={classes.axis} aria-hidden>
          <Box pl={8}>{t.spans(rows.length)}</Box>
          <Box ta="right">{t.duration}</Box>
          <Group justify="space-between" wrap="nowrap">
            {[0, 0.5, 1].map((share) => (
              <span key={share}>{format.duration(share * length)}</span>
            ))}
          </Group>
        </div>
        <div
          ref={scroller}
          className={classes.spans}
          role="tree"
          tabIndex={0}
          aria-label={t.waterfall}
          aria-activedescendant={items.some(({ index }) => index === at) ? idOf(chosen) : undefined}
          onKeyDown={onKeyDown}
        >
          <Box pos="relative" style={{ height: list.getTotalSize() }}>
            {items.map(({ index, start: top }) => {
              const row = shown[index]!;
              const { time, duration_ms, error, children, unfinished } = row.span;
              const [subject, step] = labelOf(row.span);
              const Chevron = isOpen(row) ? ChevronDown : ChevronRight;
              const [left, width] = [time - start, duration_ms].map((ms) => `${(100 * ms) / length}%`);
              return (
                <Box
                  key={idOf(row)}
                  id={idOf(row)}
                  className={classes.span}
                  style={{ top, height: ROW_HEIGHT }}
                  role="treeitem"
                  aria-level={row.depth + 1}
                  aria-posinset={row.position}
                  aria-setsize={row.siblings}
                  aria-selected={row === chosen}
                  aria-expanded={children.length > 0 ? isOpen(row) : undefined}
                  onClick={() => setChosen(row)}
                >
                  <Group gap={4} wrap="nowrap" pl={Math.min(row.depth, DEEPEST) * 14}>
                    <Chevron
                      size={18}
                      color="var(--mantine-color-dimmed)"
                      visibility={children.length > 0 ? undefined : "hidden"}
                      onClick={() => fold(row, isOpen(row))}
                    />
                    {error && <CircleX size={14} color={RED} />}
                    <Text size="sm" truncate>
                      {subject}{" "}
                      <Text component="span" size="xs" c="dimmed">
                        {step}
                      </Text>
                    </Text>
                    {error && <VisuallyHidden>{t.failed}</VisuallyHidden>}
                  </Group>
                  <Text size="xs" c="dimmed" ta="right">
                    {unfinished ? t.unfinished : format.duration(duration_ms)}
                  </Text>
                  <div className={classes.track}>
                    <div className={classes.bar} style={{ left, width, background: colorOf(row) }} />
                  </div>
                </Box>
              );
            })}
          </Box>
        </div>
      </Card>
      <SpanDetail key={idOf(chosen)} span={chosen.span} start={start} />
    </div>
  );
}
