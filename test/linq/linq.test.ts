import fc from "fast-check";
import { expect, test } from "vitest";
import { type LinqFields, type LinqFilter, linqCondition } from "../../storage/catalog/linq/translate.ts";
import { Database } from "../../storage/catalog/sqlite.ts";
import { UserError } from "../../table/errors.ts";

const FIELDS: LinqFields = {
  id: { type: "text", sql: "t.id" },
  name: { type: "text", sql: "t.name" },
  testResultId: { type: "text", sql: "t.result" },
  state: {
    type: "text",
    sql: `('{"a":"PASSED","b":"TIMED_OUT","c":"RUNNING"}' ->> t.id)`,
    members: ["PASSED", "TIMED_OUT", "RUNNING", "FAILED"],
  },
  rowCount: { type: "number", sql: "t.size" },
  supportsAppend: { type: "boolean", sql: "t.open" },
  created: { type: "time", sql: "t.created" },
  createdWithin: { type: "age", sql: "t.created" },
  properties: { type: "map", sql: "t.properties" },
  tags: { type: "list", sql: "t.tags", item: (sql) => ({ type: "text", sql }) },
  columns: {
    type: "list",
    sql: "t.columns",
    item: (item) => ({ type: "record", fields: { name: { type: "text", sql: `(${item} ->> 'name')` } } }),
  },
};

