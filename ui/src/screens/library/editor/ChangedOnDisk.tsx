import { Alert, Button, Group } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Dialog } from "../../../parts/Dialog.tsx";
import { Diff } from "../../../parts/Diff.tsx";
import { useWords } from "../../../words/language.ts";
import { EDITOR } from "./words.ts";

interface ChangedProps {
  file: string;
  onDisk: string;
  yours: string;
  onTakeDisk: () => void;
  /** The next save then replaces exactly the text that was shown. */
  onKeepYours: () => void;
}

export function ChangedOnDisk({ file, onDisk, yours, onTakeDisk, onKeepYours }: ChangedProps) {
  const t = useWords(EDITOR);
  const [isComparing, setComparing] = useState(false);
  return (
    <Alert color="orange" icon={<TriangleAlert size={18} />} title={t.changed} py="sm" flex="none">
      <Group justify="space-between" gap="xs">
        {t.changedHint}
        <Button size="xs" variant="default" onClick={() => setComparing(true)}>
          {t.compare}
        </Button>
      </Group>
      {isComparing && (
        <Dialog
          title={t.changed}
          size="64rem"
          onClose={() => setComparing(false)}
          actions={
            <>
              <Button variant="default" onClick={onTakeDisk}>
                {t.takeDisk}
              </Button>
              <Button onClick={onKeepYours}>{t.keepYours}</Button>
            </>
          }
        >
          <Diff of={{ from: file, to: file, before: onDisk, after: yours }} sides={[t.onDisk, t.yours]} />
        </Dialog>
      )}
    </Alert>
  );
}
