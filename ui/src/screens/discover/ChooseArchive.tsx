import { Button, FileButton } from "@mantine/core";
import { FileArchive } from "lucide-react";
import { useRef } from "react";
import { useAct } from "../../api/hooks.ts";
import { tellFailure } from "../../parts/notices.tsx";
import { useWords } from "../../words/language.ts";
import { DISCOVER } from "./words.ts";

/** In base64 it has to fit the daemon's limit for a request. */
const MOST_MB = 45;

export function ChooseArchive({ onKept }: { onKept: (source: string) => void }) {
  const t = useWords(DISCOVER);
  const reset = useRef<() => void>(null);
  const keep = useAct("POST /api/sources/archives", { topics: [], onDone: ({ source }) => onKept(source) });
  const send = (file: File | null) => {
    if (!file) return;
    reset.current?.();
    if (file.size > MOST_MB * 2 ** 20) return tellFailure({ message: t.archiveTooLarge(MOST_MB) });
    const reader = new FileReader();
    reader.addEventListener("load", () =>
      keep.mutate({ body: { name: file.name, base64: (reader.result as string).split(",")[1] ?? "" } }),
    );
    reader.addEventListener("error", () => tellFailure(reader.error!));
    reader.readAsDataURL(file);
  };
  return (
    <FileButton accept=".zip,.skill,.gz,.tgz,.tar" resetRef={reset} onChange={send}>
      {(props) => (
        <Button
          {...props}
          size="compact-sm"
          variant="light"
          loading={keep.isPending}
          leftSection={<FileArchive size={14} />}
        >
          {t.archive}
        </Button>
      )}
    </FileButton>
  );
}
