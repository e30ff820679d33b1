import { ActionIcon, Badge, Button, Group } from "@mantine/core";
import { ArrowLeft, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-hash-location";
import { useRead } from "../../../api/hooks.ts";
import { isKind, KindIcon } from "../../../parts/names.tsx";
import { Page } from "../../../parts/Page.tsx";
import { Loaded } from "../../../parts/states.tsx";
import { COMMON } from "../../../words/common.ts";
import { useWords } from "../../../words/language.ts";
import { idOf, type Subject } from "../addresses.ts";
import { Remove } from "../Remove.tsx";
import { FileEditor } from "./FileEditor.tsx";
import { EDITOR } from "./words.ts";

function Frame({
  subject: { kind, name, scope },
  actions,
  children,
}: {
  subject: Subject;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const [t, common] = [useWords(EDITOR), useWords(COMMON)];
  return (
    <Page
      fills
      title={name}
      actions={actions}
      about={
        <Group gap={6}>
          {isKind(kind) ? common.kind[kind] : t.file}
          <Badge color="gray">{common.scopes[scope]}</Badge>
        </Group>
      }
      lead={
        <>
          <ActionIcon
            component="a"
            href="#/library"
            variant="subtle"
            color="gray"
            size="lg"
            aria-label={t.back}
            title={t.back}
          >
            <ArrowLeft size={18} />
          </ActionIcon>
          <KindIcon kind={kind} size={40} />
        </>
      }
    >
      {children}
    </Page>
  );
}

function ItemEditor({ subject }: { subject: Subject }) {
  const t = useWords(EDITOR);
  const item = useRead("GET /api/items/{id}", { name: idOf(subject), scope: subject.scope }, { topics: ["hub"] });
  const [isRemoving, setRemoving] = useState(false);
  const remove = (
    <Button
      variant="default"
      leftSection={<Trash2 size={16} />}
      disabled={!item.data}
      onClick={() => setRemoving(true)}
    >
      {t.remove}
    </Button>
  );
  return (
    <Frame subject={subject} actions={item.data?.item.team ? undefined : remove}>
      <Loaded from={item}>
        {({ files }) => <FileEditor scope={subject.scope} files={files} item={idOf(subject)} />}
      </Loaded>
      {isRemoving && (
        <Remove items={[subject]} onClose={() => setRemoving(false)} onDone={() => navigate("/library")} />
      )}
    </Frame>
  );
}

export default function Editor({ subject }: { subject: Subject }) {
  if (subject.kind !== "file") return <ItemEditor subject={subject} />;
  return (
    <Frame subject={subject}>
      <FileEditor
        scope={subject.scope}
        files={[subject.name]}
        item={subject.name === "permissions.yaml" ? "permissions" : undefined}
      />
    </Frame>
  );
}
