import { Anchor, Badge, Typography } from "@mantine/core";
import { ImageOff } from "lucide-react";
import type { ComponentProps } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { COMMON } from "../words/common.ts";
import { useWords } from "../words/language.ts";
import classes from "./Markdown.module.css";

/** Past this, parsing would hold the page up. */
const LONGEST = 200_000;

/** Only a web address is a link, and it never opens in the app's own window. */
function Link({ href = "", children }: ComponentProps<"a">) {
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>;
  return (
    <Anchor href={href} title={href} target="_blank" rel="noopener noreferrer" underline="always" inherit>
      {children}
    </Anchor>
  );
}

function Image({ alt, src }: ComponentProps<"img">) {
  const t = useWords(COMMON);
  return (
    <Badge component="span" color="gray" title={`${t.image}: ${src}`} leftSection={<ImageOff size={12} />}>
      {alt || t.image}
    </Badge>
  );
}

const Tick = ({ checked }: ComponentProps<"input">) => <span>{checked ? "☑" : "☐"}</span>;

const COMPONENTS: Components = { a: Link, img: Image, input: Tick, h1: "h2", h2: "h3", h3: "h4", h4: "h5", h5: "h6" };

/** Other people's Markdown. It becomes React elements and never HTML, so a tag in it is shown as text. */
export function Markdown({ text }: { text: string }) {
  return (
    <Typography className={classes.markdown}>
      {text.length > LONGEST ? (
        <pre>{text}</pre>
      ) : (
        <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
          {text}
        </ReactMarkdown>
      )}
    </Typography>
  );
}
