import { Option } from "commander";
import type { Definition } from "./definition.ts";

const FORMATS = ["openai", "openai-responses", "anthropic", "typescript", "python", "plugin"];

export const exporting: Definition = {
  define(program, runs) {
    program
      .command("export [items...]")
      .description("turn skills into function schemas or a module, or items into a Claude Code plugin")
      .addOption(new Option("--format <format>", "what to make").choices(FORMATS).makeOptionMandatory())
      .option("--out <path>", "write to this file, or for a plugin this folder")
      .option("--tag <tag>", "only items with this tag")
      .option("--name <name>", "the plugin's name; by default its folder's")
      .option("--force", "replace an output that is there already")
      .action(runs(async () => (await import("../commands/export.ts")).exportCommand));
  },
  emptyJson: { export: { exported: [], losses: [], warnings: [] } },
};
