import { number, text, tool } from "./schema.mjs";

export const tools = [
  tool("search", "Search the team's handbook, and return the best passages with their pages.", {
    query: text("A question, or a few words"),
    "limit?": number("How many passages to return. The default is 5."),
  }),
  tool("read_page", "Read a whole page of the handbook as Markdown.", { path: text("The page, as search names it") }),
];
