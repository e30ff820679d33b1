import { Group, Text } from "@mantine/core";
import { CircleCheck, CircleDashed, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const TONES = {
  good: { icon: CircleCheck, color: "green" },
  warning: { icon: TriangleAlert, color: "yellow" },
  bad: { icon: CircleX, color: "red" },
  unknown: { icon: CircleDashed, color: "gray" },
};

export type Tone = keyof typeof TONES;

/** How something stands: an icon and words, so that colour is never the only sign. */
export function Status({ tone, size = "sm", children }: { tone: Tone; size?: "xs" | "sm"; children: ReactNode }) {
  const { icon: Icon, color } = TONES[tone];
  return (
    <Group component="span" gap={5} wrap="nowrap" miw={0} c={`var(--mantine-color-${color}-text)`}>
      <Icon size={size === "xs" ? 13 : 15} />
      <Text component="span" size={size} truncate>
        {children}
      </Text>
    </Group>
  );
}
