import { Combobox, Loader, TextInput, type TextInputProps, useCombobox } from "@mantine/core";
import { distinct } from "../../lists.ts";
import { useWords } from "../../words/language.ts";
import { type Provider, useModels } from "./probes.ts";
import { PROVIDERS } from "./words.ts";

const MOST_OFFERED = 100;

interface ModelInputProps extends Omit<TextInputProps, "onChange"> {
  providers: readonly Provider[];
  /** Offered first. */
  aliases?: string[];
  value: string;
  onChange: (typed: string) => void;
}

/** It offers the providers' names, and the models of the one that is typed. Any other model may be typed too. */
export function ModelInput({ providers, aliases = [], value, onChange, ...props }: ModelInputProps) {
  const t = useWords(PROVIDERS);
  const list = useCombobox({ onDropdownClose: () => list.resetSelectedOption() });
  const { usable, models, isAsking } = useModels(providers, /^([^/]+)\//.exec(value)?.[1]);
  const starts = usable.map(({ name }) => `${name}/`).filter((start) => !models.some((one) => one.startsWith(start)));
  const all = distinct([...aliases, ...starts, ...models]);
  // With a whole model in the field, its provider's others are what one looks for.
  const sought = (models.includes(value) ? value.slice(0, value.indexOf("/") + 1) : value).trim().toLowerCase();
  const offered = all.filter((one) => one.toLowerCase().includes(sought)).slice(0, MOST_OFFERED);
  function choose(chosen: string) {
    onChange(chosen);
    if (isModel(chosen)) list.closeDropdown();
  }
  return (
    <Combobox store={list} onOptionSubmit={choose}>
      <Combobox.Target withExpandedAttribute>
        <TextInput
          {...props}
          placeholder="provider/model"
          spellCheck={false}
          value={value}
          onChange={({ target }) => (onChange(target.value), list.openDropdown(), list.resetSelectedOption())}
          onClick={() => list.openDropdown()}
          onBlur={() => list.closeDropdown()}
          rightSectionPointerEvents="none"
          rightSection={isAsking ? <Loader size="xs" /> : <Combobox.Chevron />}
        />
      </Combobox.Target>
      <Combobox.Dropdown hidden={offered.length === 0}>
        <Combobox.Options aria-label={t.model} mah="14rem" style={{ overflowY: "auto" }}>
          {offered.map((one) => (
            <Combobox.Option key={one} value={one}>
              {isModel(one) ? one : `${one}…`}
            </Combobox.Option>
          ))}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}

/** A provider's name with its slash is where the typing of a model starts. */
export const isModel = (typed: string) => /^\S*[^\s/]$/.test(typed.trim());
