import fc from "fast-check";
import { expect, test } from "vitest";
import { cellText } from "../../jobs/steps/cell-text.ts";
import { valueAt, vectorOf } from "../../table/batch.ts";
import { formatValue } from "../../table/format.ts";
import { DATA_TYPES } from "../../table/schema.ts";
import { VALUES } from "./arbitrary.ts";

const EDGES = [0, -0, 1e-6, 1e-7, 999999.9999999999, 999999.999999999, 1000000.00001, 2 ** 31 - 0.5, -(2 ** 31), 0.3];

test.each(DATA_TYPES)("the fast text of %s is the formatter's", (type) => {
  const values = fc.array(fc.option(VALUES[type]), { minLength: 50 });
  fc.assert(
    fc.property(values, (given) => {
      const text = cellText(vectorOf(type, given));
      expect(given.map((_, row) => valueAt(text, row))).toEqual(given.map((value) => formatValue(value, type)));
    }),
    { examples: type === "FLOAT64" ? [[EDGES]] : [] },
  );
});
