import { Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { navigate } from "wouter/use-hash-location";
import type { AnyKind } from "../../../../src/hub/items.ts";
import { useAct } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { KindIcon, KINDS } from "../../parts/names.tsx";
import { tellOutcome } from "../../parts/notices.tsx";
import { Failure } from "../../parts/states.tsx";
import { COMMON } from "../../words/common.ts";
import { useWords } from "../../words/language.ts";
import { editorAt } from "./addresses.ts";
import { filters } from "./filters.ts";
import { ScopeChoice, useScopes } from "./ScopeChoice.tsx";
import { LIBRARY } from "./words.ts";

export function NewItem({ onClose }: { onClose: () => void }) {
  const [t, common, scopes] = [useWords(LIBRARY), useWords(COMMON), useScopes()];
  const [scope, setScope] = useState(filters.get().scope ?? scopes[0]!);
  const [kind, setKind] = useState<AnyKind>(filters.get().kind ?? "skill");
  const [name, setName] = useState("");
  const [description, setDescription] = useState("");
  const [callable, setCallable] = useState<"python" | "node" | "none">("none");
  const make = useAct("POST /api/items", {
    showsFailure: true,
    onDone(reply, { body }) {
      if (!tellOutcome(reply)) return;
      onClose();
      navigate(editorAt({ ...body, scope: reply.scope }));
    },
  });
  const body = {
    kind,
    name: name.trim(),
    description: description.trim() || undefined,
    callable: kind === "skill" && callable !== "none" ? callable : undefined,
  };
  return (
    <Dialog
      title={t.newItem}
      onClose={onClose}
      onSubmit={() => make.mutate({ scope, body })}
      submit={{ label: t.create, loading: make.isPending, disabled: !body.name }}
    >
      <Select
        label={t.kind}
        allowDeselect={false}
        maxDropdownHeight={320}
        leftSection={<KindIcon kind={kind} size={20} />}
        value={kind}
        onChange={(value) => setKind(value as AnyKind)}
        data={(Object.keys(KINDS) as AnyKind[]).map((value) => ({ value, label: common.kind[value] }))}
      />
      <TextInput
        data-autofocus
        label={t.name}
        description={t.nameHint}
        spellCheck={false}
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <TextInput
        label={t.description}
        description={t.descriptionHint}
        value={description}
        onChange={({ target }) => setDescription(target.value)}
      />
      {kind === "skill" && (
        <Select
          label={t.code}
          allowDeselect={false}
          value={callable}
          onChange={(value) => setCallable(value as typeof callable)}
          data={Object.entries(t.codes).map(([value, label]) => ({ value, label }))}
        />
      )}
      <ScopeChoice among={scopes} value={scope} onChange={setScope} />
      {make.error && <Failure error={make.error} />}
    </Dialog>
  );
}
