/* oxlint-disable jsx-a11y/prefer-tag-over-role -- only the rows in view exist, which a table cannot lay out. */
import { useQueries } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type Dispatch, type SetStateAction, useCallback, useEffect, useRef } from "react";
import { distinct } from "../../lists.ts";
import { type Reply, request } from "../../api/client.ts";
import { reading } from "../../api/hooks.ts";
import { useToolName } from "../../api/machine.ts";
import { tellFailure } from "../../parts/notices.tsx";
import { COMMON } from "../../words/common.ts";
import { useWords } from "../../words/language.ts";
import { keyOf, type Item } from "./addresses.ts";
import { filters, PAGE, pageOf } from "./filters.ts";
import { useGridKeys } from "./grid-keys.ts";
import classes from "./Grid.module.css";
import { Row } from "./Row.tsx";
import type { Switching } from "./switching.ts";
import { LIBRARY } from "./words.ts";

/** Grid.module.css has these too. */
const [ROW_HEIGHT, HEAD_HEIGHT] = [52, 44];
const FEW = 40;
const EVERY_ITEM = 20_000;

interface GridProps {
  first: Reply<"GET /api/items">;
  /** `first` is still that of the filters before. */
  isStale: boolean;
  selected: Map<string, Item>;
  onSelect: Dispatch<SetStateAction<Map<string, Item>>>;
  switching: Switching;
}

export function Grid({ first, isStale, selected, onSelect, switching }: GridProps) {
  const [t, common, nameOf] = [useWords(LIBRARY), useWords(COMMON), useToolName()];
  const asked = filters.use();
  const { total, tools } = first;
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- the build has no React Compiler.
  const view = useVirtualizer({
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: HEAD_HEIGHT,
    scrollPaddingStart: HEAD_HEIGHT,
    // A short list is all there, for the browser's own search and for screen readers.
    overscan: total <= FEW && !asked.text && !isStale ? FEW : 2,
  });
  const rows = view.getVirtualItems();
  const keys = useGridKeys(scroller, total, rows, (row) => view.scrollToIndex(row));
  useEffect(() => filters.watch(() => scroller.current?.scrollTo({ top: 0 })), []);

  const later = isStale ? [] : distinct(rows.map(({ index }) => Math.floor(index / PAGE))).filter(Boolean);
  const pages = useQueries({ queries: later.map((page) => reading("GET /api/items", pageOf(asked, page))) });
  const itemAt = (index: number) =>
    (index < PAGE ? first : pages[later.indexOf(Math.floor(index / PAGE))]?.data)?.items[index % PAGE];

  const selectAll = async () => {
    const all =
      total <= PAGE
        ? first
        : await request("GET /api/items", {
            scope: asked.scope,
            query: { ...pageOf(asked, 0).query, limit: EVERY_ITEM },
          });
    onSelect(new Map(all.items.map((item) => [keyOf(item), item])));
  };
  const onToggle = useCallback(
    (item: Item) =>
      onSelect((before) => {
        const next = new Map(before);
        if (!next.delete(keyOf(item))) next.set(keyOf(item), item);
        return next;
      }),
    [onSelect],
  );
  const shared = { tools, switching, onToggle };

  return (
    <div
      ref={scroller}
      role="grid"
      tabIndex={-1}
      aria-label={t.title}
      aria-rowcount={total + 1}
      className={classes.grid}
      style={{ "--tools": tools.length } as CSSProperties}
      {...keys.handlers}
    >
      <div role="row" aria-rowindex={1} className={classes.head}>
        <div role="columnheader" className={classes.centre}>
          <input
            type="checkbox"
            aria-label={t.selectAll}
            checked={selected.size > 0}
            ref={(box) => void (box && (box.indeterminate = selected.size > 0 && selected.size < total))}
            onChange={() => (selected.size > 0 ? onSelect(new Map()) : void selectAll().catch(tellFailure))}
          />
        </div>
        <div role="columnheader">{t.item}</div>
        <div role="columnheader" className={classes.master}>
          {t.enabled}
        </div>
        {tools.map((id) => (
          <div key={id} role="columnheader" className={classes.centre}>
            {nameOf(id)}
          </div>
        ))}
      </div>
      <div role="rowgroup" className={classes.rows} style={{ height: view.getTotalSize() }}>
        {rows.map(({ index, start }) => {
          const item = itemAt(index);
          return (
            <div
              key={index}
              role="row"
              aria-rowindex={index + 2}
              aria-busy={!item}
              data-row={index}
              className={classes.row}
              style={{ top: start - HEAD_HEIGHT }}
            >
              {item ? (
                <Row {...shared} item={item} isSelected={selected.has(keyOf(item))} stop={keys.stopIn(index)} />
              ) : (
                <div role="gridcell" className={classes.waiting} aria-label={common.loading} />
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}