const database = new Database(":memory:");
database.exec("CREATE TABLE t (id, name, result, size, open, created, properties, tags, columns)");
const insert = database.prepare("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
insert.run("a", "Run 1", "r1", 0, 1, Date.parse("2026-03-01T23:00Z"), '{"k":"vee"}', '["x"]', '[{"name":"time"}]');
insert.run("b", 'say "%"', null, 10, 0, Date.parse("2026-03-02T01:00Z"), '{"k":"w"}', '["y"]', '[{"name":"volts"}]');
insert.run("c", "C:\\data", "r2", 9, 1, Date.parse("2026-03-04T08:00Z"), "{}", "[]", "[]");

function matches(filter: string, rest: LinqFilter = {}) {
  const { sql, values } = linqCondition({ filter, referenceTime: "2026-03-04T12:00:00Z", ...rest }, FIELDS);
  return database.prepare(`SELECT id FROM t WHERE ${sql}`).pluck().all(values).join("");
}

test.each([
  [" \n", "abc"],
  ['id = "a" OR\n id == "b" and rowCount > 10', "a"],
  ['(id = "a" || id = "b") && rowCount >= 10', "b"],
  ['rowCount > "5"', "bc"],
  ["9 < ROWCOUNT", "b"],
  ["tags.Count == 0", "c"],
  ['SafeConvert.ToDecimal("10") > 9.5 && SafeConvert.ToDecimal(" +007.50 ") = 7.5', "abc"],
  ['SafeConvert.ToDouble("-1.5e-3") = "-0.0015"', "abc"],
  ['SafeConvert.ToDecimal(properties["k"]) <= 0 || SafeConvert.ToDecimal("") = 0', ""],
  ['SafeConvert.ToDecimal("12 mA") > 0 || SafeConvert.ToDecimal("3,3") > 0', ""],
  ['SafeConvert.ToDecimal(properties["k"]) != 0', "abc"],
  ['supportsAppend = "True"', "ac"],
  ["!supportsAppend", "b"],
  ['created < "2026-03-02T02:00:00+02:00"', "a"],
  ['DateTime(created) > DateTime.parse("2026-03-02T00:00:00.000Z")', "bc"],
  ['name.Contains("%")', "b"],
  ['name.Contains("run")', ""],
  ['name.ToLower().StartsWith("run")', "a"],
  ['name.EndsWith("\\"")', "b"],
  ['name.EndsWith("")', "abc"],
  ['name = "C:\\data" && name = "C:\\\\data"', "c"],
  ["properties['k'] = \"w\"", "b"],
  ['properties["k"] != "w"', "ac"],
  ['!properties["k"].Contains("e")', "bc"],
  ['properties["k"].Contains("e") == false', "bc"],
  ['properties.ContainsKey("k")', "ab"],
  ["testResultId == null", "b"],
  ["string.IsNullOrEmpty(testResultId)", "b"],
  ['new[]{"r1", null}.Contains(testResultId)', "ab"],
  ['!(new[]{"r1"}.Contains(testResultId))', "bc"],
  ['columns.any(it.name = "time" || it.name = "volts")', "ab"],
  ['!columns.any(it.name.Contains("o"))', "ac"],
  ['columns.Any(c => c.name == "time" && name == "Run 1")', "a"],
  ['columns.Any(name == "time" && id == "a")', "a"],
  ['tags.Contains("y") || !tags.Any()', "bc"],
  ["createdWithin <= RelativeTime.CurrentDay", "c"],
  ["createdWithin <= RelativeTime.CurrentWeek", "bc"],
  ["createdWithin <= RelativeTime.CurrentMonth", "abc"],
  ["createdWithin > RelativeTime.CurrentYear", ""],
  ['createdWithin < "2.12:00:00"', "bc"],
])("%s", (filter, want) => {
  expect(matches(filter)).toBe(want);
});

test.each([
  ['state = "Passed"', "a"],
  ['"passed" == state', "a"],
  ['state != "Running"', "ab"],
  ['state <> "TimedOut"', "ac"],
  ['state = "TIMED_OUT" && state = "Timed out" && state = "timed-out" && state = @0', "b"],
  ['state = "Failed" || state = "" || state = null', ""],
  ['state > "Passed" && state <= "Running"', "c"],
  ['new[]{"Passed", "TimedOut"}.Contains(state)', "ab"],
  ["!new[]{@0}.Contains(state)", "ac"],
  ['state.Contains("dOut") && state.StartsWith("Timed_") && state.EndsWith("out")', "b"],
  ['state.ToLower() = "timedout" && state.ToLower() = "timed_out" && state.ToUpper() = "TIMEDOUT"', "b"],
])("an enumeration matches in any spelling: %s", (filter, want) => {
  expect(matches(filter, { substitutions: ["TimedOut"] })).toBe(want);
});

test.each(['state != "Runing"', 'new[]{"Passed", "Runing"}.Contains(state)'])("%s is refused", (filter) => {
  expect(() => matches(filter)).toThrow(/never "Runing".*PASSED, TIMED_OUT/s);
});

test("a period starts in the zone of the reference time", () => {
  const filter = "createdWithin <= RelativeTime.CurrentWeek";
  expect(matches(filter, { referenceTime: "2026-03-04T12:00:00.123456+02:00" })).toBe("abc");
  expect(matches(filter, { referenceTime: "2026-03-04T12:00:00-05:00" })).toBe("c");
});

test("long lists and chains work", () => {
  const substitutions = [...Array.from({ length: 1999 }, (_, at) => `x${at}`), "b"];
  const names = substitutions.map((_, at) => `@${at}`);
  expect(matches(`new[]{${names}}.Contains(id)`, { substitutions })).toBe("b");
  expect(matches(names.map((name) => `id = ${name}`).join(" or "), { substitutions })).toBe("b");
});

test.each([
  ["size > 1", /character 1: there is no field "size".*rowCount/s],
  ['name = "a', /character 8: this quote is never closed/],
  ["name = @0", /no value for "@0"/],
  ['rowCount > "many"', /"many" is not a number/],
  ['properties["k"] > 5', /5 is not text/],
  ["name", /expected a condition/],
  ["(id = null", /expected "\)", and found the end/],
  ["name.Trim() = name", /method "trim"/],
  ["constructor = 1", /no field/],
  ["(".repeat(50_000), /nests more than/],
  ["!".repeat(50_000), /nests more than/],
  [`name${".ToLower()".repeat(5000)}`, /nests more than/],
  ["x".repeat(100_001), /too long/],
  [Array(6000).fill("1=1").join("||"), /more than 5000 values/],
])("mistake %#", (filter, want) => {
  expect(() => matches(filter)).toThrow(want);
});

test("any text is a value or a key, and never SQL", () => {
  const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.string({ unit: fc.constantFrom(..."\"'\\.$[]\n a") }));
  fc.assert(
    fc.property(text, text, (key, value) => {
      insert.run("z", value, null, 0, 0, 0, JSON.stringify({ [key]: value }), "[]", "[]");
      const found = matches(`properties[@0] = @1 && name = ${JSON.stringify(value)}`, { substitutions: [key, value] });
      database.exec("DELETE FROM t WHERE id = 'z'");
      expect(found).toBe("z");
    }),
    { numRuns: 500 },
  );
});

test("any row of tokens is answered, or refused with a message", () => {
  const tokens =
    'name rowCount columns tags properties it . .Any( .Contains( ( ) [ ] = < && ! "a" 1 null true x=> new[]{ } ,';
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...tokens.split(" ")), { maxLength: 6 }), (picked) => {
      try {
        expect(matches(picked.join(" "))).toMatch(/^a?b?c?$/);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
    { numRuns: 5000 },
  );
});
