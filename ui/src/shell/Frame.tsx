import { Alert, Box } from "@mantine/core";
import { Unplug } from "lucide-react";
import { Suspense, useRef } from "react";
import { Redirect, Route, Switch, useLocation } from "wouter";
import { connection, project } from "../api/access.ts";
import { useMachine } from "../api/machine.ts";
import { Loading } from "../parts/states.tsx";
import { useWords } from "../words/language.ts";
import { Boundary } from "./Boundary.tsx";
import classes from "./Frame.module.css";
import { Palette } from "./Palette.tsx";
import { SCREEN_NAMES, SCREENS } from "./screens.ts";
import { Sidebar } from "./Sidebar.tsx";
import { SHELL } from "./words.ts";

export function Frame() {
  const t = useWords(SHELL);
  const { hubs } = useMachine();
  const [, screen] = useLocation()[0].split("/");
  const main = useRef<HTMLElement>(null);
  const shown = `${screen} ${project.use()}`;
  return (
    <div className={classes.frame}>
      <button type="button" className={classes.skip} onClick={() => main.current?.focus()}>
        {t.skip}
      </button>
      <Sidebar current={screen} />
      <div className={classes.content}>
        {connection.use() === "lost" && (
          <Alert color="yellow" radius={0} py="xs" flex="none" icon={<Unplug size={18} />}>
            {t.lost.replaceAll("`", "")}
          </Alert>
        )}
        <main key={shown} ref={main} className={classes.main} tabIndex={-1}>
          <Boundary>
            <Suspense
              fallback={
                <Box p="xl">
                  <Loading />
                </Box>
              }
            >
              <Switch>
                {SCREEN_NAMES.map((name) => {
                  const { Screen } = SCREENS[name];
                  return (
                    <Route key={name} path={`/${name}`} nest>
                      <Screen />
                    </Route>
                  );
                })}
                <Redirect replace to={hubs.some(({ exists }) => exists) ? "/library" : "/welcome"} />
              </Switch>
            </Suspense>
          </Boundary>
        </main>
      </div>
      <Palette />
    </div>
  );
}
