import { Text } from "@mantine/core";
import { Fragment, type ReactNode, useMemo } from "react";
import { COMMON } from "../words/common.ts";
import { useWords } from "../words/language.ts";
import { diffRows, type Line } from "./diff-rows.ts";
import classes from "./Diff.module.css";
import { Path } from "./names.tsx";
import { useSome } from "./Some.tsx";
import { visible } from "./visible.ts";

interface DiffProps {
  of: { from: string; to: string; before: string; after: string };
  /** Shows the two texts side by side, under these headings. */
  sides?: [before: ReactNode, after: ReactNode];
}

function Cells({ line, change }: { line?: Line; change?: "removed" | "added" }) {
  const Tag = !line || !change ? "span" : change === "added" ? "ins" : "del";
  const kind = line ? change : "absent";
  return (
    <>
      <span className={classes.number} data-change={kind}>
        {line?.number}
      </span>
      <Tag className={classes.text} data-change={kind}>
        {line && visible(line.text)}
      </Tag>
    </>
  );
}

export function Diff({ of: { from, to, before, after }, sides }: DiffProps) {
  const t = useWords(COMMON);
  const isSplit = sides !== undefined;
  const rows = useMemo(() => (before === after ? [] : diffRows(before, after, isSplit)), [before, after, isSplit]);
  const [shown, more] = useSome(rows, 200);
  return (
    <div className={classes.diff} data-split={isSplit}>
      {(sides ? [from, to] : [to]).map((path, at) => (
        <div key={at} className={classes.heading}>
          {sides && (
            <Text component="div" size="sm" fw={600}>
              {sides[at]}
            </Text>
          )}
          <Path path={path} />
        </div>
      ))}
      {rows.length === 0 && <div className={classes.gap}>{t.noVisibleChange}</div>}
      {shown.map((row, at) =>
        row.skipped === undefined ? (
          <Fragment key={at}>
            {(isSplit || !row.after) && <Cells line={row.before} change={row.isChange ? "removed" : undefined} />}
            {(isSplit || row.after) && <Cells line={row.after} change={row.isChange ? "added" : undefined} />}
          </Fragment>
        ) : (
          <div key={at} className={classes.gap}>
            {t.unchanged(row.skipped)}
          </div>
        ),
      )}
      {more && <div className={classes.gap}>{more}</div>}
    </div>
  );
}
