import { Checkbox, SimpleGrid, Switch } from "@mantine/core";
import { useState } from "react";
import { useAct } from "../../api/hooks.ts";
import { useToolName } from "../../api/machine.ts";
import { Dialog } from "../../parts/Dialog.tsx";
import { Problems } from "../../parts/Problems.tsx";
import { Failure } from "../../parts/states.tsx";
import { Status } from "../../parts/Status.tsx";
import { useWords } from "../../words/language.ts";
import { isModel, ModelInput } from "./ModelInput.tsx";
import { type Listing, useModels } from "./probes.ts";
import { faultsOf, Routes, type Routing } from "./Routes.tsx";
import { PROVIDERS } from "./words.ts";

/** What the dialog starts with. A model that is only `provider/` becomes that provider's first. */
export interface Wish {
  model: string;
  targets?: string[];
}

interface SwitchProps {
  wish: Wish;
  listing: Listing;
  routes: readonly Routing[];
  onClose: () => void;
}

export function SwitchModel({ wish, listing, routes, onClose }: SwitchProps) {
  const [t, nameOf] = [useWords(PROVIDERS), useToolName()];
  // The tools' settings hold for every project, so a project's provider is no choice.
  const providers = listing.providers.filter(({ scope }) => scope === "user");
  const all = routes.flatMap(({ target, route, model }) => (route === "none" && !model ? [] : target));
  const [typed, setTyped] = useState<string>();
  const [targets, setTargets] = useState(wish.targets ?? all);
  const [proxy, setProxy] = useState(false);
  const { models } = useModels(providers, undefined);
  const first = wish.model.endsWith("/") ? models.find((one) => one.startsWith(wish.model)) : undefined;
  const model = typed ?? first ?? wish.model;
  const { mutate, data, error, isPending } = useAct("PUT /api/model", { showsFailure: true });
  if (data) {
    const errors = faultsOf(data);
    const losses = data.losses.map(({ target, reason }) => ({ message: `${nameOf(target)}: ${reason}` }));
    return (
      <Dialog title={t.switchModel} size="xl" onClose={onClose}>
        <output>
          <Status tone={errors.length > 0 ? "warning" : "good"}>{errors.length > 0 ? t.partly : t.switched}</Status>
        </output>
        {data.routes.length > 0 && <Routes routes={data.routes} />}
        <Problems of={{ errors, warnings: [...data.warnings, ...losses] }} />
      </Dialog>
    );
  }
  const isForAll = targets.length === all.length;
  return (
    <Dialog
      title={t.switchModel}
      size="lg"
      onClose={onClose}
      onSubmit={() =>
        mutate({ body: { model: model.trim(), targets: isForAll ? undefined : targets, proxy: proxy || undefined } })
      }
      submit={{
        label: t.doSwitch,
        loading: isPending,
        disabled: !isModel(model) || (targets.length === 0 && !isForAll),
      }}
    >
      <ModelInput
        data-autofocus
        label={t.model}
        description={t.modelAbout}
        providers={providers}
        aliases={listing.aliases.map(({ name }) => name)}
        value={model}
        onChange={setTyped}
      />
      {all.length > 0 && (
        <Checkbox.Group label={t.tools} value={targets} onChange={setTargets}>
          <SimpleGrid cols={3} spacing="xs" mt={6}>
            {all.map((id) => (
              <Checkbox key={id} value={id} label={nameOf(id)} />
            ))}
          </SimpleGrid>
        </Checkbox.Group>
      )}
      <Switch
        label={t.viaProxy}
        description={t.viaProxyAbout}
        checked={proxy}
        onChange={({ target }) => setProxy(target.checked)}
      />
      {error && <Failure error={error} />}
    </Dialog>
  );
}
