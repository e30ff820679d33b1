import type { Definition } from "./definition.ts";

export const finding: Definition = { define: () => undefined };
