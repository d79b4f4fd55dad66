import fc from "fast-check";
import type { Value } from "../../table/batch.ts";
import { DATA_TYPES, type DataType } from "../../table/schema.ts";

const decimals = fc.tuple(fc.maxSafeInteger(), fc.integer({ min: 0, max: 15 }), fc.integer({ min: 0, max: 16 }));

export const VALUES: Record<DataType, fc.Arbitrary<Value>> = {
  BOOL: fc.boolean(),
  INT32: fc.integer(),
  INT64: fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.integer().map(BigInt)),
  FLOAT32: fc.float(),
  FLOAT64: fc.oneof(
    fc.double(),
    decimals.map(([digits, cut, places]) => Number(`${Math.trunc(digits / 10 ** cut)}e-${places}`)),
  ),
  STRING: fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("", " 1 ", "007", 'a,"b"', "x\ny", "N/A")),
  TIMESTAMP: fc.integer({ min: Date.parse("0001-01-01T00:00Z"), max: Date.parse("9999-12-31T23:59Z") }),
};

export const anyTable = fc.array(fc.constantFrom(...DATA_TYPES), { minLength: 1, maxLength: 6 }).chain((types) =>
  fc.record({
    spec: fc.constant(types.map((type, at) => (type === "STRING" ? `c${at}` : `c${at}:${type}`)).join(" ")),
    rows: fc.array(fc.tuple(...types.map((type) => fc.option(VALUES[type])))),
    batchRows: fc.integer({ min: 1, max: 8 }),
  }),
);
