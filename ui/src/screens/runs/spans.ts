import type { TraceNode } from "../../../../src/runtime/traces/read.ts";

export interface Row {
  span: TraceNode;
  depth: number;

  parent: Row | undefined;
  /** Among its siblings, from 1. */
  position: number;
  siblings: number;
}

/** Every span, parents first. It does not recurse, since a trace may be deep. */
export function rowsOf(roots: readonly TraceNode[]): Row[] {
  const below = (spans: readonly TraceNode[], parent?: Row) =>
    spans
      .map((span, at) => ({
        span,
        parent,
        depth: parent ? parent.depth + 1 : 0,
        position: at + 1,
        siblings: spans.length,
      }))
      .reverse();
  const [rows, waiting] = [[] as Row[], below(roots)];
  for (let row = waiting.pop(); row; row = waiting.pop()) {
    rows.push(row);
    for (const child of below(row.span.children, row)) waiting.push(child);
  }
  return rows;
}

export function unfolded(rows: Row[], folded: ReadonlySet<Row>): Row[] {
  let hiddenBelow = Infinity;
  return rows.filter((row) => {
    if (row.depth > hiddenBelow) return false;
    hiddenBelow = folded.has(row) ? row.depth : Infinity;
    return true;
  });
}

export function extentOf(rows: Row[]): { start: number; length: number } {
  const start = rows.reduce((least, { span }) => Math.min(least, span.time), Infinity);
  return { start, length: rows.reduce((most, { span }) => Math.max(most, span.time - start + span.duration_ms), 0.01) };
}

/** The root of a run has the run's name, and no item. */
export const labelOf = ({ component, name }: TraceNode): [subject: string, step: string] =>
  component === "runtime" ? [name, ""] : [component, name];
