import { Button, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { Check, CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/client.ts";
import { COMMON } from "../words/common.ts";
import { language } from "../words/language.ts";
import { Sentence } from "./Sentence.tsx";

const common = () => COMMON[language.get()];
const shared = () => ({ withBorder: true, closeButtonProps: { "aria-label": common().close } });

export interface Told {
  message: string;
  hint?: string;
  path?: string;
  line?: number;
}

/** A message about a line does not name its file, so that comes first. It needs nothing from the daemon. */
export const Telling = ({ of: { path, line, message, hint } }: { of: Told }) => (
  <>
    {path && line && (
      <Text ff="monospace" size="xs" style={{ overflowWrap: "anywhere" }}>
        {path}:{line}
      </Text>
    )}
    <Sentence text={message} />
    {hint && <Sentence text={hint} dimmed />}
  </>
);

export function toldOf(error: Error): Told {
  if (!(error instanceof ApiError)) return { message: error.message };
  return error.status === 0 ? { message: common().unreachable } : { ...error.details, message: error.message };
}

/** It stays until it is closed. */
export function tellFailure(failure: Error | Told): void {
  const told = failure instanceof Error ? toldOf(failure) : failure;
  notifications.show({
    ...shared(),
    color: "red",
    icon: <CircleAlert size={16} />,
    autoClose: false,
    title: common().failed,
    message: <Telling of={told} />,
  });
}

interface Next {
  label: string;
  run: () => void;
}

function tell(look: { color: string; icon: ReactNode }, message: string, next?: Next): void {
  const id = notifications.show({
    ...shared(),
    ...look,
    role: "status",
    autoClose: next ? 8000 : 4000,
    message: (
      <Stack gap={4} align="start">
        <Text size="sm" c="var(--mantine-color-text)">
          {message}
        </Text>
        {next && (
          <Button
            size="compact-xs"
            variant="light"
            onClick={() => {
              notifications.hide(id);
              next.run();
            }}
          >
            {next.label}
          </Button>
        )}
      </Stack>
    ),
  });
}

/** `next` is the step that usually follows. */
export const tellDone = (message: string, next?: Next) =>
  tell({ color: "green", icon: <Check size={16} /> }, message, next);

/** Nothing failed, but something is left to decide. */
export const tellAttention = (message: string, next?: Next) =>
  tell({ color: "yellow", icon: <TriangleAlert size={16} /> }, message, next);

interface Outcome {
  errors?: readonly Told[];
  conflicts?: readonly { reason: string; hint?: string }[];
}

const MOST_TOLD = 3;

/** A command may answer 200 and still have left something undone. Returns whether all went well. */
export function tellOutcome(
  { errors = [], conflicts = [] }: Outcome,
  ...done: Parameters<typeof tellDone> | []
): boolean {
  const failures = [...errors, ...conflicts.map(({ reason, hint }) => ({ message: reason, hint }))];
  for (const failure of failures.slice(0, MOST_TOLD)) tellFailure(failure);
  if (failures.length === 0 && done.length !== 0) tellDone(...done);
  return failures.length === 0;
}
