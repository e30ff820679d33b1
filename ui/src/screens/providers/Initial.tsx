import { ThemeIcon } from "@mantine/core";

const COLORS = ["brand", "teal", "orange", "pink", "blue", "green", "grape", "cyan"];

/** In place of a logo, which would have to be fetched. A name keeps its colour. */
export function Initial({ name, size = 34 }: { name: string; size?: number }) {
  const codes = Array.from(name.toLowerCase().split(/[\s-]/)[0]!, (char) => char.codePointAt(0)!);
  const color = COLORS[codes.reduce((sum, code) => sum + code, 0) % COLORS.length];
  return (
    <ThemeIcon component="span" variant="light" color={color} size={size} fw={600} fz={size * 0.45} aria-hidden>
      {String.fromCodePoint(...codes.slice(0, 1)).toUpperCase()}
    </ThemeIcon>
  );
}
