import { Button, Stack, Text } from "@mantine/core";
import { useAct } from "../../api/hooks.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { ItemName } from "../../parts/names.tsx";
import { tellAttention, tellOutcome } from "../../parts/notices.tsx";
import { useSome } from "../../parts/Some.tsx";
import { coreWords } from "../../words/core.ts";
import { useWords } from "../../words/language.ts";
import { undoOffer } from "../sync/actions.ts";
import { idOf, keyOf, type Subject } from "./addresses.ts";
import { byScope } from "./switching.ts";
import { LIBRARY } from "./words.ts";

export function Remove({ items, onClose, onDone }: { items: Subject[]; onClose: () => void; onDone: () => void }) {
  const t = useWords(LIBRARY);
  const [shown, more] = useSome(items, 6);
  const remove = useAct("POST /api/removals", {
    onDone(reply) {
      tellOutcome(reply, t.removed(reply.removed.length), undoOffer(reply.run));
      for (const { message } of reply.warnings.slice(0, 2)) tellAttention(coreWords(message));
    },
  });
  const removeAll = async () => {
    for (const { scope, items: ids } of byScope(items)) await remove.mutateAsync({ scope, body: { items: ids } });
    onDone();
  };
  return (
    <Dialog
      title={t.removeTitle(items.length)}
      onClose={onClose}
      actions={
        <Button color="red" loading={remove.isPending} onClick={() => void removeAll().catch(onClose)}>
          {t.remove}
        </Button>
      }
    >
      <Stack gap={6} mah="16rem" style={{ overflowY: "auto" }}>
        {shown.map((item) => (
          <ItemName key={keyOf(item)} item={idOf(item)} />
        ))}
        {more}
      </Stack>
      <Text size="sm" c="dimmed">
        {t.removeHint}
      </Text>
    </Dialog>
  );
}
