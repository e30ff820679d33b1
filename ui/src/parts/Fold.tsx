import { UnstyledButton } from "@mantine/core";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import classes from "./Fold.module.css";

interface FoldProps {
  heading: ReactNode;
  /** Stands beside the heading, outside its button. */
  action?: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** A row of a list that opens. What is in it is not drawn, or asked for, until then. */
export function Fold({ heading, action, startsOpen = false, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <div className={classes.fold}>
      <div className={classes.row}>
        <UnstyledButton className={classes.heading} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <ChevronRight size={15} className={classes.chevron} />
          {heading}
        </UnstyledButton>
        {action}
      </div>
      {isOpen && <div className={classes.body}>{children}</div>}
    </div>
  );
}
