import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { createJobRunner } from "../../jobs/run/runner.ts";
import { warmUp } from "../../jobs/run/warm-up.ts";

// A service ignores a warm-up that fails, so only this would show one.
test("the made-up file is read as every usual type, and leaves nothing behind", async () => {
  const runner = createJobRunner({ threads: 0 });
  let seen = { directory: "", types: "" };
  const run = async (request) => {
    const result = await runner.run(request);
    seen = { directory: request.output.directory, types: result.tables[0].columns.map((each) => each.dataType).join() };
    return result;
  };
  await warmUp({ ...runner, run }, 1);
  expect(seen.types).toBe("INT64,TIMESTAMP,INT32,FLOAT64,FLOAT64,FLOAT64,STRING,STRING,BOOL");
  expect(existsSync(seen.directory)).toBe(false);
});
