import { Button, Group, Modal, Stack } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { COMMON } from "../words/common.ts";
import { useWords } from "../words/language.ts";

interface DialogProps {
  title: string;
  size?: string;
  onClose: () => void;
  /** For Enter, and for an action of type `submit`. */
  onSubmit?: () => void;
  /** They stand after Cancel. Without any there is only Close. */
  actions?: ReactNode;
  children: ReactNode;
}

/** Open for as long as it is rendered, so that its fields start afresh each time. `data-autofocus` names the first. */
export function Dialog({ title, size, onClose, onSubmit, actions, children }: DialogProps) {
  const t = useWords(COMMON);
  const [opener] = useState(document.activeElement);
  useEffect(() => () => (opener as HTMLElement | null)?.focus(), [opener]);
  return (
    <Modal
      opened
      title={title}
      size={size}
      onClose={onClose}
      closeOnClickOutside={!onSubmit}
      closeButtonProps={{ "aria-label": t.close }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <Stack gap="md">
          {children}
          <Group justify="end" gap="xs" mt={4}>
            <Button variant="default" onClick={onClose}>
              {actions ? t.cancel : t.close}
            </Button>
            {actions}
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
