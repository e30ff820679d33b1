import type { Definition } from "./definition.ts";

export const sources: Definition = { define: () => undefined };
