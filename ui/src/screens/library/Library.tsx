import { Page } from "../../parts/Page.tsx";

export function Library() {
  return <Page title="Library" />;
}
