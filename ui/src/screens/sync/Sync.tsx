import { Page } from "../../parts/Page.tsx";

export default function Sync() {
  return <Page title="Sync" />;
}
