import { Stack } from "@mantine/core";
import { FileText } from "lucide-react";
import { memo } from "react";
import { Markdown } from "../../../parts/Markdown.tsx";
import { Plain } from "../../../parts/Plain.tsx";
import { Empty } from "../../../parts/states.tsx";
import { useWords } from "../../../words/language.ts";
import { EDITOR } from "./words.ts";

export const Preview = memo(function Preview({ text }: { text: string }) {
  const t = useWords(EDITOR);
  const [whole = "", header] = /^---[ \t]*\n([^]*?)\n---[ \t]*(?:\n|$)/.exec(text) ?? [];
  if (text.trim() === "") return <Empty icon={FileText} title={t.nothingToShow} />;
  return (
    <Stack gap="md">
      {header && <Plain text={header} />}
      <Markdown text={text.slice(whole.length)} />
    </Stack>
  );
});
