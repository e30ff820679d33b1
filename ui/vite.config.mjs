import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  logLevel: "warn",
  // The daemon puts each reply's own nonce in its place.
  html: { cspNonce: "__NONCE__" },
  build: {
    outDir: "../dist/ui",
    emptyOutDir: true,
    // The oldest system webview that is meant to work.
    target: ["safari16.4", "chrome111", "firefox128"],
    // The content security policy allows no `data:` address.
    assetsInlineLimit: 0,
    // Loopback is no network.
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    license: { fileName: "THIRD-PARTY-LICENSES.md" },
    // "use client" means nothing without a server that renders.
    rolldownOptions: { checks: { pluginTimings: false, moduleLevelDirective: false } },
  },
});
