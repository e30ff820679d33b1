import { Button } from "@mantine/core";
import { Bug } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Empty } from "../parts/states.tsx";
import { language } from "../words/language.ts";
import { SHELL } from "./words.ts";

/** A fault in one screen leaves the others usable. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    if (!this.state.error) return this.props.children;
    const t = SHELL[language.get()];
    return (
      <Empty icon={Bug} color="red" title={t.crashed} about={this.state.error.message}>
        <Button variant="default" onClick={() => location.reload()}>
          {t.reload}
        </Button>
      </Empty>
    );
  }
}
