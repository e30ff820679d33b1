import { NativeSelect, SegmentedControl, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Scope } from "../../api/client.ts";
import { useAct } from "../../api/hooks.ts";
import { useMachine } from "../../api/machine.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { tellDone } from "../../parts/notices.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Failure } from "../../parts/states.tsx";
import { COMMON } from "../../words/common.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import { useSyncNow } from "../sync/actions.ts";
import { MCP } from "./words.ts";

const FORMS = ["command", "url", "json"] as const;
const EXAMPLES = {
  command: "npx -y @modelcontextprotocol/server-filesystem .",
  url: "https://mcp.example.com/mcp",
  json: '{ "mcpServers": { … } }',
  env: "API_KEY=…",
  header: "Authorization: Bearer …",
};

export function AddServer({ onAdded, onClose }: { onAdded: (name: string) => void; onClose: () => void }) {
  const [t, common, format, sync] = [useWords(MCP), useWords(COMMON), useFormat(), useSyncNow()];
  const { project, isFixed } = useMachine();
  const [form, setForm] = useState<(typeof FORMS)[number]>("command");
  const [typed, setTyped] = useState({ name: "", command: "", url: "", json: "", env: "", header: "" });
  const [scope, setScope] = useState<Scope>("user");
  const add = useAct("POST /api/mcp/servers", {
    showsFailure: true,
    onDone({ added, errors, warnings }) {
      if (!added[0]) return;

      tellDone(t.added(format.list(added.map(({ name }) => name))), sync.offer(added.map(({ item }) => item)));
      onAdded(added[0].name);
      if (errors.length + warnings.length === 0) onClose();
    },
  });
  if (add.data?.added.length)
    return (
      <Dialog title={t.add} size="lg" onClose={onClose}>
        <Problems of={add.data} />
      </Dialog>
    );

  const bound = (key: keyof typeof typed) => ({
    value: typed[key],
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => setTyped({ ...typed, [key]: target.value }),
  });
  const extra = form === "url" ? "header" : "env";
  function submit() {
    const lines = form === "json" ? [] : typed[extra].split("\n").flatMap((line) => line.trim() || []);
    const body = { name: typed.name.trim() || undefined, [form]: typed[form].trim() };
    add.mutate({ scope: isFixed ? undefined : scope, body: lines.length > 0 ? { ...body, [extra]: lines } : body });
  }
  const source = { ...bound(form), label: t.sources[form], placeholder: EXAMPLES[form], "data-autofocus": true };
  return (
    <Dialog
      title={t.add}
      size="lg"
      onClose={onClose}
      onSubmit={submit}
      submit={{ label: t.addIt, loading: add.isPending, disabled: !typed[form].trim() }}
    >
      <SegmentedControl
        aria-label={t.form}
        value={form}
        onChange={setForm}
        data={FORMS.map((value) => ({ value, label: t.forms[value] }))}
      />
      {form === "json" ? (
        <Textarea {...source} autosize minRows={6} maxRows={14} />
      ) : (
        <>
          <TextInput {...source} />
          <Textarea
            {...bound(extra)}
            label={t.extras[form]}
            description={t.extrasAbout}
            placeholder={EXAMPLES[extra]}
            autosize
            minRows={2}
          />
        </>
      )}
      <TextInput {...bound("name")} label={t.name} description={t.nameAbout} />
      {project && !isFixed && (
        <NativeSelect
          label={t.hub}
          value={scope}
          onChange={({ target }) => setScope(target.value as Scope)}
          data={Object.entries(common.scopes).map(([value, label]) => ({ value, label }))}
        />
      )}
      {add.error && <Failure error={add.error} />}
      {add.data && <Problems of={add.data} />}
    </Dialog>
  );
}
