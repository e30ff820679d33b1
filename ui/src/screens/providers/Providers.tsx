import { Page } from "../../parts/Page.tsx";

export default function Providers() {
  return <Page title="Providers" />;
}
