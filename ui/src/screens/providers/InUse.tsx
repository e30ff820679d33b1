import { ActionIcon, Button, Text, Tooltip } from "@mantine/core";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import type { Body, Reply } from "../../api/client.ts";
import { useAct } from "../../api/hooks.ts";
import { useToolName } from "../../api/machine.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { ToolNames } from "../../parts/names.tsx";
import { tellDone } from "../../parts/notices.tsx";
import { Section } from "../../parts/Page.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Failure } from "../../parts/states.tsx";
import { COMMON } from "../../words/common.ts";
import { useWords } from "../../words/language.ts";
import { useSyncNow } from "../sync/actions.ts";
import { faultsOf, Routes, type Routing } from "./Routes.tsx";
import type { Wish } from "./SwitchModel.tsx";
import { PROVIDERS } from "./words.ts";

function GoBack({ targets, onClose }: { targets?: string[]; onClose: () => void }) {
  const t = useWords(PROVIDERS);
  const { mutate, data, error, isPending } = useAct("POST /api/model/reset", {
    showsFailure: true,
    onDone(reply) {
      if (faultsOf(reply).length > 0) return;
      tellDone(t.wentBack);
      onClose();
    },
  });
  const action = (label: string, body: Body<"POST /api/model/reset">, variant?: string) => (
    <Button variant={variant} loading={isPending} onClick={() => mutate({ body: { targets, ...body } })}>
      {label}
    </Button>
  );
  const isUnclear = data !== undefined && data.conflicts.length > 0;
  return (
    <Dialog
      title={t.backTitle}
      size={isUnclear ? "lg" : undefined}
      onClose={onClose}
      actions={
        isUnclear ? (
          <>
            {action(t.dropEdits, { force: data.seen }, "default")}
            {action(t.keepEdits, { keep: true })}
          </>
        ) : (
          action(t.goBack, {})
        )
      }
    >
      {targets && <ToolNames ids={targets} />}
      <Text size="sm">{isUnclear ? t.edited : t.backAbout}</Text>
      {data && <Problems of={{ errors: faultsOf(data) }} />}
      {error && <Failure error={error} />}
    </Dialog>
  );
}

interface InUseProps {
  found: Reply<"GET /api/model">;
  canSwitch: boolean;
  onSwitch: (wish: Wish) => void;
}

export function InUse({ found, canSwitch, onSwitch }: InUseProps) {
  const [t, common, nameOf, sync] = [useWords(PROVIDERS), useWords(COMMON), useToolName(), useSyncNow()];
  const [back, setBack] = useState<{ targets?: string[] }>();
  const { model, routes } = found;
  const isSwitched = model !== undefined || routes.some((one) => one.model) || found.conflicts.length > 0;
  const small = { size: "xs", variant: "default" };
  const actionsFor = ({ target, route, model: own }: Routing) =>
    canSwitch &&
    (route !== "none" || own) && (
      <>
        {own && (
          <Tooltip label={t.backFor(nameOf(target))}>
            <ActionIcon
              variant="subtle"
              color="gray"
              aria-label={t.backFor(nameOf(target))}
              style={{ verticalAlign: "middle" }}
              onClick={() => setBack({ targets: [target] })}
            >
              <Undo2 size={15} />
            </ActionIcon>
          </Tooltip>
        )}
        <Button
          size="compact-sm"
          variant="subtle"
          aria-label={t.changeFor(nameOf(target))}
          style={{ verticalAlign: "middle" }}
          onClick={() => onSwitch({ model: "", targets: [target] })}
        >
          {t.change}
        </Button>
      </>
    );
  return (
    <Section
      title={model ? t.modelInUse(model) : t.inUse}
      about={!model && (isSwitched ? t.mixed : t.ownProviders)}
      actions={
        <>
          {routes.some(({ pending }) => pending) && (
            <Button size="xs" loading={sync.isPending} onClick={() => sync.run({ items: ["model"] })}>
              {common.syncNow}
            </Button>
          )}
          {isSwitched && (
            <Button {...small} onClick={() => setBack({})}>
              {t.back}
            </Button>
          )}
          {canSwitch && (
            <Button {...small} onClick={() => onSwitch({ model: "" })}>
              {t.switchModel}
            </Button>
          )}
        </>
      }
    >
      <Problems of={{ errors: faultsOf(found) }} />
      {routes.length === 0 ? (
        <Text size="sm" c="dimmed">
          {t.noTools}
        </Text>
      ) : (
        <Routes routes={routes} actionsFor={actionsFor} />
      )}
      {back && <GoBack {...back} onClose={() => setBack(undefined)} />}
    </Section>
  );
}
