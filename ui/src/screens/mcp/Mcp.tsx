import { Page } from "../../parts/Page.tsx";

export default function Mcp() {
  return <Page title="Mcp" />;
}
