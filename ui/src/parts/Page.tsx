import { Box, Card, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import classes from "./Page.module.css";

interface Heading {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A screen. One that `fills` is as high as the window, and scrolls its own parts. */
export function Page({
  title,
  about,
  actions,
  children,
  fills,
  lead,
}: Heading & { fills?: boolean; lead?: ReactNode }) {
  useDocumentTitle(`${title} · Loadout`);
  return (
    <div className={classes.page} data-fills={fills}>
      <Group justify="space-between" gap="sm">
        <Group gap="sm" wrap="nowrap" flex="1 1 16rem" miw={0}>
          {lead}
          <Box miw={0}>
            <Title order={1} className={classes.title}>
              {title}
            </Title>
            {about && (
              <Text component="div" size="sm" c="dimmed">
                {about}
              </Text>
            )}
          </Box>
        </Group>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </div>
  );
}

/** A titled card on a screen. */
export function Section({ title, about, actions, children }: Heading) {
  return (
    <Card component="section" aria-label={title}>
      <Stack gap="md">
        <Group justify="space-between" align="start" gap="sm">
          <Box flex="1 1 12rem" miw={0}>
            <Title order={2}>{title}</Title>
            {about && (
              <Text component="div" size="sm" c="dimmed">
                {about}
              </Text>
            )}
          </Box>
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
        {children}
      </Stack>
    </Card>
  );
}

/** One figure, for a row of them at the top of a screen. */
export function Figure({ label, value, note }: { label: string; value: ReactNode; note?: ReactNode }) {
  return (
    <Card padding="md">
      <Text size="xs" c="dimmed" fw={500}>
        {label}
      </Text>
      <Text component="div" className={classes.figure}>
        {value}
      </Text>
      {note && (
        <Text component="div" size="xs" c="dimmed">
          {note}
        </Text>
      )}
    </Card>
  );
}
