import { Group, SegmentedControl, Select, TextInput } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { useIsFetching } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { memo, useEffect, useRef } from "react";
import type { AnyKind } from "../../../../src/hub/items.ts";
import type { Scope } from "../../api/client.ts";
import { queries } from "../../api/hooks.ts";
import { useMachine, useToolName } from "../../api/machine.ts";
import { KINDS } from "../../parts/names.tsx";
import { COMMON } from "../../words/common.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { filters, narrow } from "./filters.ts";
import classes from "./Shelf.module.css";
import { LIBRARY } from "./words.ts";

const PAUSE_MS = 30;
const PAGES = { queryKey: ["GET /api/items"] };
const MOST_TAGS = 200;

/**
 * The field keeps its own text, so that a key costs no rendering. A search that is under way is let finish, and the
 * next has all that was typed meanwhile. Were each key to cut it off, a large hub would show nothing until the last.
 */
function SearchBox() {
  const t = useWords(LIBRARY);
  const field = useRef<HTMLInputElement>(null);
  const text = filters.use((all) => all.text);
  const isBusy = useIsFetching(PAGES) > 0;
  /** The field holds text that has not been searched for yet. */
  const isAhead = useRef(false);
  const search = useDebouncedCallback(() => {
    if (queries.isFetching(PAGES) > 0) return;
    isAhead.current = false;
    narrow({ text: field.current?.value.trim() || undefined });
  }, PAUSE_MS);
  useHotkeys([["/", () => field.current?.select()]]);
  useEffect(() => {
    if (isAhead.current && !isBusy) search();
    if (field.current && document.activeElement !== field.current && !isAhead.current) field.current.value = text ?? "";
  }, [text, isBusy, search]);
  return (
    <TextInput
      ref={field}
      type="search"
      flex="1 1 12rem"
      aria-label={t.search}
      placeholder={t.searchHint}
      spellCheck={false}
      leftSection={<Search size={16} />}
      onChange={() => {
        isAhead.current = true;
        search();
      }}
    />
  );
}

interface Choices {
  tags: readonly { tag: string }[];
  tools: readonly string[];
}

function Bar({ tags, tools }: Choices) {
  const [t, common, nameOf] = [useWords(LIBRARY), useWords(COMMON), useToolName()];
  const { hubs, project, isFixed } = useMachine();
  const [scope, tag, target, enabled] = [
    filters.use((all) => all.scope),
    filters.use((all) => all.tag),
    filters.use((all) => all.target),
    filters.use((all) => all.enabled),
  ];
  const choice = (label: string) => ({
    "aria-label": label,
    placeholder: label,
    clearable: true,
    clearButtonProps: { "aria-label": t.clear },
    comboboxProps: { width: 200, position: "bottom-end", keepMounted: false } as const,
    w: 132,
  });
  return (
    <Group gap="xs">
      <SearchBox />
      {project !== undefined && !isFixed && hubs[0]?.scope === "user" && (
        <SegmentedControl
          aria-label={t.scope}
          value={scope ?? "all"}
          onChange={(value) => narrow({ scope: value === "all" ? undefined : (value as Scope) })}
          data={Object.entries({ all: t.all, ...common.scopes }).map(([value, label]) => ({ value, label }))}
        />
      )}
      <Select
        {...choice(t.anyTool)}
        value={target ?? null}
        data={tools.map((id) => ({ value: id, label: nameOf(id) }))}
        onChange={(value) => narrow({ target: value ?? undefined })}
      />
      <Select
        {...choice(t.anyState)}
        value={enabled === undefined ? null : String(enabled)}
        data={[
          { value: "true", label: t.on },
          { value: "false", label: t.off },
        ]}
        onChange={(value) => narrow({ enabled: value === null ? undefined : value === "true" })}
      />
      <Select
        {...choice(t.anyTag)}
        searchable
        limit={MOST_TAGS}
        nothingFoundMessage={t.noTags}
        value={tag ?? null}
        data={tags.map((one) => one.tag)}
        onChange={(value) => narrow({ tag: value ?? undefined })}
      />
    </Group>
  );
}

/** A new page of results leaves it as it is. */
export const Toolbar = memo(
  Bar,
  (before, after) => before.tags === after.tags && before.tools.join() === after.tools.join(),
);

export function KindTabs({ counts }: { counts: Record<string, number> }) {
  const [t, common, format] = [useWords(LIBRARY), useWords(COMMON), useFormat()];
  const chosen = filters.use((all) => all.kind);
  const kinds = (Object.keys(KINDS) as AnyKind[]).filter((kind) => counts[kind] || kind === chosen);
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return [undefined, ...kinds].map((kind) => (
    <button
      key={kind ?? ""}
      type="button"
      className={classes.tab}
      aria-pressed={kind === chosen}
      onClick={() => narrow({ kind })}
    >
      {kind ? common.kinds[kind] : t.all} <span>{format.count(kind ? (counts[kind] ?? 0) : total)}</span>
    </button>
  ));
}
