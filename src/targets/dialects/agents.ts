import { slug } from "../../hub/items.ts";
import { type AgentFields, READ_FIELDS, summaryOf } from "../../hub/prose.ts";
import { check, text, theirs, withNumbers } from "../../hub/schema.ts";
import { defined, type Fields, nonEmpty, omit, pick, sameValue } from "../../system/values.ts";
import {
  type Access,
  type AccessForm,
  copilotAccess,
  exceeds,
  geminiAccess,
  openCodeAccess,
  properName,
  qwenAccess,
  readOnlySwitch,
  WHOLE_GATEWAY,
  withWholeGateway,
} from "./access.ts";
import { type Dialect, type FieldLoss, unsupported } from "./dialect.ts";
import { inWords, splitNote, withNote } from "./restriction-note.ts";
import { configWith, markdown, type Syntax } from "./syntax.ts";

interface AgentForm {
  syntax?: Syntax;
  access: AccessForm;
  /** The restriction that `access` writes may not be enforced, so it is always put in words too. */
  isAdvisory?: boolean;
  /** The tool's own names for Claude Code's model tiers. */
  tiers?: Record<string, string>;
  /** Model ids that it takes as they are. */
  models?: RegExp;
  /** Keys that every subagent gets, and what their absence means. */
  fixed?: Record<string, { value: unknown; absent: unknown }>;
  /** The file's name is the subagent's, so `name` is written only where the hub gives another. */
  isNamedByFile?: boolean;
  /** The tool's own key for a field whose value has another shape there. */
  counterparts?: Record<string, string>;
  /** Why the tool would drop this subagent. */
  refuses?(name: string, body: string): string | undefined;
}

const TRANSLATED = ["description", "tools", "disallowedTools", "model"];

function accessOf({ tools, disallowedTools = [] }: AgentFields): Access {
  return { allow: tools?.map(properName), deny: disallowedTools.map(properName) };
}

/** The keys that restrict the subagent, and the words that have to say the rest. */
function restrict(
  form: AgentForm,
  access: Access,
  spelled: Fields,
  losses: FieldLoss[],
): { keys: Fields; note?: string } {
  const lose = (reason: string) => losses.push({ field: "tools", reason });
  if (nonEmpty(spelled)) {
    if (!exceeds(form.access.read(spelled), access)) return { keys: spelled };
    lose("its override for this tool would allow more than the hub does, so it was not used");
  }
  const keys = form.access.write(access);
  const result = form.access.read(keys);
  const isLoose = exceeds(result, access) || (form.isAdvisory && inWords(access) !== "");
  if (!isLoose && !exceeds(access, result)) return { keys };
  lose(
    isLoose
      ? "the tool cannot enforce this restriction; it was added to the prompt in words"
      : "the tool has no exact match for some of these tools, so it grants fewer; the list was added to the prompt",
  );
  return { keys, note: inWords(access) };
}

function untranslated({ counterparts = {} }: AgentForm, fields: Fields, own: Fields): FieldLoss[] {
  return unsupported(fields, TRANSLATED).flatMap((loss) => {
    const key = Object.hasOwn(counterparts, loss.field) ? counterparts[loss.field] : undefined;
    if (key === undefined) return [loss];
    return key in own ? [] : [{ ...loss, reason: `the tool has its own form for this; set ${key} under overrides` }];
  });
}

const NO_SUCH_MODEL = { field: "model", reason: "the tool has no such model; its current model is used" };

function modelFor(form: AgentForm, model: string | undefined, losses: FieldLoss[]): string | undefined {
  if (model === undefined || model.toLowerCase() === "inherit") return undefined;
  const tier = /^(?:anthropic\/)?(?:claude-[\d-]*)?(haiku|sonnet|opus|fable)\b/i.exec(model)?.[1]?.toLowerCase();
  const native = form.models?.test(model) ? model : form.tiers?.[tier ?? ""];
  if (!native) losses.push({ ...NO_SUCH_MODEL });
  return native;
}

const header = theirs({ name: text, description: text });

/** Leaves out a name or description that is only what rendering would have filled in. */
function identity(fields: AgentFields, body: string, name: string): AgentFields {
  return defined({
    name: fields.name === name || fields.name === slug(name) ? undefined : fields.name,
    description:
      fields.description?.trim() === summaryOf(body, name) ? undefined : fields.description?.trim() || undefined,
  });
}

