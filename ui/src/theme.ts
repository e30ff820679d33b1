import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const CHINESE = '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC"';

export const theme = createTheme({
  fontFamily: `Inter, system-ui, ${CHINESE}, sans-serif`,
  fontFamilyMonospace: `ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", ${CHINESE}, monospace`,
  fontSizes: { xs: "0.75rem", sm: "0.8438rem", md: "0.9375rem", lg: "1.0625rem", xl: "1.25rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.375rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.9063rem" } },
  },
  primaryColor: "brand",
  primaryShade: 6,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  // oxfmt-ignore
  colors: {
    brand: ["#f1f1ff", "#e3e3fd", "#c6c6fb", "#a8a8f8", "#8b88f3", "#6c66ec", "#4f46e5", "#433acb", "#3830a6", "#2d2880"],
    dark: ["#e4e6eb", "#c3c7d1", "#a2a8b5", "#6f7684", "#363a45", "#2a2d37", "#22252e", "#1a1c23", "#14161b", "#0e0f13"],
  },
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 500 } },
    Card: { defaultProps: { withBorder: true, padding: "lg", radius: "lg" } },
    Menu: { defaultProps: { withInitialFocusPlaceholder: false } },
    Modal: { defaultProps: { centered: true, radius: "lg", padding: "lg", overlayProps: { backgroundOpacity: 0.4 } } },
    Switch: { defaultProps: { withThumbIndicator: false } },
    Table: { defaultProps: { verticalSpacing: "xs" } },
    Tooltip: { defaultProps: { openDelay: 300, events: { hover: true, focus: true, touch: false } } },
  },
});

/** The library's own shades are too pale for small text. Each pair reaches 4.5 to 1: on light, and on dark. */
const INKS = {
  brand: ["#433acb", "#b4b4fa"],
  red: ["#b4232a", "#ffa3a3"],
  orange: ["#a13e05", "#ffbd85"],
  yellow: ["#7d5400", "#f5d36b"],
  green: ["#17692f", "#85e0a0"],
  teal: ["#06685a", "#72dfc8"],
  cyan: ["#0a6274", "#7fd8ea"],
  blue: ["#175ba6", "#93c5fd"],
  grape: ["#862e9c", "#e4aef3"],
  pink: ["#a61e4d", "#faa8c6"],
  gray: ["#4b5361", "#c3c7d1"],
} as const;

const inks = (side: 0 | 1) =>
  Object.fromEntries(
    Object.entries(INKS).flatMap(([name, pair]) => {
      // A tint of the dark ink itself would be muddy.
      const hue = name === "gray" ? pair[side] : `var(--mantine-color-${name}-6)`;
      const tint = (share: number) =>
        `color-mix(in srgb, ${hue} ${name === "gray" ? share * 0.7 : share}%, var(--panel))`;
      const shades = {
        text: pair[side],
        outline: pair[side],
        "light-color": pair[side],
        light: tint(side ? 16 : 11),
        "light-hover": tint(side ? 23 : 16),
        ...(name !== "brand" && { filled: pair[0], "filled-hover": `color-mix(in srgb, ${pair[0]} 85%, black)` }),
      };
      return Object.entries(shades).map(([shade, value]) => [`--mantine-color-${name}-${shade}`, value]);
    }),
  );

const side = (at: 0 | 1, text: string, dimmed: string) => ({
  ...inks(at),
  "--mantine-color-text": text,
  "--mantine-color-dimmed": dimmed,
  "--mantine-color-placeholder": at ? "#8e95a3" : "#6e7584",
  "--mantine-color-anchor": INKS.brand[at],
  "--mantine-color-error": INKS.red[at],
});

export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: side(0, "#1b1e26", "#5c6473"),
  dark: side(1, "#e4e6eb", "#a2a8b5"),
});

/** For the series of a chart, in this order. */
export const SERIES = ["#6c66ec", "#14a89a", "#e8962e", "#d9568c", "#3b9ae1", "#8fae35", "#a56ad8", "#8b93a3"];
