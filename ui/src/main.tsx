import "@mantine/core/styles.layer.css";
import "@mantine/notifications/styles.layer.css";
import "./styles.css";
import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { queries } from "./api/hooks.ts";
import { STYLE_NONCE } from "./nonce.ts";
import { App } from "./shell/App.tsx";
import { theme, variables } from "./theme.ts";

// For the library that keeps the page from scrolling under a dialog.
setNonce(STYLE_NONCE);

createRoot(document.getElementById("app")!).render(
  <MantineProvider
    theme={theme}
    cssVariablesResolver={variables}
    defaultColorScheme="auto"
    getStyleNonce={() => STYLE_NONCE}
  >
    <QueryClientProvider client={queries}>
      <Router hook={useHashLocation}>
        <App />
      </Router>
    </QueryClientProvider>
  </MantineProvider>,
);
