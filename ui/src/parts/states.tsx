import { Alert, Button, Group, Skeleton, Stack, Text, ThemeIcon, VisuallyHidden } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { COMMON } from "../words/common.ts";
import { useWords } from "../words/language.ts";
import { Telling, toldOf } from "./notices.tsx";

/** `note` says what takes long. */
export function Loading({ rows = 4, note }: { rows?: number; note?: string }) {
  const t = useWords(COMMON);
  return (
    <Stack component="output" gap="sm" aria-busy>
      {note ? (
        <Text size="sm" c="dimmed">
          {note}
        </Text>
      ) : (
        <VisuallyHidden>{t.loading}</VisuallyHidden>
      )}
      {Array.from({ length: rows }, (_, at) => (
        <Skeleton key={at} height={44} radius="md" opacity={1 - at / (rows + 1)} />
      ))}
    </Stack>
  );
}

export function Failure({ error, onRetry }: { error: Error; onRetry?: () => void }) {
  const t = useWords(COMMON);
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} title={t.failed} flex="none">
      <Telling of={toldOf(error)} />
      {onRetry && (
        <Button mt="xs" size="xs" variant="default" onClick={onRetry}>
          {t.retry}
        </Button>
      )}
    </Alert>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  about?: ReactNode;
  color?: string;
  /** The ways on. */
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, about, color = "gray", children }: EmptyProps) {
  return (
    <Stack align="center" gap={6} py={44} px="md" ta="center">
      <ThemeIcon variant="light" color={color} size={48} radius="xl" mb={6}>
        <Icon size={22} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      {about && (
        <Text component="div" size="sm" c="dimmed" maw="28rem">
          {about}
        </Text>
      )}
      {children && (
        <Group gap="xs" mt="sm" justify="center">
          {children}
        </Group>
      )}
    </Stack>
  );
}

interface LoadedProps<T> {
  from: Pick<UseQueryResult<T>, "data" | "error" | "refetch">;
  rows?: number;
  note?: string;
  children: (data: T) => ReactNode;
}

/** The three states of a reply. A failed refresh is shown above the last reply, so that no open form is lost. */
export function Loaded<T>({ from: { data, error, refetch }, children, ...loading }: LoadedProps<T>) {
  return (
    <>
      {error && <Failure error={error} onRetry={() => void refetch()} />}
      {data === undefined ? !error && <Loading {...loading} /> : children(data)}
    </>
  );
}
