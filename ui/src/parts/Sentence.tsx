import { Code, Text } from "@mantine/core";

/** One of Loadout's own messages. They start in lower case, and hold commands in backticks. */
export function Sentence({ text, dimmed }: { text: string; dimmed?: boolean }) {
  // A path or an item's name keeps its case.
  const parts = text.replace(/^[a-z](?=[a-z']*[ ,:])/, (first) => first.toUpperCase()).split(/`([^`]+)`/);
  return (
    <Text
      component="span"
      display="block"
      size="sm"
      lang="en"
      c={dimmed ? "dimmed" : "var(--mantine-color-text)"}
      style={{ overflowWrap: "anywhere" }}
    >
      {parts.map((part, at) => (at % 2 ? <Code key={at}>{part}</Code> : part))}
    </Text>
  );
}
