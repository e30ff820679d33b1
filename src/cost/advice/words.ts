import { toolName } from "../../targets/catalogue.ts";

export const listInWords = (words: string[]) => new Intl.ListFormat("en-GB").format(words);

export const toolsInWords = (targets: string[]) => listInWords(targets.map(toolName));
