import { defineConfig } from "vite";

export default defineConfig({
  // Relative links let a proxy serve the page under a path.
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    assetsDir: "",
    // The Content-Security-Policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "licenses.md" },
  },
});
