import { Badge, Button, Card, Select, Tabs, Text } from "@mantine/core";
import { useDebouncedValue, useHotkeys } from "@mantine/hooks";
import { useRef, useState } from "react";
import { ApiError, type Reply, type Scope } from "../../../api/client.ts";
import { queries, reading, useAct, useRead } from "../../../api/hooks.ts";
import { tellDone, tellFailure } from "../../../parts/notices.tsx";
import { Loaded } from "../../../parts/states.tsx";
import { useWords } from "../../../words/language.ts";
import { useSyncNow } from "../../sync/actions.ts";
import { ChangedOnDisk } from "./ChangedOnDisk.tsx";
import { Code, type CodeHandle } from "./Code.tsx";
import { Deliveries } from "./Deliveries.tsx";
import { drafts, setDraft, useDraftKey } from "./drafts.ts";
import classes from "./Editor.module.css";
import { Findings } from "./Findings.tsx";
import { Preview } from "./Preview.tsx";
import { EDITOR } from "./words.ts";

const PAUSE_MS = 300;

interface FilesProps {
  scope: Scope;
  /** From the hub's root, the main one first. */
  files: readonly string[];
  item?: string;
}

interface OpenProps extends FilesProps {
  file: string;
  stored: Reply<"GET /api/files/{name}">;
  onChoose: (file: string) => void;
}

function useSaving(scope: Scope, file: string) {
  const [t, sync, key] = [useWords(EDITOR), useSyncNow(), useDraftKey(scope, file)];
  const act = useAct("PUT /api/files/{name}", {
    showsFailure: true,
    onDone(saved, { body }) {
      queries.setQueryData(reading("GET /api/files/{name}", { name: file, scope }).queryKey, saved);
      const draft = drafts.get()[key];
      // What was typed while it was being saved stays a draft.
      setDraft(key, draft && draft.text !== body.text ? { ...draft, base: saved.hash } : undefined);
      tellDone(t.saved, sync.offer());
    },
  });
  const save = () => {
    const body = drafts.get()[key];
    // A 409 has the file read again, and that brings up the comparison.
    const onError = (error: Error) => void ((error instanceof ApiError && error.status === 409) || tellFailure(error));
    if (body && !act.isPending) act.mutate({ name: file, scope, body }, { onError });
  };
  return { save, isSaving: act.isPending };
}

function OpenFile({ scope, files, file, item, stored, onChoose }: OpenProps) {
  const t = useWords(EDITOR);
  const key = useDraftKey(scope, file);
  const draft = drafts.use((all) => all[key]);
  const text = draft?.text ?? stored.text;
  const [settled] = useDebouncedValue(text, PAUSE_MS);
  const tried = useRead(
    "POST /api/drafts",
    { scope, body: { file, text: settled, item } },
    { keepsLast: true, isFleeting: true },
  );
  const { save, isSaving } = useSaving(scope, file);
  const isOvertaken = draft !== undefined && draft.base !== stored.hash && !isSaving;
  const code = useRef<CodeHandle>(null);
  useHotkeys([["mod+S", save]], [], true);
  const edit = (typed: string) =>
    setDraft(key, typed === stored.text ? undefined : { text: typed, base: drafts.get()[key]?.base ?? stored.hash });
  const isMarkdown = /\.md$/i.test(file);
  const isTeams = file.startsWith(".team/");
  const losses = tried.data?.deliveries.reduce((sum, one) => sum + one.losses.length, 0) ?? 0;
  const folder = files.length > 1 ? (/^(?:skills\/[^/]+|\w+)\//.exec(files[0]!)?.[0] ?? "") : "";

  return (
    <>
      {isOvertaken && (
        <ChangedOnDisk
          file={file}
          onDisk={stored.text}
          yours={text}
          onTakeDisk={() => setDraft(key, undefined)}
          onKeepYours={() => setDraft(key, { text, base: stored.hash })}
        />
      )}
      <div className={classes.panes}>
        <Card padding={0}>
          <div className={classes.bar}>
            {files.length > 1 ? (
              <Select
                aria-label={t.file}
                size="xs"
                flex="0 1 16rem"
                searchable
                limit={200}
                allowDeselect={false}
                value={file}
                onChange={(value) => onChoose(value!)}
                data={files.map((value) => ({ value, label: value.replace(folder, "") }))}
              />
            ) : (
              <Text ff="monospace" size="xs" c="dimmed" truncate>
                {file}
              </Text>
            )}
            {draft && <Badge color="orange">{t.unsaved}</Badge>}
            <Button
              ml="auto"
              size="xs"
              flex="none"
              variant="subtle"
              color="gray"
              display={draft ? undefined : "none"}
              onClick={() => setDraft(key, undefined)}
            >
              {t.discard}
            </Button>
            <Button
              ml={draft ? 0 : "auto"}
              size="xs"
              flex="none"
              disabled={!draft || isOvertaken}
              loading={isSaving}
              onClick={save}
            >
              {t.save}
            </Button>
          </div>
          {isTeams && <div className={classes.note}>{t.teams.replace("ITEM", () => item ?? "ITEM")}</div>}
          {stored.hidden > 0 && <div className={classes.note}>{t.hidden(stored.hidden)}</div>}
          <Code
            ref={code}
            file={file}
            label={t.text(file)}
            entry={/\.ya?ml$/i.test(file) ? item?.replace(/^\w+\//, "") : undefined}
            text={text}
            isReadOnly={isTeams}
            findings={tried.data?.findings}
            onChange={edit}
          />
          <Findings file={file} from={tried} onLine={(line) => code.current?.goTo(line)} />
        </Card>
        {(isMarkdown || item !== undefined) && (
          <Card padding={0}>
            <Tabs defaultValue={isMarkdown ? "preview" : "tools"} keepMounted={false} className={classes.tabs}>
              <Tabs.List>
                {isMarkdown && <Tabs.Tab value="preview">{t.preview}</Tabs.Tab>}
                {item !== undefined && (
                  <Tabs.Tab value="tools" rightSection={losses > 0 && <Badge color="orange">{t.losses(losses)}</Badge>}>
                    {t.deliveries}
                  </Tabs.Tab>
                )}
              </Tabs.List>
              <Tabs.Panel value="preview" tabIndex={0}>
                <Preview text={settled} />
              </Tabs.Panel>
              <Tabs.Panel value="tools" tabIndex={0}>
                <Loaded from={tried}>{({ deliveries }) => <Deliveries deliveries={deliveries} />}</Loaded>
              </Tabs.Panel>
            </Tabs>
          </Card>
        )}
      </div>
    </>
  );
}

export function FileEditor(props: FilesProps) {
  const [chosen, setChosen] = useState<string>();
  const file = chosen ?? props.files[0] ?? "";
  const stored = useRead("GET /api/files/{name}", { name: file, scope: props.scope }, { topics: ["hub"] });
  const t = useWords(EDITOR);
  return (
    <>
      <Loaded from={stored}>
        {(data) => <OpenFile key={file} {...props} file={file} stored={data} onChoose={setChosen} />}
      </Loaded>
      {stored.error && !stored.data && chosen !== undefined && (
        <Button variant="default" style={{ alignSelf: "start" }} onClick={() => setChosen(undefined)}>
          {t.text(props.files[0]!)}
        </Button>
      )}
    </>
  );
}
