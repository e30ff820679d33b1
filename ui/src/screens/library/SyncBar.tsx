import { Button, Loader, Text } from "@mantine/core";
import { CircleCheck, RefreshCw, TriangleAlert } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { useAfterPaint } from "../../after.ts";
import { useRead } from "../../api/hooks.ts";
import { COMMON } from "../../words/common.ts";
import { useWords } from "../../words/language.ts";
import { useSyncNow } from "../sync/actions.ts";
import classes from "./Shelf.module.css";
import { LIBRARY } from "./words.ts";

const Pending = memo(function Pending() {
  const [t, common] = [useWords(LIBRARY), useWords(COMMON)];
  const { data: plan, error } = useRead("GET /api/sync", {}, { enabled: useAfterPaint() });
  const sync = useSyncNow();
  if (!plan && !error) return <Loader size={14} color="gray" aria-busy />;
  if (plan?.hasHub === false) return null;
  const changes = plan?.changes.length ?? 0;
  const troubles = plan ? plan.conflicts.length + plan.errors.length : 1;
  return (
    <>
      {changes + troubles === 0 && <CircleCheck size={16} color="var(--mantine-color-green-text)" />}
      {troubles > 0 && <TriangleAlert size={16} color="var(--mantine-color-orange-text)" />}
      <Text component="output" size="sm" c={changes + troubles === 0 ? "dimmed" : undefined}>
        {[changes > 0 && t.pending(changes), troubles > 0 && t.troubles(troubles)].filter(Boolean).join(" · ") ||
          t.inSync}
      </Text>
      {changes + troubles > 0 && (
        <Button component={Link} href="~/sync" size="xs" variant="default">
          {t.review}
        </Button>
      )}
      {changes > 0 && (
        <Button size="xs" leftSection={<RefreshCw size={14} />} loading={sync.isPending} onClick={() => sync.run()}>
          {common.syncNow}
        </Button>
      )}
    </>
  );
});

/** A switch changes the hub alone, so the way to the tools stays in sight. */
export function SyncBar({ total }: { total: number }) {
  const t = useWords(LIBRARY);
  return (
    <div className={classes.foot}>
      <Text component="output" size="sm" c="dimmed" flex={1}>
        {t.count(total)}
      </Text>
      <Pending />
    </div>
  );
}
