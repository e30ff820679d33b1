import { Code } from "@mantine/core";
import { visible } from "./visible.ts";

/** A block of text as it is: a command, a result, a log. One with a `label` scrolls, and the keyboard can reach it. */
export function Plain({ text, label }: { text: string; label?: string }) {
  const scrolling = label && { role: "region", "aria-label": label, tabIndex: 0, mah: "22rem" };
  return (
    <Code block {...scrolling} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere", flex: "none" }}>
      {visible(text.replaceAll("\r\n", "\n"))}
    </Code>
  );
}
