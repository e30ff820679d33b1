/* oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events -- the field has the focus and the keys, as in an ARIA combobox. */
import { Modal, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useHotkeys } from "@mantine/hooks";
import { Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { navigate } from "wouter/use-hash-location";
import { useRead } from "../api/hooks.ts";
import { useFocusReturned } from "../parts/Dialog.tsx";
import { KindIcon } from "../parts/names.tsx";
import { editorAt, keyOf } from "../screens/library/addresses.ts";
import { store } from "../store.ts";
import { useWords } from "../words/language.ts";
import { type Action, action, useCommands } from "./commands.tsx";
import classes from "./Palette.module.css";
import { SCREEN_NAMES, SCREENS } from "./screens.ts";
import { SHELL } from "./words.ts";

const MOST_ITEMS = 8;
const PAUSE_MS = 60;

export const isPaletteOpen = store(false);
const close = () => isPaletteOpen.set(false);

function useGroups(query: string): [title: string, actions: Action[]][] {
  const t = useWords(SHELL);
  const [text] = useDebouncedValue(query, PAUSE_MS);
  const found = useRead(
    "GET /api/items",
    { query: { text, limit: MOST_ITEMS } },
    { enabled: text !== "", keepsLast: true },
  );
  const typed = query.toLowerCase().split(/\s+/);
  const matching = (all: Action[]) =>
    all.filter(({ id, label }) => typed.every((word) => `${label} ${id}`.toLowerCase().includes(word)));
  const items = (query ? (found.data?.items ?? []) : []).map((item) => ({
    id: keyOf(item),
    label: item.name,
    note: item.description,
    icon: <KindIcon kind={item.kind} size={20} />,
    run: () => navigate(editorAt(item)),
  }));
  return [
    [
      t.goTo,
      matching(
        SCREEN_NAMES.map((name) => action(name, t.screens[name], SCREENS[name].icon, () => navigate(`/${name}`))),
      ),
    ],
    [t.commands, matching(useCommands())],
    [t.items, items],
  ];
}

// Not the component library's own palette: that one has no listbox for a screen reader, and loses its selection when
// results come late.
function Open() {
  const t = useWords(SHELL);
  useFocusReturned();
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState<string>();
  const groups = useGroups(query.trim()).filter(([, actions]) => actions.length > 0);
  const all = groups.flatMap(([, actions]) => actions);
  const at = Math.max(
    0,
    all.findIndex(({ id }) => id === chosen),
  );
  const run = (one: Action | undefined) => {
    if (one) close();
    one?.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    // Enter also ends the choice of a Chinese word.
    if (step === undefined || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (step === 0) return run(all[at]);
    const next = (at + step + all.length) % all.length;
    setChosen(all[next]?.id);
    document.getElementById(`palette-${next}`)?.scrollIntoView({ block: "nearest" });
  };
  return (
    <Modal
      opened
      onClose={close}
      withCloseButton={false}
      centered={false}
      padding={0}
      size="38rem"
      yOffset="14vh"
      attributes={{ content: { "aria-label": t.palette } }}
    >
      <TextInput
        autoFocus
        size="lg"
        variant="unstyled"
        classNames={{ input: classes.field }}
        leftSection={<Search size={18} />}
        placeholder={t.paletteHint}
        spellCheck={false}
        role="combobox"
        aria-label={t.palette}
        aria-controls="palette"
        aria-expanded={all.length > 0}
        aria-activedescendant={all.length > 0 ? `palette-${at}` : undefined}
        value={query}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setQuery(target.value);
          setChosen(undefined);
        }}
      />
      <div id="palette" role="listbox" aria-label={t.palette} className={classes.list} hidden={all.length === 0}>
        {groups.map(([title, actions]) => (
          <div key={title} role="group" aria-label={title}>
            <div aria-hidden className={classes.title}>
              {title}
            </div>
            {actions.map((one) => (
              <div
                key={one.id}
                id={`palette-${all.indexOf(one)}`}
                role="option"
                tabIndex={-1}
                aria-selected={one === all[at]}
                className={classes.option}
                onMouseMove={() => setChosen(one.id)}
                onClick={() => run(one)}
              >
                {one.icon}
                {one.label}
                <span className={classes.note}>{one.note}</span>
              </div>
            ))}
          </div>
        ))}
      </div>
      {all.length === 0 && (
        <Text component="output" display="block" size="sm" c="dimmed" ta="center" p="lg">
          {t.nothingFound}
        </Text>
      )}
    </Modal>
  );
}

export function Palette() {
  useHotkeys([["mod+K", () => isPaletteOpen.set(!isPaletteOpen.get())]], [], true);
  return isPaletteOpen.use() && <Open />;
}
