import { expect, test } from "vitest";
import { run, table } from "./run.ts";

test("each value stands in the column of its type", async () => {
  const record = [true, "Aé", 1000, "76.70", 7, 2n ** 60n, 0.5, "x"];
  const input = table("b:BOOL raw t:TIMESTAMP price i:INT32 l:INT64 f:FLOAT32 s", [record, record.map(() => null)], 1);
  const { spec, rows } = await run([{ "meta-pivot": { as: { price: "decimal", raw: "byte" } } }], input);
  expect(spec).toBe(
    "recordNo:INT64 fieldNo:INT32 fieldName fieldType valueBoolean:BOOL valueByte valueDate:TIMESTAMP valueDecimal " +
      "valueInteger:INT32 valueLong:INT64 valueNumber:FLOAT64 valueString",
  );
  const types = ["boolean", "byte", "date", "decimal", "integer", "long", "number", "string"];
  const values = record.with(1, "41c3a9");
  const want = [1n, 2n].flatMap((recordNo) =>
    input.schema.map(({ name }, at) => [
      ...[recordNo, at, name, types[at]],
      ...values.map((value, column) => (column === at && recordNo === 1n ? value : null)),
    ]),
  );
  expect(rows).toEqual(want);
});

test("omit drops columns", async () => {
  const result = await run([{ "meta-pivot": { omit: ["recordNo", "fieldType"] } }], table("a", [["x"]]));
  expect(result.spec).toMatch(/^fieldNo:INT32 fieldName valueBoolean/);
  expect(result.rows).toEqual([[0, "a", null, null, null, null, null, null, null, "x"]]);
});

test("a decimal that is no number is a bad row, and the others keep their numbers", async () => {
  const input = table("price", [["cheap"], ["76,70"], ["123456789012345678901234567890.10"]]);
  const { rows, bad } = await run([{ "meta-pivot": { as: { price: "decimal" } } }], input, "reject");
  expect(bad).toMatchObject([{ line: 2, column: "price", value: "cheap" }]);
  expect(rows.map((row) => [row[0], row[7]])).toEqual([
    [2n, "76,70"],
    [3n, "123456789012345678901234567890.10"],
  ]);
});
