import { TextInput } from "@mantine/core";
import type { Ref } from "react";
import { useWords } from "../../words/language.ts";
import { PROVIDERS } from "./words.ts";

/** It is read through `ref`, since React would copy a controlled field's value into the document. */
export function KeyInput({ ref, about }: { ref: Ref<HTMLInputElement>; about: string }) {
  const t = useWords(PROVIDERS);
  return <TextInput ref={ref} data-autofocus type="password" autoComplete="off" label={t.key} description={about} />;
}
