import { Button, Center, Code, Stack } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { KeyRound } from "lucide-react";
import { connection, project } from "../api/access.ts";
import { useRead } from "../api/hooks.ts";
import { useLiveUpdates } from "../api/live.ts";
import { Machine } from "../api/machine.ts";
import { Empty, Failure } from "../parts/states.tsx";
import { Unsaved } from "../screens/library/editor/Unsaved.tsx";
import { useWords } from "../words/language.ts";
import { Frame } from "./Frame.tsx";
import { SHELL } from "./words.ts";

function Locked() {
  const t = useWords(SHELL);
  return (
    <Stack component="main" h="100vh" align="center" justify="safe center" style={{ overflowY: "auto" }}>
      <Empty icon={KeyRound} color="brand" title={t.locked} about={t.lockedHint}>
        <Code fz="sm" px="sm" py={6}>
          loadout ui
        </Code>
      </Empty>
      <Unsaved />
    </Stack>
  );
}

function Connected() {
  const t = useWords(SHELL);
  const { data, error, refetch } = useRead("GET /api/machine", {}, { keepsLast: true });
  useLiveUpdates();
  if (data)
    return (
      <Machine value={data}>
        <Frame />
      </Machine>
    );
  return (
    <Center component="main" h="100vh" aria-busy={!error}>
      {error && (
        <Stack maw="32rem">
          <Failure error={error} onRetry={() => void refetch()} />
          {project.get() !== undefined && (
            <Button variant="default" onClick={() => project.set(undefined)}>
              {t.noProject}
            </Button>
          )}
        </Stack>
      )}
    </Center>
  );
}

export function App() {
  return (
    <>
      {connection.use() === "locked" ? <Locked /> : <Connected />}
      <Notifications limit={4} />
    </>
  );
}
