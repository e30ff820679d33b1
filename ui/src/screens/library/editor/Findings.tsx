import { Anchor, Group, Loader, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { Reply } from "../../../api/client.ts";
import { Path } from "../../../parts/names.tsx";
import { toldOf } from "../../../parts/notices.tsx";
import { Explained } from "../../../parts/Sentence.tsx";
import { useSome } from "../../../parts/Some.tsx";
import { useWords } from "../../../words/language.ts";
import classes from "./Editor.module.css";
import { EDITOR } from "./words.ts";

type Tried = Reply<"POST /api/drafts">;
export type Finding = Tried["findings"][number];

export const isIn = (file: string, path: string) => path.replaceAll("\\", "/").endsWith(`/${file}`);

const MARKS = { error: [CircleAlert, "red"], warning: [TriangleAlert, "orange"], info: [Info, "gray"] } as const;

export function Findings({
  file,
  from,
  onLine,
}: {
  file: string;
  from: UseQueryResult<Tried>;
  onLine: (line: number) => void;
}) {
  const t = useWords(EDITOR);
  const found = from.data?.findings;
  const all: readonly Finding[] = from.error
    ? [{ ...toldOf(from.error), severity: "error", rule: "", path: "" }]
    : (found ?? []);
  const [shown, more] = useSome(all, 20);
  return (
    <section
      className={classes.findings}
      aria-label={t.findings}
      aria-live="polite"
      aria-busy={from.isPending}
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard has to reach it.
      tabIndex={all.length > 0 ? 0 : undefined}
    >
      {all.length === 0 && (
        <Group gap={8}>
          {found ? (
            <CircleCheck size={16} color="var(--mantine-color-green-text)" />
          ) : (
            <Loader size={14} color="gray" />
          )}
          <Text size="sm" c="dimmed">
            {found ? t.clean : t.checking}
          </Text>
        </Group>
      )}
      {shown.map(({ severity, path, line, message, hint }, at) => {
        const [Icon, color] = MARKS[severity];
        return (
          <div key={at} className={classes.finding}>
            <Icon
              size={16}
              color={`var(--mantine-color-${color}-text)`}
              aria-label={t.severities[severity]}
              aria-hidden={false}
            />
            <div>
              <Explained of={{ message, hint }} />
              {path && !isIn(file, path) && <Path path={path} line={line} />}
            </div>
            {line !== undefined && isIn(file, path) && (
              <Anchor component="button" size="xs" onClick={() => onLine(line)}>
                {t.line(line)}
              </Anchor>
            )}
          </div>
        );
      })}
      {more}
    </section>
  );
}
