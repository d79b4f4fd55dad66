import { availableParallelism } from "node:os";
import { join, relative } from "node:path";
import { defineConfig, type Plugin } from "vitest/config";

const ROOT = import.meta.dirname;

const ENGINE_FLAGS = [
  // Tests make much short-lived data, and a larger young heap collects it in fewer passes.
  "--max-semi-space-size=64",
  // The cores are all busy, so the collector's helper threads would only add work.
  "--single-threaded-gc",
  // Node 20 optimises functions that a short test has nearly finished with. Later versions have no such flag.
  ...(process.versions.node.startsWith("20.") ? ["--interrupt-budget=1000000"] : []),
];

/**
 * Gives the tests the modules in `dist/` in place of their sources. Node then loads them itself, and they run at full
 * speed: in the code that vitest transforms, every use of an import is a call to a getter.
 */
const builtModules: Plugin = {
  name: "built-modules",
  enforce: "pre",
  resolveId(source, importer) {
    if (!importer || !source.startsWith(".") || !source.endsWith(".ts")) return undefined;
    const path = relative(ROOT, join(importer, "..", source));
    return /^(test|web|node_modules)\b/.test(path) ? undefined : join(ROOT, "dist", path.replace(/\.ts$/, ".js"));
  },
};

// `npm test` builds first, and passes `--mode built`. `--mode thorough` also draws more cases for property tests.
// Plain `vitest` reads the sources.
export default defineConfig(({ mode }) => ({
  plugins: mode === "built" || mode === "thorough" ? [builtModules] : [],
  test: {
    include: ["test/**/*.test.ts"],
    tags: [
      {
        name: "slow",
        description: "Faults, huge inputs and long flows through other programs, which `npm test` leaves out.",
      },
    ],
    setupFiles: ["test/support/setup.ts"],
    server: { deps: { external: [/\/dist\//] } },
    // Test files share a process, so that libraries and built modules are loaded and compiled once. See the setup file.
    isolate: false,
    execArgv: ENGINE_FLAGS,
    // Many tests start real processes, which is slow on a busy machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most of them wait for a process, a timer or a disk at times, so one more than the cores keeps those busy.
    maxWorkers: availableParallelism() + 1,
  },
}));
