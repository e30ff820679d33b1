import { Group, NativeSelect, SegmentedControl, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { useWords, words } from "../words/language.ts";
import { exactJson, type Field, fieldsOf, isValues, textOf, valueOf } from "./schema-fields.ts";

const ARGUMENTS = words(
  {
    title: "Arguments",
    mode: "How to enter the arguments",
    form: "Form",
    json: "Arguments as JSON",
    none: "It names no arguments.",
    needed: "This is required.",
    unfit: { text: "", choice: "", number: "Enter a number below 2^53.", json: "Enter JSON, with text in quotes." },
    noObject: "Enter a JSON object, with numbers below 2^53.",
  },
  {
    title: "参数",
    mode: "参数输入方式",
    form: "表单",
    json: "JSON 格式的参数",
    none: "未声明任何参数。",
    needed: "此项为必填。",
    unfit: { text: "", choice: "", number: "请输入小于 2^53 的数字。", json: "请输入 JSON，文本需加引号。" },
    noObject: "请输入 JSON 对象，其中的数字须小于 2^53。",
  },
);

const MONOSPACE = { input: { fontFamily: "var(--mantine-font-family-monospace)" } };

function Input({ field, ...given }: { field: Field; value: string; error?: string; onText: (text: string) => void }) {
  const { name, kind, isRequired, description, options, fallback } = field;
  const { onText, ...state } = given;
  const shared = {
    ...state,
    label: name,
    description,
    withAsterisk: isRequired,
    onChange: ({ target }: { target: { value: string } }) => onText(target.value),
  };
  if (kind === "choice") {
    const data = options.map((one) => ({ value: JSON.stringify(one), label: textOf({ ...field, kind: "text" }, one) }));
    return <NativeSelect {...shared} data={[{ value: "", label: "" }, ...data]} />;
  }
  const placeholder = textOf(field, fallback) || (kind === "json" ? "JSON" : "");
  if (kind === "number") return <TextInput {...shared} placeholder={placeholder} inputMode="decimal" />;
  const styles = kind === "json" ? MONOSPACE : undefined;
  return <Textarea {...shared} placeholder={placeholder} styles={styles} autosize maxRows={8} />;
}

/** A form for a JSON Schema, with a raw mode. `read()` gives the values, or else shows what is wrong with them. */
export function useArguments(schema: object) {
  const t = useWords(ARGUMENTS);
  const fields = fieldsOf(schema);
  const [texts, setTexts] = useState(new Map<string, string>());
  const [raw, setRaw] = useState<string>();
  const [isChecked, setChecked] = useState(false);

  const textIn = ({ name }: Field) => texts.get(name) ?? "";
  const isUnfit = (field: Field) => textIn(field) !== "" && valueOf(field, textIn(field)) === undefined;
  const faultIn = (field: Field) =>
    isUnfit(field) ? t.unfit[field.kind] : field.isRequired && textIn(field) === "" ? t.needed : undefined;
  const fromForm = () =>
    Object.fromEntries(fields.flatMap((field) => (textIn(field) ? [[field.name, valueOf(field, textIn(field))]] : [])));
  const parsed = raw === undefined ? undefined : exactJson(raw);
  const fromRaw = isValues(parsed) ? parsed : undefined;

  function changeMode(mode: string) {
    const isStuck = mode === "json" ? fields.some(isUnfit) : !fromRaw;
    setChecked(isStuck);
    if (isStuck) return;
    if (mode === "json") return setRaw(JSON.stringify(fromForm(), null, 2));
    const given = new Map(Object.entries(fromRaw!));
    setTexts(new Map(fields.map((field) => [field.name, textOf(field, given.get(field.name))])));
    setRaw(undefined);
  }

  const form = (
    <Stack gap="sm">
      <Group justify="space-between">
        <Text size="sm" fw={600}>
          {t.title}
        </Text>
        <SegmentedControl
          size="xs"
          aria-label={t.mode}
          value={raw === undefined ? "form" : "json"}
          onChange={changeMode}
          data={[
            { value: "form", label: t.form },
            { value: "json", label: "JSON" },
          ]}
        />
      </Group>
      {raw !== undefined ? (
        <Textarea
          aria-label={t.json}
          styles={MONOSPACE}
          autosize
          minRows={4}
          maxRows={16}
          spellCheck={false}
          value={raw}
          onChange={({ target }) => setRaw(target.value)}
          error={isChecked && !fromRaw && t.noObject}
        />
      ) : fields.length === 0 ? (
        <Text size="sm" c="dimmed">
          {t.none}
        </Text>
      ) : (
        fields.map((field) => (
          <Input
            key={field.name}
            field={field}
            value={textIn(field)}
            error={isChecked ? faultIn(field) : undefined}
            onText={(text) => setTexts(new Map(texts).set(field.name, text))}
          />
        ))
      )}
    </Stack>
  );
  function read() {
    setChecked(true);
    return raw !== undefined ? fromRaw : fields.some(faultIn) ? undefined : fromForm();
  }
  function clear() {
    setTexts(new Map());
    setRaw(undefined);
    setChecked(false);
  }
  return { form, read, clear };
}
