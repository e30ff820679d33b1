import { type FocusEvent, type KeyboardEvent, type RefObject, useEffect, useRef, useState } from "react";

/** The column of an item's name, which every row has. */
export const NAME_COLUMN = 1;
const PAGE_ROWS = 10;

const columnOf = (element: Element) => Number(element.getAttribute("data-column"));

/**
 * The grid is one stop for Tab, and the arrows move within it, as the ARIA practices have it. A row has `data-row`,
 * and each control in it `data-column`.
 */
export function useGridKeys(
  grid: RefObject<HTMLElement | null>,
  total: number,
  inView: { index: number }[],
  reveal: (row: number) => void,
) {
  const [active, setActive] = useState(0);
  const wanted = useRef<{ row: number; column: number }>(undefined);
  const controlsIn = (row: number) => [
    ...(grid.current?.querySelectorAll<HTMLElement>(`[data-row="${row}"] [data-column]`) ?? []),
  ];

  // The row may first have to be scrolled to, and fetched.
  const follow = () => {
    const { row = -1, column = 0 } = wanted.current ?? {};
    const nearest = controlsIn(row).sort((a, b) => Math.abs(columnOf(a) - column) - Math.abs(columnOf(b) - column))[0];
    if (!nearest) return;
    wanted.current = undefined;
    nearest.focus();
  };
  useEffect(follow);

  const onKeyDown = (event: KeyboardEvent) => {
    const control = event.target as HTMLElement;
    const row = wanted.current?.row ?? Number(control.closest("[data-row]")?.getAttribute("data-row") ?? -1);
    const sideways = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const to = {
      ArrowUp: row - 1,
      ArrowDown: row + 1,
      PageUp: row - PAGE_ROWS,
      PageDown: row + PAGE_ROWS,
      Home: 0,
      End: total,
    }[event.key];
    if (event.altKey || (sideways === undefined && to === undefined)) return;
    event.preventDefault();
    if (sideways !== undefined) return controlsIn(row)[controlsIn(row).indexOf(control) + sideways]?.focus();
    const column = wanted.current?.column ?? (control.hasAttribute("data-column") ? columnOf(control) : NAME_COLUMN);
    wanted.current = { row: Math.max(0, Math.min(total - 1, to!)), column };
    // The row that has the focus may be about to go.
    grid.current?.focus({ preventScroll: true });
    reveal(wanted.current.row);
    follow();
  };
  const onFocus = ({ target }: FocusEvent) => {
    const row = target.closest("[data-row]")?.getAttribute("data-row");
    if (row) setActive(Number(row));
  };
  const stop = inView.some(({ index }) => index === active) ? active : inView[0]?.index;
  return { handlers: { onKeyDown, onFocus }, stopIn: (row: number) => row === stop };
}
