import { Code, Text } from "@mantine/core";
import { useShortened } from "../api/machine.ts";
import { useCoreWords } from "../words/core.ts";

/** One of Loadout's own messages. They start in lower case, and hold commands in backticks. */
export function Sentence({ text, dimmed }: { text: string; dimmed?: boolean }) {
  const { text: said, lang } = useCoreWords()(text);
  // A path or an item's name keeps its case.
  const whole = lang ? said.replace(/^[a-z](?=[a-z']*[ ,:])/, (first) => first.toUpperCase()) : said;
  const parts = whole.split(/`([^`]+)`/);
  return (
    <Text
      component="span"
      display="block"
      size="sm"
      lang={lang}
      c={dimmed ? "dimmed" : "var(--mantine-color-text)"}
      style={{ overflowWrap: "anywhere" }}
    >
      {parts.map((part, at) => (at % 2 ? <Code key={at}>{part}</Code> : part))}
    </Text>
  );
}

/** The same within a line of other text, without a style of its own. */
export function Phrase({ text, sort }: { text: string; sort?: "review" }) {
  const { text: said, lang } = useCoreWords(sort)(text);
  return <span lang={lang}>{said}</span>;
}

/** A message with its hint below it, and `~` for the home folder. */
export function Explained({ of: { message, hint } }: { of: { message: string; hint?: string } }) {
  const shortened = useShortened();
  return (
    <>
      <Sentence text={shortened(message)} />
      {hint && <Sentence text={shortened(hint)} dimmed />}
    </>
  );
}
