/* oxlint-disable jsx-a11y/prefer-tag-over-role -- these are the cells of Grid.tsx. */
import { memo } from "react";
import { useMachine, useShortened, useToolName } from "../../api/machine.ts";
import { KINDS } from "../../parts/names.tsx";
import { COMMON } from "../../words/common.ts";
import { useWords } from "../../words/language.ts";
import { useCoreWords } from "../../words/core.ts";
import { editorAt, type Item } from "./addresses.ts";
import { NAME_COLUMN } from "./grid-keys.ts";
import classes from "./Grid.module.css";
import type { Switching } from "./switching.ts";
import { LIBRARY } from "./words.ts";

// Plain elements: every key in the search box draws all the rows in view anew, within one frame.

const LONGEST_DESCRIPTION = 160;
const MOST_TAGS = 2;

interface RowProps {
  item: Item;
  tools: readonly string[];
  isSelected: boolean;
  /** Tab enters the grid at this row. */
  stop: boolean;
  switching: Switching;
  onToggle: (item: Item) => void;
}

export const Row = memo(function Row({ item, tools, isSelected, stop, switching, onToggle }: RowProps) {
  const [t, common, nameOf, shortened] = [useWords(LIBRARY), useWords(COMMON), useToolName(), useShortened()];
  const showsScope = useMachine().hubs.filter(({ exists }) => exists).length > 1;
  const { kind, name, problem } = item;
  const say = useCoreWords();
  const { icon: Icon, color } = KINDS[kind];
  const isOn = switching.wished(item) ?? item.enabled;
  const switchFor = (column: number, checked: boolean, tool?: string) => (
    <button
      type="button"
      role="switch"
      className={classes.switch}
      aria-checked={checked}
      aria-label={tool ? t.forTool(name, nameOf(tool)) : name}
      tabIndex={-1}
      data-column={column}
      onClick={() => void switching.set([item], !checked, tool)}
    />
  );
  const notes = [
    showsScope && item.scope === "project" && common.scopes.project,
    item.team && t.fromTeam(item.team),
    item.overruled && t.overruled,
    item.callable && t.callable,
    item.expose && t.exposed[item.expose],
    ...item.profiles.map(t.inProfile),
    ...item.tags.slice(0, MOST_TAGS).map((tag) => `#${tag}`),
  ];
  return (
    <>
      <div role="gridcell" className={classes.centre}>
        <input
          type="checkbox"
          aria-label={t.select(name)}
          checked={isSelected}
          tabIndex={-1}
          data-column={0}
          onChange={() => onToggle(item)}
        />
      </div>
      <div role="rowheader" className={classes.item} data-off={!isOn}>
        <span
          className={classes.kind}
          title={common.kind[kind]}
          style={{ color: `var(--mantine-color-${color}-text)`, background: `var(--mantine-color-${color}-light)` }}
        >
          <Icon size={16} role="img" aria-label={common.kind[kind]} />
        </span>
        <div>
          <div className={classes.title}>
            <a href={`#${editorAt(item)}`} tabIndex={stop ? 0 : -1} data-column={NAME_COLUMN}>
              {name}
            </a>
            {notes.map((note, at) => note && <span key={at}>{note}</span>)}
          </div>
          <div className={classes.description} data-problem={problem !== undefined}>
            {problem
              ? t.unreadable(say(shortened(problem)).text)
              : item.description.slice(0, LONGEST_DESCRIPTION) || common.kind[kind]}
          </div>
        </div>
      </div>
      <div role="gridcell" className={classes.master}>
        {kind !== "api" && kind !== "prompt" && !problem && switchFor(2, isOn)}
      </div>
      {tools.map((tool, at) => (
        <div key={tool} role="gridcell" className={classes.tool}>
          {tool in item.tools ? (
            switchFor(3 + at, switching.wished(item, tool) ?? (isOn && item.tools[tool]!), tool)
          ) : (
            <span title={t.notTaken(nameOf(tool))}>–</span>
          )}
        </div>
      ))}
    </>
  );
});
