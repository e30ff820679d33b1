import { Page } from "../../parts/Page.tsx";

export default function Cost() {
  return <Page title="Cost" />;
}
