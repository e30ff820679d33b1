import type { Definition } from "./definition.ts";

export const exporting: Definition = { define: () => undefined };
