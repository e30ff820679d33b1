import { Badge, Group, Text, ThemeIcon, VisuallyHidden } from "@mantine/core";
import {
  Bot,
  Box,
  Cloud,
  type LucideIcon,
  MessageSquareText,
  Plug,
  ScrollText,
  Sparkles,
  SquareSlash,
  Webhook,
} from "lucide-react";
import type { AnyKind } from "../../../src/hub/items.ts";
import { useShortened, useToolName } from "../api/machine.ts";
import { COMMON } from "../words/common.ts";
import { useWords } from "../words/language.ts";

// How paths, items and tools look wherever they are named.

export const KINDS: Record<AnyKind, { icon: LucideIcon; color: string }> = {
  skill: { icon: Sparkles, color: "brand" },
  mcp: { icon: Plug, color: "teal" },
  rule: { icon: ScrollText, color: "orange" },
  agent: { icon: Bot, color: "pink" },
  command: { icon: SquareSlash, color: "blue" },
  hook: { icon: Webhook, color: "green" },
  api: { icon: Cloud, color: "grape" },
  prompt: { icon: MessageSquareText, color: "cyan" },
};

export const isKind = (kind: string): kind is AnyKind => Object.hasOwn(KINDS, kind);

export function Path({ path, line }: { path: string; line?: number }) {
  return (
    <Text component="span" ff="monospace" size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
      {useShortened()(line ? `${path}:${line}` : path)}
    </Text>
  );
}

export function KindIcon({ kind, size = 26 }: { kind: string; size?: number }) {
  const t = useWords(COMMON);
  const { icon: Icon, color } = isKind(kind) ? KINDS[kind] : { icon: Box, color: "gray" };
  const label = isKind(kind) ? t.kind[kind] : undefined;
  return (
    <ThemeIcon
      component="span"
      variant="light"
      color={color}
      size={size}
      radius={size / 4}
      title={label}
      pos="relative"
    >
      <Icon size={size * 0.58} />
      <VisuallyHidden>{label} </VisuallyHidden>
    </ThemeIcon>
  );
}

/** Of `kind/name`. */
export function ItemName({ item }: { item: string }) {
  const [kind = "", ...rest] = item.split("/");
  return (
    <Group component="span" gap={8} wrap="nowrap" miw={0} display="inline-flex" style={{ verticalAlign: "middle" }}>
      <KindIcon kind={kind} size={22} />
      <Text component="span" size="sm" fw={500} truncate style={{ fontVariantNumeric: "normal" }}>
        {isKind(kind) ? rest.join("/") : item}
      </Text>
    </Group>
  );
}

export function ToolNames({ ids, most = 4 }: { ids: readonly string[]; most?: number }) {
  const nameOf = useToolName();
  const shown = ids.length > most + 1 ? ids.slice(0, most) : ids;
  const rest = ids.slice(shown.length);
  return (
    <Group component="span" gap={4} display="inline-flex">
      {shown.map((id) => (
        <Badge component="span" key={id} color="gray">
          {nameOf(id)}
        </Badge>
      ))}
      {rest.length > 0 && (
        <Badge component="span" color="gray" title={rest.map(nameOf).join(", ")}>
          +{rest.length}
        </Badge>
      )}
    </Group>
  );
}