export function agentDialect(form: AgentForm): Dialect {
  const fixed = Object.entries(form.fixed ?? {});
  return {
    syntax: form.syntax ?? markdown,
    render(item, { name, own }) {
      const fields: AgentFields = item.fields;
      const losses = untranslated(form, fields, own);
      const { keys, note } = restrict(form, accessOf(fields), pick(own, form.access.keys), losses);
      const body = withNote(item.body, note);
      const nativeName = slug(fields.name ?? name);
      const native = defined({
        name: form.isNamedByFile && fields.name === undefined ? undefined : nativeName,
        description: fields.description ?? summaryOf(item.body, name),
        ...Object.fromEntries(fixed.map(([key, { value }]) => [key, value])),
        model: "model" in own ? undefined : modelFor(form, fields.model, losses),
        ...keys,
        ...omit(own, form.access.keys),
      });
      const refusal = form.refuses?.(nativeName, body);
      if (refusal) losses.push({ field: "agent", reason: refusal });
      return { native: { fields: native, body }, losses };
    },

    parse(native, itemName) {
      const { name, description, ...rest } = check(header, withNumbers(native.fields)) as AgentFields & Fields;
      const { body, note } = splitNote(native.body);
      const spelled = pick(rest, form.access.keys);
      const access = form.access.read(spelled);
      const isPlain = sameValue(form.access.write(access), spelled) && !(form.isAdvisory && nonEmpty(spelled));
      // A name with capitals or spaces is a label for people, and stays with the tool that has it.
      const isLabel = name !== undefined && slug(name) !== name;
      const model = typeof rest.model === "string" && form.models?.test(rest.model) ? rest.model : undefined;
      const own: Fields = defined({
        name: isLabel ? name : undefined,
        ...omit(rest, [...(isPlain ? form.access.keys : []), ...(model || rest.model === "inherit" ? ["model"] : [])]),
        ...Object.fromEntries(
          fixed.map(([key, { value, absent }]) => [key, rest[key] === value ? undefined : (rest[key] ?? absent)]),
        ),
      });
      const named = identity({ name: isLabel ? undefined : name, description }, body, itemName);
      const fields = defined({ ...named, tools: access.allow, disallowedTools: nonEmpty(access.deny), model });
      return { fields, own, body, note };
    },
  };
}

/** Claude Code's spelling of a model id that may have come from another tool. Undefined for another maker's model. */
function claudeModel(model: string): string | undefined {
  const id = model.replace(/^anthropic\//, "").replace(/^(claude-[a-z]+-\d+)\.(\d+)$/, "$1-$2");
  return /^(?:gpt-|codex-|o\d|gemini-|qwen|[\w.-]+\/)/.test(id) ? undefined : id;
}

export const claude: Dialect = {
  syntax: markdown,
  render({ fields, body }, { name, own }) {
    const { tools, disallowedTools, model: wanted, description = summaryOf(body, name) }: AgentFields = fields;
    // In a subagent, Claude Code 2.1 ignores a pattern such as mcp__loadout__db__*.
    const isWidened = withWholeGateway(accessOf(fields)).length > (disallowedTools?.length ?? 0);
    const denied = isWidened ? [...disallowedTools!, WHOLE_GATEWAY] : disallowedTools;
    const lists = { tools: tools?.length ? tools.join(", ") : tools, disallowedTools: denied?.join(", ") };
    const model = wanted && claudeModel(wanted);
    return {
      native: { fields: defined({ name: slug(name), description, ...fields, ...lists, model, ...own }), body },
      losses: [
        ...(wanted && !model && !("model" in own) ? [{ ...NO_SUCH_MODEL }] : []),
        ...(isWidened
          ? [
              {
                field: "disallowedTools",
                reason: "the tool cannot deny one server behind the gateway, so it denies them all",
              },
            ]
          : []),
      ],
    };
  },
  parse(native, name) {
    const fields = READ_FIELDS.agent(native.fields);
    const { model }: AgentFields = fields;
    // Behind a gateway any id may be right, so one that is found here stays here.
    const own = model && claudeModel(model) !== model ? { model } : {};
    const rest = omit(fields, ["name", "description", ...Object.keys(own)]);
    return { fields: { ...identity(fields, native.body, name), ...rest }, own, body: native.body };
  },
};

export const codex = agentDialect({
  syntax: configWith("toml", "developer_instructions"),
  access: readOnlySwitch("sandbox_mode", "read-only"),
  isAdvisory: true,
  models: /^(?:gpt-|codex-|o\d)[a-z0-9.-]*$/,
});

export const gemini = agentDialect({
  access: geminiAccess,
  counterparts: { mcpServers: "mcp_servers", maxTurns: "max_turns" },
  tiers: { haiku: "flash", sonnet: "pro", opus: "pro", fable: "pro" },
  models: /^gemini-[a-z0-9.-]+$/,
});

export const opencode = agentDialect({
  access: openCodeAccess,
  isNamedByFile: true,
  counterparts: { maxTurns: "steps" },
  // A bare tier cannot be written: it would need a provider, which the user may not have.
  models: /^[\w.-]+\/\S+$/,
  fixed: { mode: { value: "subagent", absent: "all" } },
});

export const qwen = agentDialect({
  access: qwenAccess,
  tiers: { haiku: "fast" },
  models: /^qwen[a-z0-9.-]+$/,
  refuses(name, body) {
    if (/^(?:self|system|user|model|tool|config|default|main|.?|.{51,})$/.test(name)) {
      return "the tool drops a subagent whose name is reserved, or not 2 to 50 characters long";
    }
    return body.length < 10 ? "the tool drops a subagent whose prompt is under 10 characters" : undefined;
  },
});

export const copilot = agentDialect({
  access: copilotAccess,
  counterparts: { mcpServers: "mcp-servers" },
  refuses: (_name, body) => (body.length > 30_000 ? "the tool takes a prompt of up to 30,000 characters" : undefined),
  models: /^(?:gpt-[a-z0-9.-]+|gemini-[a-z0-9.-]+|claude-[a-z]+-\d+(?:\.\d+)?)$/,
});

export const cursor = agentDialect({
  access: readOnlySwitch("readonly", true),
  tiers: { haiku: "fast" },
  models: /^(?:gpt|gemini)-[a-z0-9.-]+$/,
});
