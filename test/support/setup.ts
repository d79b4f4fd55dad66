// Runs before each test file.
import fc from "fast-check";
import { vi } from "vitest";

// Test files share a process. Their helpers are evaluated anew for each, so they may keep state and call `afterAll`.
vi.resetModules();

// A fixed seed keeps the property tests repeatable. Set SEED to explore other inputs.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102) });
