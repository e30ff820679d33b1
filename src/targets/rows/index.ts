import type { Tool } from "../tool.ts";
import { MAIN_TOOLS } from "./main.ts";

export const TOOLS: Tool[] = [...MAIN_TOOLS];
