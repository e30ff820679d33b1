import { Page } from "../../parts/Page.tsx";

export default function Welcome() {
  return <Page title="Welcome" />;
}
