import { Table, Text, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";
import type { Reply } from "../../api/client.ts";
import { useToolName } from "../../api/machine.ts";
import { Status } from "../../parts/Status.tsx";
import { useCoreWords } from "../../words/core.ts";
import { useWords } from "../../words/language.ts";
import { PROVIDERS } from "./words.ts";

export type Routing = Reply<"PUT /api/model">["routes"][number] & { pending?: boolean };

const TONES = { direct: "good", proxy: "good", own: "unknown", none: "warning" } as const;

function Reason({ text }: { text: string }) {
  const { text: said, lang } = useCoreWords()(text);
  return <span lang={lang}>{lang ? `${said[0]!.toUpperCase()}${said.slice(1)}. ` : `${said}。`}</span>;
}

/** How each tool reaches its model. */
export function Routes({
  routes,
  actionsFor,
}: {
  routes: readonly Routing[];
  actionsFor?: (one: Routing) => ReactNode;
}) {
  const [t, nameOf] = [useWords(PROVIDERS), useToolName()];
  return (
    <Table verticalSpacing={7}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th pl={0}>{t.tool}</Table.Th>
          <Table.Th>{t.model}</Table.Th>
          <Table.Th>{t.way}</Table.Th>
          {actionsFor && (
            <Table.Th>
              <VisuallyHidden>{t.change}</VisuallyHidden>
            </Table.Th>
          )}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {routes.map((one) => {
          const { target, route, model, reason, pending, isOverridden, wakesProxy } = one;
          return (
            <Table.Tr key={target}>
              <Table.Td pl={0} fw={500} style={{ whiteSpace: "nowrap" }}>
                {nameOf(target)}
              </Table.Td>
              <Table.Td c={model ? undefined : "dimmed"}>{model ?? "–"}</Table.Td>
              <Table.Td>
                <Status tone={pending || isOverridden ? "warning" : TONES[route]}>
                  {pending ? t.pending : t.routes[route]}
                </Status>
                {route !== "own" && (
                  <Text size="xs" c="dimmed" ml={20}>
                    {isOverridden ? t.overridden : <Reason text={reason} />}
                    {wakesProxy === false && t.needsDaemon}
                  </Text>
                )}
              </Table.Td>
              {actionsFor && (
                <Table.Td ta="right" pr={0} style={{ whiteSpace: "nowrap" }}>
                  {actionsFor(one)}
                </Table.Td>
              )}
            </Table.Tr>
          );
        })}
      </Table.Tbody>
    </Table>
  );
}

/** Conflicts as errors, for `Problems`. */
export const faultsOf = ({ conflicts, errors }: Pick<Reply<"PUT /api/model">, "conflicts" | "errors">) => [
  ...errors,
  ...conflicts.map(({ path, reason }) => ({ path, message: reason })),
];
