import { Button, Group, Modal, Stack } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { COMMON } from "../words/common.ts";
import { useWords } from "../words/language.ts";

interface DialogProps {
  title: string;
  size?: string;
  onClose: () => void;
  /** For Enter, and for the `submit` button. */
  onSubmit?: () => void;
  submit?: { label: string; loading?: boolean; disabled?: boolean };
  /** They stand after Cancel. With neither these nor `submit` there is only Close. */
  actions?: ReactNode;
  children: ReactNode;
}

/** Gives the focus back to where it was, once the component goes. */
export function useFocusReturned(): void {
  const [opener] = useState(document.activeElement);
  useEffect(() => () => (opener as HTMLElement | null)?.focus(), [opener]);
}

/** Without a first field the focus goes to the top of the content, and not to the button that closes it. */
const takeFocus = (form: HTMLFormElement | null) =>
  void (form?.querySelector("[data-autofocus]") ?? form?.setAttribute("data-autofocus", ""));

/** Open for as long as it is rendered, so that its fields start afresh each time. `data-autofocus` names the first. */
export function Dialog({ title, size, onClose, onSubmit, submit, actions, children }: DialogProps) {
  const t = useWords(COMMON);
  useFocusReturned();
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
        ref={takeFocus}
        tabIndex={-1}
        style={{ outline: "none" }}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <Stack gap="md">
          {children}
          <Group justify="end" gap="xs" className="dialog-actions">
            <Button variant="default" onClick={onClose}>
              {actions || submit ? t.cancel : t.close}
            </Button>
            {actions}
            {submit && (
              <Button type="submit" loading={submit.loading} disabled={submit.disabled}>
                {submit.label}
              </Button>
            )}
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
