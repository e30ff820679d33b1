import type { Select } from "../../system/sqlite.ts";
import { entriesAt, type Fields, isFields, valueAt } from "../../system/values.ts";
import { listAt } from "../../targets/provider-readers/configured.ts";

const fieldsAt = (root: unknown, ...path: string[]) =>
  entriesAt(root, ...path).filter((entry): entry is [string, Fields] => isFields(entry[1]));

/** The first layout was for Claude Code alone, and had no level for the app. */
function providerRows(config: Fields): Fields[] {
  const apps: [string, unknown][] = isFields(config.providers) ? [["claude", config]] : entriesAt(config);
  return apps.flatMap(([app, own]) =>
    fieldsAt(own, "providers").map(([id, provider]) => ({
      ...provider,
      id,
      app_type: app,
      settings_config: JSON.stringify(provider.settingsConfig),
      meta: JSON.stringify(provider.meta),
      is_current: valueAt(own, ["current"]) === id,
    })),
  );
}

/** Each app had a list of its own before there was one for all. */
function serverRows(config: Fields): Fields[] {
  const rows = new Map<string, Fields>();
  const add = (id: string, entry: Fields, apps: [string, unknown][]) => {
    const stated = { server_config: JSON.stringify(entry.server ?? entry), tags: JSON.stringify(entry.tags) };
    const switches = Object.fromEntries(apps.map(([app, isOn]) => [`enabled_${app}`, isOn]));
    rows.set(id, { id, description: entry.description, ...stated, ...rows.get(id), ...switches });
  };
  for (const [id, entry] of fieldsAt(config, "mcp", "servers")) add(id, entry, entriesAt(entry, "apps"));
  for (const [app, own] of fieldsAt(config, "mcp").filter(([key]) => key !== "servers"))
    for (const [id, entry] of fieldsAt(own, "servers")) add(id, entry, [[app, entry.enabled]]);
  return [...rows.values()];
}

/** The `config.json` that cc-switch kept before it had a database, as the tables that it later became. */
export function tablesOf(config: Fields): Select {
  const tables: Record<string, Fields[]> = {
    providers: providerRows(config),
    mcp_servers: serverRows(config),
    prompts: fieldsAt(config, "prompts").flatMap(([app, own]) =>
      fieldsAt(own, "prompts").map(([id, prompt]) => ({ ...prompt, id, app_type: app })),
    ),
    settings: entriesAt(config, "common_config_snippets").flatMap(([app, text]) =>
      text ? { key: `common_config_${app}` } : [],
    ),
    skill_repos: listAt(config, "skills", "repos").filter(isFields),
  };
  return (table) => tables[table] ?? [];
}
