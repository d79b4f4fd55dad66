import fc from "fast-check";
import { type Batch, type Value, vectorOf } from "../../table/batch.ts";
import { DATA_TYPES, type DataType } from "../../table/schema.ts";

const YEAR_1 = -62_135_596_800_000;
const YEAR_9999 = 253_402_300_799_999;

export const VALUES: Record<DataType, fc.Arbitrary<Value>> = {
  BOOL: fc.boolean(),
  INT32: fc.oneof(fc.integer(), fc.integer({ min: -5, max: 5 })),
  INT64: fc.oneof(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }), fc.bigInt({ min: -99n, max: 99n })),
  FLOAT32: fc.float(),
  FLOAT64: fc.double(),
  STRING: fc.oneof(fc.string({ unit: "grapheme", maxLength: 30 }), fc.string({ maxLength: 3 })),
  TIMESTAMP: fc.oneof(fc.integer({ min: YEAR_1, max: YEAR_9999 }), fc.integer({ min: -9999, max: 9999 })),
};

export interface TestColumn {
  name: string;
  dataType: DataType;
  values: Value[];
}

/** A long column made from a few values: repeated, in runs, or drifting, so that every encoding gets its turn. */
function columnOf(dataType: DataType, rowCount: number): fc.Arbitrary<Value[]> {
  return fc
    .record({
      pool: fc.array(fc.option(VALUES[dataType], { freq: 8 }), { minLength: 1, maxLength: 7 }),
      run: fc.constantFrom(1, 3, 100),
      drifts: fc.boolean(),
    })
    .map(({ pool, run, drifts }) =>
      Array.from({ length: rowCount }, (_, row) => {
        const value = pool[Math.floor(row / run) % pool.length];
        if (!drifts || value === null || typeof value === "boolean") return value;
        const step = (row * 7919) % 10_007;
        if (typeof value === "string") return `${value}${step}`;
        if (typeof value === "bigint") return value > 0n ? value - BigInt(step) : value + BigInt(step);
        const moved = value > 0 ? value - step : value + step;
        return dataType === "FLOAT32" ? Math.fround(moved) : moved;
      }),
    );
}

export const TABLES: fc.Arbitrary<TestColumn[]> = fc
  .tuple(
    fc.oneof(fc.integer({ min: 1, max: 300 }), fc.constantFrom(257, 2048, 2049, 2050, 5000)),
    fc.array(fc.constantFrom(...DATA_TYPES), { minLength: 1, maxLength: 5 }),
  )
  .chain(([rowCount, types]) =>
    fc.tuple(
      ...types.map((dataType, at) =>
        columnOf(dataType, rowCount).map((values) => ({ name: `µ ${at}`, dataType, values })),
      ),
    ),
  );

export function batchOf(columns: TestColumn[]): Batch {
  return {
    rowCount: columns[0].values.length,
    vectors: columns.map(({ dataType, values }) => vectorOf(dataType, values)),
  };
}
