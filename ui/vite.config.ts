import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  build: {
    target: "safari16",
    emptyOutDir: true,
    // The content security policy admits no inlined font.
    assetsInlineLimit: 0,
    // The page loads from the binary, not from a network.
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
