import { Menu, Text, TextInput, UnstyledButton } from "@mantine/core";
import { Check, ChevronsUpDown, FolderGit2, FolderOpen, House } from "lucide-react";
import { useState } from "react";
import { distinct } from "../lists.ts";
import { project } from "../api/access.ts";
import { useAct } from "../api/hooks.ts";
import { useMachine } from "../api/machine.ts";
import { Dialog } from "../parts/Dialog.tsx";
import { Path } from "../parts/names.tsx";
import { coreWords } from "../words/core.ts";
import { useWords } from "../words/language.ts";
import classes from "./Sidebar.module.css";
import { SHELL } from "./words.ts";

const nameOf = (folder: string) => folder.split(/[\\/]/).at(-1);

function OpenProject({ onClose }: { onClose: () => void }) {
  const t = useWords(SHELL);
  const { home } = useMachine();
  const [folder, setFolder] = useState("");
  const look = useAct("GET /api/machine", {
    showsFailure: true,
    topics: [],
    onDone(found) {
      if (found.project === undefined) return;
      project.set(found.project);
      onClose();
    },
  });
  return (
    <Dialog
      title={t.openProject}
      onClose={onClose}
      onSubmit={() => look.mutate({ project: folder.trim().replace(/^~(?=[\\/]|$)/, () => home) })}
      submit={{ label: t.open, loading: look.isPending, disabled: !folder.trim() }}
    >
      <TextInput
        data-autofocus
        label={t.folder}
        description={t.folderHint}
        value={folder}
        onChange={({ target }) => setFolder(target.value)}
        error={look.error ? coreWords(look.error.message) : look.isSuccess && t.notAProject}
      />
    </Dialog>
  );
}

export function ProjectPicker() {
  const t = useWords(SHELL);
  const { home, project: current, projects, isFixed } = useMachine();
  const [isOpening, setOpening] = useState(false);
  const [first] = useState(current);
  if (isFixed) return null;
  const folders = distinct([first ?? [], current ?? [], projects].flat());
  const tick = (folder?: string) => folder === current && <Check size={14} />;
  return (
    <>
      <Menu position="bottom-start" width={300}>
        <Menu.Target>
          <UnstyledButton className={classes.project}>
            {current ? <FolderGit2 size={17} /> : <House size={17} />}
            <span className={classes.label}>
              <Text component="span" display="block" size="xs" c="dimmed" lh={1.3}>
                {t.project}
              </Text>
              <Text component="span" display="block" size="sm" fw={500} lh={1.3} c="var(--mantine-color-text)" truncate>
                {current ? nameOf(current) : t.noProject}
              </Text>
            </span>
            <ChevronsUpDown size={14} className={classes.wide} />
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown mah="70vh" style={{ overflowY: "auto" }}>
          <Menu.Item leftSection={<House size={16} />} rightSection={tick()} onClick={() => project.set(home)}>
            {t.userHubOnly}
          </Menu.Item>
          {folders.map((folder) => (
            <Menu.Item
              key={folder}
              leftSection={<FolderGit2 size={16} />}
              rightSection={tick(folder)}
              onClick={() => project.set(folder)}
            >
              <div>{nameOf(folder)}</div>
              <Path path={folder} />
            </Menu.Item>
          ))}
          <Menu.Divider />
          <Menu.Item leftSection={<FolderOpen size={16} />} onClick={() => setOpening(true)}>
            {t.otherFolder}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {isOpening && <OpenProject onClose={() => setOpening(false)} />}
    </>
  );
}
