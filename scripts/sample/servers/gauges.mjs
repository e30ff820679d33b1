import { number, text, tool } from "./schema.mjs";

const harbour = { harbour: text("The harbour's code, as in BRS") };

export const tools = [
  tool("list_harbours", "List the harbours that have a tide gauge, with their codes."),
  tool("read_gauge", "Read a harbour's measured water levels, in metres, the newest first.", {
    ...harbour,
    "hours?": number("How far back to go. The default is 24."),
  }),
  tool("gauge_status", "Say whether a harbour's gauge is reporting, and when it was last calibrated.", harbour),
];
