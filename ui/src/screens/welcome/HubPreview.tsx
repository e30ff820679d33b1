import { Box, Code, Group, Stack, Table, Text, Title } from "@mantine/core";
import { Info, KeyRound, type LucideIcon, SkipForward } from "lucide-react";
import type { ReactNode } from "react";
import type { Reply } from "../../api/client.ts";
import { useShortened } from "../../api/machine.ts";
import { Fold } from "../../parts/Fold.tsx";
import { ItemName, Path, ToolNames } from "../../parts/names.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Sentence } from "../../parts/Sentence.tsx";
import { useSome } from "../../parts/Some.tsx";
import { useWords } from "../../words/language.ts";
import { type Picking, Versions } from "./Versions.tsx";
import { WELCOME } from "./words.ts";

export type Preview = Reply<"GET /api/adopt">["hubs"][number];

function Aside({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  const heading = (
    <>
      <Icon size={15} />
      {title}
    </>
  );
  return <Fold heading={heading}>{children}</Fold>;
}

function Reasons({ of }: { of: readonly { item?: string; path?: string; message: string }[] }) {
  const shortened = useShortened();
  const [shown, more] = useSome(of, 10);
  return (
    <>
      {shown.map(({ item, path, message }, at) => (
        <div key={at}>
          <Group gap="sm">
            {item && <ItemName item={item} />}
            {path && <Path path={path} />}
          </Group>
          <Sentence text={shortened(message)} />
        </div>
      ))}
      {more}
    </>
  );
}

/** What else there is to know of an adoption. */
export function HubAsides({ hub: { secrets, skipped, warnings, errors } }: { hub: Preview }) {
  const t = useWords(WELCOME);
  return (
    <>
      <Problems of={{ errors }} />
      {secrets.length + skipped.length + warnings.length > 0 && (
        <Box px={6} bd="1px solid var(--line)" bdrs="md" bg="var(--panel)">
          {secrets.length > 0 && (
            <Aside icon={KeyRound} title={t.secrets(secrets.length)}>
              <Text size="sm">{t.secretsAbout}</Text>
              <Group gap={6}>
                {secrets.map((name) => (
                  <Code key={name}>{name}</Code>
                ))}
              </Group>
            </Aside>
          )}
          {skipped.length > 0 && (
            <Aside icon={SkipForward} title={t.skipped(skipped.length)}>
              <Reasons of={skipped.map((one) => ({ ...one, message: one.reason }))} />
            </Aside>
          )}
          {warnings.length > 0 && (
            <Aside icon={Info} title={t.notes(warnings.length)}>
              <Reasons of={warnings} />
            </Aside>
          )}
        </Box>
      )}
    </>
  );
}

export function HubPreview({ hub, ...picking }: { hub: Preview } & Picking) {
  const t = useWords(WELCOME);
  const [shown, more] = useSome(hub.adopted, 12);
  const [conflicts, moreConflicts] = useSome(hub.conflicts, 5);
  return (
    <Stack gap="xs">
      <Group gap="xs" align="baseline">
        <Title order={3}>{t.hubs[hub.scope]}</Title>
        <Path path={hub.dir} />
      </Group>
      {conflicts.map((conflict) => (
        <Versions key={conflict.item + conflict.path} conflict={conflict} {...picking} />
      ))}
      {moreConflicts}
      <Table layout="fixed" verticalSpacing={6} aria-label={t.hubs[hub.scope]}>
        <Table.Tbody>
          {shown.map(({ item, action, from, sources }) => (
            <Table.Tr key={item}>
              <Table.Td w="32%" pl={0}>
                <ItemName item={item} />
              </Table.Td>
              <Table.Td>
                <ToolNames ids={from} most={3} />
              </Table.Td>
              <Table.Td w="26%" ta="right" c="dimmed" pr={0}>
                {action === "update" ? t.edited : sources.length > 1 && t.merged(sources.length)}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {more}
      <HubAsides hub={hub} />
    </Stack>
  );
}
