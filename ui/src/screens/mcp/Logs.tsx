import { Box } from "@mantine/core";
import { ScrollText } from "lucide-react";
import { Fragment } from "react";
import { useRead } from "../../api/hooks.ts";
import { Empty, Loaded } from "../../parts/states.tsx";
import { visible } from "../../parts/visible.ts";
import { useFormat } from "../../words/format.ts";
import { useWords } from "../../words/language.ts";
import classes from "./Mcp.module.css";
import { MCP } from "./words.ts";

export function Logs({ name }: { name: string }) {
  const [t, format] = [useWords(MCP), useFormat()];
  const log = useRead("GET /api/mcp/servers/{name}/logs", { name }, { topics: ["activity"] });
  return (
    <Loaded from={log}>
      {({ records }) =>
        records.length === 0 ? (
          <Empty icon={ScrollText} title={t.noLog} about={t.noLogAbout} />
        ) : (
          // It scrolls, so the keyboard has to reach it.
          <Box className={classes.log} role="log" aria-label={t.log} tabIndex={0}>
            <div className={classes.lines}>
              {records.map(({ time, message }, at) => (
                <Fragment key={at}>
                  <time>{format.moment(time)}</time>
                  <span>{visible(message)}</span>
                </Fragment>
              ))}
            </div>
          </Box>
        )
      }
    </Loaded>
  );
}
