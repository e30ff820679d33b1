import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { COMMON } from "../words/common.ts";
import { useWords } from "../words/language.ts";

/** The start of a list that may be thousands long, and the button for more, which is nothing once all is shown. */
export function useSome<T>(all: readonly T[], first: number, step = 100): [shown: readonly T[], more: ReactNode] {
  const t = useWords(COMMON);
  const [most, setMost] = useState(first);
  if (all.length <= most + 1) return [all, null];
  return [
    all.slice(0, most),
    <Button
      key="more"
      variant="subtle"
      size="compact-sm"
      style={{ alignSelf: "start" }}
      onClick={() => setMost(most + step)}
    >
      {t.showMore(Math.min(step, all.length - most))}
    </Button>,
  ];
}
