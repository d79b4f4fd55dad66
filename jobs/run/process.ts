import { answer, type Call } from "./calls.ts";

process.on("message", async (call: Call) => process.send?.(await answer(call)));
// Without its parent nobody wants the result. An orderly exit would wait for a running query.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
// Ctrl-C reaches the whole group, and the parent decides when work stops.
process.on("SIGINT", () => {});
