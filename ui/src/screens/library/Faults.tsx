import { Alert, Anchor, Group, Stack } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { Reply } from "../../api/client.ts";
import { useMachine, useShortened } from "../../api/machine.ts";
import { Path } from "../../parts/names.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { useWords } from "../../words/language.ts";
import { editorAt } from "./addresses.ts";
import { LIBRARY } from "./words.ts";

type Problem = Reply<"GET /api/tags">["errors"][number];

function Fault({ path = "", line, message }: Problem) {
  const [t, shortened] = [useWords(LIBRARY), useShortened()];
  const hub = useMachine().hubs.findLast(({ dir }) => path.startsWith(dir) && /\.\w+$/.test(path.slice(dir.length)));
  const name = path.slice((hub?.dir.length ?? 0) + 1).replaceAll("\\", "/");
  return (
    <Group gap="xs" align="baseline">
      <Path path={path} line={line} />
      <Sentence text={shortened(message)} />
      {hub && (
        <Anchor size="sm" fw={500} href={`#${editorAt({ scope: hub.scope, kind: "file", name })}`}>
          {t.mend}
        </Anchor>
      )}
    </Group>
  );
}

/** What in the hubs cannot be read, each with the way to its file. */
export function Faults({ errors }: { errors: readonly Problem[] }) {
  const t = useWords(LIBRARY);
  const distinct = [...new Map(errors.map((error) => [`${error.path} ${error.message}`, error])).values()];
  const [shown, more] = useSome(distinct, 1);
  if (distinct.length === 0) return null;
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} title={t.faults(distinct.length)} py="sm" flex="none">
      <Stack gap={4} mah="9rem" style={{ overflowY: "auto" }}>
        {shown.map((error, at) => (
          <Fault key={at} {...error} />
        ))}
        {more}
      </Stack>
    </Alert>
  );
}
