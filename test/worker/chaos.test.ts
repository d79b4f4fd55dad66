// @module-tag slow
// One round of the generated writers. `npm run chaos` runs many, and the other faults.
import { join } from "node:path";
import { expect, test } from "vitest";
import { FAULTS } from "../../bench/chaos/faults.ts";
import { runToEnd } from "../../bench/processes.ts";
import { having, havingRedis } from "../support/needs.ts";

const ROOT = join(import.meta.dirname, "../..");
// The shortest life is measured by a benchmark. Beside other tests, a process may not run for a while.
const LIFE_MS = "400";

for (const mode of ["embedded", "bullmq"]) {
  const { needs } = FAULTS.writers;
  const isPossible = (mode === "embedded" || havingRedis()) && having(needs.what, needs.isThere());
  test.concurrent.runIf(isPossible)(
    `${mode}: every row of every writer is there once`,
    { timeout: 180_000 },
    async () => {
      const args = [
        "writers",
        "--mode",
        mode,
        "--kills",
        "10",
        "--life-ms",
        LIFE_MS,
        "--seed",
        process.env.SEED ?? "1",
      ];
      const { code, stdout, stderr } = await runToEnd([process.execPath, "dist/bench/chaos/main.js", ...args], ROOT);
      expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
      expect(stdout).toMatch(/passed.* [1-9]\d* +rows checked/s);
    },
  );
}
