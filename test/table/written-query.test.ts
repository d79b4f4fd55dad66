import { expect, test } from "vitest";
import type { Column } from "../../table/schema.ts";
import { parseWhere, queryOf } from "../../table/written-query.ts";

const NAMES = ["v", "Temp (°C)", "a<b", "this is it", "x, y", "pass and fail", "v desc"];
const COLUMNS = NAMES.map((name): Column => ({ name, dataType: "STRING", columnType: "NORMAL", properties: {} }));

test.each<[string, ...[string, string, string | null][]]>([
  ["v>3.3", ["v", "GREATER_THAN", "3.3"]],
  ["v <= -1e-3 AND v != NaN", ["v", "LESS_THAN_EQUALS", "-1e-3"], ["v", "NOT_EQUALS", "NaN"]],
  ["Temp (°C) >= 2026-03-04 12:00:00", ["Temp (°C)", "GREATER_THAN_EQUALS", "2026-03-04 12:00:00"]],
  ["a<b = 1", ["a<b", "EQUALS", "1"]],
  ["this is it is not null", ["this is it", "NOT_EQUALS", null]],
  ["pass and fail == 'null'", ["pass and fail", "EQUALS", "null"]],
  [`"x, y" not contains 'it''s this or that'`, ["x, y", "NOT_CONTAINS", "it's this or that"]],
  [`v = "" and unknown contains sand`, ["v", "EQUALS", ""], ["unknown", "CONTAINS", "sand"]],
])("--where %s", (text, ...want) => {
  expect(parseWhere(text, NAMES)).toEqual(want.map(([column, operation, value]) => ({ column, operation, value })));
});

test.each(["", "v", "v >", "v = 1 or v = 2", "v = 'open", "v => 1", "v = 1 and"])("--where %j is refused", (text) => {
  expect(() => parseWhere(text, NAMES)).toThrow("cannot be read");
});

test("lists split at commas, except within a column's name", () => {
  const query = queryOf(
    { columns: ["x, y", 'v, "x, y"'], orderBy: ["v:DESC, Temp (°C)", "x, y desc", "v desc"] },
    COLUMNS,
  );
  expect(query.columns).toEqual(["x, y", "v", "x, y"]);
  expect(query.orderBy).toEqual([
    { column: "v", descending: true },
    { column: "Temp (°C)", descending: false },
    { column: "x, y", descending: true },
    { column: "v desc", descending: false },
  ]);
});
