import { MultiSelect, Text } from "@mantine/core";
import { useState } from "react";
import type { Scope } from "../../api/client.ts";
import { useAct } from "../../api/hooks.ts";
import { useMachine } from "../../api/machine.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { useWords } from "../../words/language.ts";
import { ScopeChoice } from "./ScopeChoice.tsx";
import { LIBRARY } from "./words.ts";

/** `current` is by scope. */
export function Targets({ current, onClose }: { current: Record<string, readonly string[]>; onClose: () => void }) {
  const t = useWords(LIBRARY);
  const { tools } = useMachine();
  const scopes = Object.keys(current) as Scope[];
  const [scope, setScope] = useState(scopes[0] ?? "user");
  const [chosen, setChosen] = useState<string[]>();
  const targets = chosen ?? [...(current[scope] ?? [])];
  const save = useAct("PUT /api/targets", { onDone: (reply) => void (tellOutcome(reply) && onClose()) });
  const group = (label: string, isFound: boolean) => ({
    group: label,
    items: tools.filter(({ detected }) => detected === isFound).map(({ id, name }) => ({ value: id, label: name })),
  });
  return (
    <Dialog
      title={t.toolsTitle}
      size="lg"
      onClose={onClose}
      onSubmit={() => save.mutate({ scope, body: { targets } })}
      submit={{ label: t.save, loading: save.isPending, disabled: !chosen?.length }}
    >
      <ScopeChoice
        among={scopes}
        value={scope}
        onChange={(other) => {
          setScope(other);
          setChosen(undefined);
        }}
      />
      <MultiSelect
        label={t.tools}
        placeholder={t.addTool}
        searchable
        hidePickedOptions
        value={targets}
        onChange={setChosen}
        data={[group(t.found, true), group(t.notFound, false)]}
      />
      <Text size="sm" c="dimmed">
        {t.toolsHint}
      </Text>
    </Dialog>
  );
}
