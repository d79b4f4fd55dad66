import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/seed.ts"],
    // Many tests start real processes, which is slow on a busy machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most of them wait for a process or a disk, so every core can take one.
    maxWorkers: "100%",
  },
});
