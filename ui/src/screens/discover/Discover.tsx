import { Page } from "../../parts/Page.tsx";

export default function Discover() {
  return <Page title="Discover" />;
}
