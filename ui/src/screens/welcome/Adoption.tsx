import { Alert, Button, Card, Checkbox, Group, Text } from "@mantine/core";
import { CircleCheck, Import } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { useAct, useRead } from "../../api/hooks.ts";
import { useMachine } from "../../api/machine.ts";
import { tellOutcome } from "../../parts/notices.tsx";
import { Section } from "../../parts/Page.tsx";
import { Empty, Loaded, Loading } from "../../parts/states.tsx";
import { useWords } from "../../words/language.ts";
import { undoOffer } from "../sync/actions.ts";
import { HubAsides, HubPreview, type Preview } from "./HubPreview.tsx";
import type { Picked } from "./Versions.tsx";
import { WELCOME } from "./words.ts";

/** Where there is nothing to adopt. */
export function WayOn() {
  const t = useWords(WELCOME);
  const { hubs } = useMachine();
  const [, navigate] = useLocation();
  const init = useAct("POST /api/init", {
    onDone: (reply) => tellOutcome(reply, t.started, undoOffer(reply.run)) && navigate("~/library"),
  });
  return hubs.some(({ exists }) => exists) ? (
    <Button component={Link} href="~/library" variant="default">
      {t.toLibrary}
    </Button>
  ) : (
    <Button loading={init.isPending} onClick={() => init.mutate({ scope: hubs[0]!.scope })}>
      {t.startEmpty}
    </Button>
  );
}

function Adopted({ count }: { count: number }) {
  const t = useWords(WELCOME);
  return (
    <Alert color="green" radius="lg" icon={<CircleCheck size={18} />} title={t.adopted(count)} flex="none">
      <Text size="sm">{t.adoptedAbout}</Text>
      <Group gap="xs" mt="sm">
        <Button component={Link} href="~/sync">
          {t.toSync}
        </Button>
        <Button component={Link} href="~/library" variant="default">
          {t.toLibrary}
        </Button>
      </Group>
    </Alert>
  );
}

const sizeOf = ({ adopted, conflicts }: Preview) => adopted.length + conflicts.length;

export function Adoption({ whenEmpty }: { whenEmpty?: ReactNode }) {
  const t = useWords(WELCOME);
  const machine = useMachine();
  const preview = useRead("GET /api/adopt", {});
  const [picks, setPicks] = useState<Picked[]>([]);
  const [wantsProject, setWantsProject] = useState(false);
  const adopt = useAct("POST /api/adopt", {
    onDone: ({ errors, adopted, run }) => tellOutcome({ errors }, t.adopted(adopted.length), undoOffer(run)),
  });
  const latest = useRead("GET /api/history", { query: { limit: 1 } }).data?.runs[0];
  const isJustAdopted = latest !== undefined && latest.id === adopt.data?.run;
  const isOutdated = adopt.isSuccess && preview.isFetching && preview.dataUpdatedAt < adopt.submittedAt;

  function show(hubs: readonly Preview[]) {
    const offered = hubs.filter((hub) => sizeOf(hub) > 0);
    if (offered.length === 0) {
      const nothingNew = (
        <Empty icon={CircleCheck} color="green" title={t.nothingNew} about={t.nothingNewAbout}>
          <WayOn />
        </Empty>
      );
      return (
        <>
          {!isJustAdopted && (whenEmpty ?? <Card>{nothingNew}</Card>)}
          {hubs.map((hub) => (
            <HubAsides key={hub.scope} hub={hub} />
          ))}
        </>
      );
    }
    // Making a hub puts a folder in somebody's repository, so that is asked for.
    const isOptional = (hub: Preview) =>
      offered.length > 1 &&
      hub.scope === "project" &&
      !machine.hubs.some(({ dir, exists }) => exists && dir === hub.dir);
    const optional = offered.find(isOptional);
    const chosen = offered.filter((hub) => hub !== optional || wantsProject);
    const choices = chosen.flatMap(({ conflicts }) => conflicts);
    const standing = picks.filter((pick) =>
      choices.some(({ item, choices: copies }) => item === pick.item && copies?.some(({ path }) => path === pick.path)),
    );
    const count = chosen.reduce((sum, { adopted }) => sum + adopted.length, standing.length);
    const button = (
      <Button
        variant={isJustAdopted ? "default" : "filled"}
        leftSection={<Import size={16} />}
        disabled={count === 0}
        loading={adopt.isPending}
        onClick={() =>
          adopt.mutate({ body: { hubs: chosen.map(({ scope, id }) => ({ scope, id })), picks: standing } })
        }
      >
        {t.adopt(count)}
      </Button>
    );
    return (
      <Section title={t.preview} about={t.previewAbout} actions={button}>
        {optional && (
          <Checkbox
            label={t.withProject(sizeOf(optional))}
            description={t.withProjectAbout}
            checked={wantsProject}
            onChange={({ target }) => setWantsProject(target.checked)}
          />
        )}
        {chosen.map((hub) => (
          <HubPreview key={hub.scope} hub={hub} picks={picks} onPicks={setPicks} />
        ))}
      </Section>
    );
  }

  return (
    <>
      {isJustAdopted && <Adopted count={adopt.data!.adopted.length} />}
      {isOutdated ? <Loading /> : <Loaded from={preview}>{({ hubs }) => show(hubs)}</Loaded>}
    </>
  );
}
