import type { Definition } from "./definition.ts";

export const checking: Definition = { define: () => undefined };
