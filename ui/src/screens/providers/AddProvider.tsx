import { Box, Button, Group, NativeSelect, Text, TextInput, ThemeIcon, UnstyledButton } from "@mantine/core";
import { Plus, Search } from "lucide-react";
import { useRef, useState } from "react";
import type { Reply } from "../../api/client.ts";
import { useAct, useRead } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { tellDone } from "../../parts/notices.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Failure, Loaded } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { Initial } from "./Initial.tsx";
import { KeyInput } from "./KeyInput.tsx";
import { testNow } from "./probes.ts";
import classes from "./Providers.module.css";
import { FORMATS, PROVIDERS } from "./words.ts";

type Preset = Reply<"GET /api/provider-presets">["presets"][number];

const CUSTOM: Preset = { id: "", name: "", type: "openai-compatible", base_url: "" };

function Label({ name, about }: { name: string; about: string }) {
  return (
    <Box miw={0} flex={1}>
      <Text size="sm" fw={500} truncate>
        {name}
      </Text>
      <Text size="xs" c="dimmed" truncate>
        {about}
      </Text>
    </Box>
  );
}

function Presets({ onChoose, onClose }: { onChoose: (preset: Preset) => void; onClose: () => void }) {
  const t = useWords(PROVIDERS);
  const read = useRead("GET /api/provider-presets", {}, { topics: [] });
  const [search, setSearch] = useState("");
  const found = (read.data?.presets ?? []).filter(({ id, name, base_url }) =>
    `${id} ${name} ${base_url}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  return (
    <Dialog title={t.add} size="xl" onClose={onClose} onSubmit={() => onChoose(found[0] ?? CUSTOM)}>
      <TextInput
        data-autofocus
        aria-label={t.searchPresets}
        placeholder={t.searchPresets}
        leftSection={<Search size={16} />}
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <Loaded from={read}>
        {() => (
          <div className={classes.presets}>
            <UnstyledButton className={classes.preset} onClick={() => onChoose(CUSTOM)}>
              <ThemeIcon component="span" variant="light" color="gray" size={30}>
                <Plus size={16} />
              </ThemeIcon>
              <Label name={t.custom} about={t.customAbout} />
            </UnstyledButton>
            {found.map((preset) => (
              <UnstyledButton key={preset.id} className={classes.preset} onClick={() => onChoose(preset)}>
                <Initial name={preset.id} size={30} />
                <Label name={preset.name} about={preset.base_url.split("/")[2]!} />
              </UnstyledButton>
            ))}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

interface AddProps {
  onAdded: () => void;
  onClose: () => void;
}

function Details({ preset, onBack, onAdded, onClose }: AddProps & { preset: Preset; onBack: () => void }) {
  const t = useWords(PROVIDERS);
  const [typed, setTyped] = useState({ name: preset.id, base_url: preset.base_url, type: preset.type });
  const key = useRef<HTMLInputElement>(null);
  const add = useAct("POST /api/providers", {
    showsFailure: true,
    onDone({ added: [added] }) {
      if (!added) return;
      tellDone(t.added(added.name));
      testNow(added.name);
      onAdded();
      onClose();
    },
  });
  const bound = (field: keyof typeof typed) => ({
    value: typed[field],
    onChange: ({ target }: { target: { value: string } }) => setTyped({ ...typed, [field]: target.value }),
  });
  const [name, base_url] = [typed.name.trim(), typed.base_url.trim()];
  const blank = /(?<!\$)\{\w+\}/.exec(base_url)?.[0];
  function submit() {
    const from = preset.id ? { preset: preset.id } : { type: typed.type };
    add.mutate({ body: { name, base_url, ...from, api_key: key.current!.value.trim() || undefined } });
  }
  // A vendor's variable is not used for another address.
  const variable = base_url === preset.base_url && preset.variable;
  return (
    <Dialog
      title={t.add}
      onClose={onClose}
      onSubmit={submit}
      submit={{ label: t.addIt, loading: add.isPending, disabled: !name || !base_url || blank !== undefined }}
    >
      <Group gap="sm" wrap="nowrap">
        <Initial name={preset.id || t.custom} />
        <Label name={preset.name || t.custom} about={FORMATS[typed.type]} />
        <Button size="compact-sm" variant="subtle" onClick={onBack}>
          {t.otherPreset}
        </Button>
      </Group>
      <TextInput {...bound("name")} label={t.name} spellCheck={false} data-autofocus={!preset.id || undefined} />
      <TextInput
        {...bound("base_url")}
        label={t.address}
        description={blank && t.fillIn(blank)}
        placeholder="https://api.example.com/v1"
        spellCheck={false}
      />
      {!preset.id && (
        <NativeSelect
          {...bound("type")}
          label={t.format}
          data={Object.entries(FORMATS).map(([value, label]) => ({ value, label }))}
        />
      )}
      <KeyInput ref={key} about={variable ? t.keyOrVariable(variable) : t.keyAbout} />
      {add.error && <Failure error={add.error} />}
      {add.data && <Problems of={add.data} />}
    </Dialog>
  );
}

export function AddProvider(props: AddProps) {
  const [preset, setPreset] = useState<Preset>();
  if (!preset) return <Presets onChoose={setPreset} onClose={props.onClose} />;
  return <Details {...props} preset={preset} onBack={() => setPreset(undefined)} />;
}
