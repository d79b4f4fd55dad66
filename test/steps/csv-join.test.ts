import fc from "fast-check";
import { expect, test } from "vitest";
import { batchBytes, type StringVector, vectorOf } from "../../table/batch.ts";
import { fields, run, start, streamOf, table } from "./run.ts";

test.each([
  { options: {}, want: '"a,b",c d,"say ""hi""",,"",1.5,"x\ny"' },
  { options: { delimiter: "tab", columns: ["n", "a"] }, want: "1.5\ta,b" },
  { options: { delimiter: "space", columns: ["a", "b", "none"], into: "line" }, want: 'a,b "c d" ' },
])("joins and quotes with $options", async ({ options, want }) => {
  const input = table("a b c none empty n:FLOAT64 lines", [["a,b", "c d", 'say "hi"', null, "", 1.5, "x\ny"]]);
  const { spec, rows } = await run([{ "csv-join": options }], input);
  expect({ spec, rows }).toEqual({ spec: options.into ?? "csv", rows: [[want]] });
});

test.each([
  { options: { window: 2 }, want: "a,a,a,a,b" },
  { options: { operator: "ISTREAM" }, want: "a,b" },
  { options: { operator: "ISTREAM", window: 2_147_483_646 }, want: "a,a,b" },
])("a, a, b with $options", async ({ options, want }) => {
  expect((await run([{ "csv-join": options }], table("v", [["a"], ["a"], ["b"]]))).rows.join()).toBe(want);
});

test("windows agree with their definition", async () => {
  const options = fc.record({
    windowType: fc.constantFrom("TUPLES", "SECONDS", "MILLISECONDS"),
    window: fc.integer({ min: 1, max: 5 }),
    operator: fc.constantFrom("RSTREAM", "ISTREAM"),
  });
  const arrivals = fc.array(fc.tuple(fc.constantFrom("a", "b", "ab"), fc.constantFrom(0, 1, 2, 1000)), {
    size: "medium",
  });
  await fc.assert(
    fc.asyncProperty(options, arrivals, fc.integer({ min: 1, max: 9 }), async (given, gaps, batchRows) => {
      let now = 0;
      const rows = gaps.map(([text, gap]): [string, number] => {
        now += gap;
        return [text, now];
      });
      const span = given.window * (given.windowType === "SECONDS" ? 1000 : 1);
      const windows = rows.map(([, time], at) => {
        const arrived = rows.slice(0, at + 1);
        const held = given.windowType === "TUPLES" ? arrived.slice(-span) : arrived.filter(([, t]) => time - t <= span);
        return held.map(([text]) => text);
      });
      const gained = windows.map((window, at) =>
        (windows[at - 1] ?? []).reduce((rest, old) => rest.filter((_, i) => i !== rest.indexOf(old)), window),
      );
      const result = await run([{ "csv-join": { ...given, columns: ["v"] } }], table("v t:TIMESTAMP", rows, batchRows));
      expect(result.rows.flat()).toEqual((given.operator === "RSTREAM" ? windows : gained).flat());
    }),
  );
});

test("a time window needs times, in order", async () => {
  const steps = [{ "csv-join": { windowType: "SECONDS", columns: ["v"] } }];
  await expect(run(steps, table("v", []))).rejects.toThrow("needs a TIMESTAMP column, and there is none");
  const rows = [5, 4, null, 6].map((time, at) => ["abcd"[at], time]);
  const result = await run(steps, table("v t:TIMESTAMP", rows), "reject");
  expect(result.rows.join()).toBe("a,a,d");
  expect(result.bad.map(({ line }) => line)).toEqual([3, 4]);
});

test("an output past the row limit is refused before its first row", async () => {
  const rows = Array.from({ length: 50_000 }, () => ["a"]);
  const { batches } = await start([{ "csv-join": { window: 1_000_000 } }], table("v", rows, 1000));
  await expect(batches[Symbol.asyncIterator]().next()).rejects.toThrow("the limit is 1,000,000,000 rows");
});

test.each([
  { options: { operator: "ISTREAM", window: 60 }, want: "012345".repeat(10) },
  { options: { window: 2 }, want: `0${"011223344550".repeat(11).slice(0, -2)}` },
])("a window that spills to disk: $options", { tags: ["slow"] }, async ({ options, want }) => {
  const batches = Array.from({ length: 66 }, (_, at) => {
    return { rowCount: 1, vectors: [vectorOf("STRING", [String(at % 6).repeat(1e6)])] };
  });
  const output = await start([{ "csv-join": options }], streamOf(fields("v"), batches));
  let firsts = "";
  let hasSpilled = false;
  for await (const batch of output.batches) {
    const { bytes, offsets } = batch.vectors[0] as StringVector;
    for (const offset of offsets.subarray(0, -1)) firsts += String.fromCharCode(bytes[offset]);
    hasSpilled ||= output.scratchFiles().length > 0;
    expect(batchBytes(batch)).toBeLessThan(5e6);
  }
  expect({ firsts, hasSpilled, left: output.scratchFiles() }).toEqual({ firsts: want, hasSpilled: true, left: [] });
});
