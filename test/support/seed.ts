import fc from "fast-check";

// A fixed seed keeps the property tests repeatable. Set SEED to explore other inputs.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102) });
